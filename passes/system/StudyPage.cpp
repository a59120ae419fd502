// What the HTML page of a scenario shows.

#include "passes/reports/PageData.h"
#include "passes/system/Limits.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Support/FormatVariadic.h"

using llvm::formatv;
using llvm::StringRef;
namespace json = llvm::json;

namespace perf::systems {

static json::Array figuresOf(const Outcome &outcome) {
  static constexpr StringRef units[] = {"s", "B", "J", "share", ""};
  json::Array list;
  for (const Figure &figure : outcome.figures)
    list.push_back(json::Object{{"key", figure.key},
                                {"label", figure.label},
                                {"unit", units[figure.unit]},
                                {"value", jsonNumber(figure.value)}});
  return list;
}

/// Shows the start of the first tracks.
static void addTimeline(std::vector<Span> spans, json::Object &page) {
  constexpr size_t mostTracks = 32, mostShown = 5000;
  llvm::MapVector<std::string, size_t, llvm::StringMap<unsigned>> tracks;
  for (const Span &span : spans)
    tracks.insert({span.track, tracks.size()});
  if (tracks.size() > mostTracks)
    noteCut(page, formatv("The timeline shows the first {0} of {1} tracks.",
                          mostTracks, tracks.size()));
  llvm::erase_if(spans, [&](const Span &span) {
    return tracks[span.track] >= mostTracks;
  });
  llvm::stable_sort(
      spans, [](const Span &a, const Span &b) { return a.start < b.start; });
  if (spans.size() > mostShown) {
    noteCut(page,
            formatv("The timeline shows the first {0} spans, up to {1}; "
                    "--trace writes more.",
                    mostShown,
                    figureText(spans[mostShown].start.value, Figure::Time)));
    spans.resize(mostShown);
  }
  json::Array names, list;
  for (const auto &[name, place] : tracks)
    if (llvm::is_contained(llvm::map_range(spans, std::mem_fn(&Span::track)),
                           name))
      names.push_back(jsonText(name));
  for (const Span &span : spans)
    list.push_back(
        json::Object{{"track", jsonText(span.track)},
                     {"name", jsonText(span.name)},
                     {"category", jsonText(span.category)},
                     {"start_s", jsonNumber(span.start.value)},
                     {"duration_s", jsonNumber(span.duration.value)}});
  page["timeline"] =
      json::Object{{"tracks", std::move(names)}, {"spans", std::move(list)}};
}

/// Keeps the `most` items of `list` with the largest `weight`, in their order.
static void cut(json::Array *list, size_t most, StringRef noun,
                llvm::function_ref<double(const json::Object &)> weight,
                json::Object &page) {
  if (!list || list->size() <= most)
    return;
  std::vector<double> weights;
  for (const json::Value &item : *list)
    weights.push_back(weight(*item.getAsObject()));
  json::Array kept;
  for (const size_t place : slowest(weights, most))
    kept.push_back(std::move((*list)[place]));
  noteCut(page, formatv("The page lists {0} of {1} {2}.", most, weights.size(),
                        noun));
  *list = std::move(kept);
}

static void cutLists(json::Object &report, json::Object &page) {
  constexpr size_t mostStages = 256;
  const auto time = [](const json::Object &op) {
    return op.getNumber("latency_s").value_or(0) *
           op.getNumber("count").value_or(1);
  };
  const auto equal = [](const json::Object &) { return 0.0; };
  cut(report.getArray("ops"), mostPageOps, "ops: the slowest", time, page);
  cut(report.getArray("unmodelled"), mostPageOps,
      "ops with no model: the first", equal, page);
  if (json::Object *train = report.getObject("train"))
    cut(train->getArray("stages"), mostStages, "stages: the first", equal,
        page);
}

json::Object pageData(const Study &study, const Bottlenecks &found) {
  const Outcome &main = *study.runs.front().outcome;
  const StringRef kind = main.report.get("train")   ? "train"
                         : main.report.get("serve") ? "serve"
                                                    : "run";
  json::Object page = startPage(kind, main.heading, found);
  page["figures"] = figuresOf(main);
  if (kind != "run")
    addTimeline(main.makeTrace ? main.makeTrace() : main.trace, page);
  if (kind == "serve")
    page["distributions"] =
        main.makeDistributions ? main.makeDistributions() : json::Array();
  json::Object report = jsonReport(study);
  cutLists(report, page);
  report["page"] = std::move(page);
  return report;
}

json::Object pageData(const Study &study, bool doubles) {
  Bottlenecks found = findBottlenecks(study);
  if (doubles)
    found.addDoubling(studyDoubling(study));
  return pageData(study, found);
}

} // namespace perf::systems
