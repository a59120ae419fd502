#include "explore/sweep/Require.h"

#include "explore/sweep/Names.h"
#include "explore/sweep/Values.h"
#include "support/Suggest.h"

#include "llvm/ADT/StringExtras.h"

#include <charconv>
#include <cmath>

using llvm::Error;
using llvm::Expected;
using llvm::StringRef;

namespace perf::explore {

bool Requirement::holds(double value) const {
  switch (relation) {
  case AtMost:
    return value <= limit;
  case Below:
    return value < limit;
  case AtLeast:
    return value >= limit;
  case Above:
    return value > limit;
  case Equal:
    break;
  }
  return value == limit;
}

std::optional<std::string> readFigureName(StringRef text) {
  text = text.trim();
  // A workload's name is free text.
  if (text.starts_with("workloads."))
    return text.str();
  if (text.empty() || !llvm::isAlpha(text.front()) ||
      !llvm::all_of(text, [](char letter) {
        return llvm::isAlnum(letter) || StringRef("_.[]").contains(letter);
      }))
    return std::nullopt;
  return dottedKey(text.lower());
}

std::optional<double> readRate(StringRef text) {
  text = text.trim();
  if (const std::optional<Amount> amount = readAmount(text)) {
    if (amount->measure && amount->measure != Measure::Frequency)
      return std::nullopt;
    return amount->value;
  }
  double number = 0;
  const auto [end, status] = std::from_chars(text.begin(), text.end(), number);
  if (status != std::errc() || !std::isfinite(number))
    return std::nullopt;
  const StringRef unit = text.substr(end - text.begin()).trim();
  if (unit.equals_insensitive("fps"))
    return number;
  const StringRef counted = unit.split('/').first.trim();
  const std::optional<Amount> period =
      readAmount(("1 " + unit.split('/').second).str());
  // A lone letter would be a prefix, as in "2k/s".
  if (counted.size() == 1 || !llvm::all_of(counted, llvm::isAlpha) || !period ||
      period->measure != Measure::Time)
    return std::nullopt;
  return number / period->value;
}

namespace {
struct Suffix {
  StringRef text;
  Measure measure;
  StringRef example;
};
} // namespace

static constexpr Suffix suffixes[] = {
    {"_per_s", Measure::Frequency, "a rate such as '20/s'"},
    {"_s", Measure::Time, "a time such as '33 ms'"},
    {"_j", Measure::Energy, "an energy such as '5 mJ'"},
    {"joules_per_token", Measure::Energy, "an energy such as '5 mJ'"},
    {"_w", Measure::Power, "a power such as '2 W'"},
    {"_bytes", Measure::Size, "a size such as '8 GiB'"},
    {"_mm2", Measure::Area, "an area such as '20 mm2'"}};

/// The unit is named last, or before a statistic, as in "ttft_s.p99".
static const Suffix *suffixOf(StringRef figure) {
  for (const StringRef name : {figure, figure.rsplit('.').first})
    for (const Suffix &suffix : suffixes)
      if (name.ends_with(suffix.text))
        return &suffix;
  return nullptr;
}

/// What may have been meant by `figure`, which has no unit but was given one.
static std::string unitAdvice(const Sweep &sweep, StringRef figure,
                              Measure measure) {
  std::vector<StringRef> keys;
  keys.reserve(sweep.axes.size());
  for (const Axis &axis : sweep.axes)
    keys.emplace_back(axis.key);
  if (closestMatch(figure, keys))
    return suggest(figure, keys);
  if (measure == Measure::Size && figure.contains("memory"))
    return "did you mean 'peak_memory_bytes'?";
  const auto [head, last] = figure.rsplit('.');
  const bool isStatistic =
      llvm::is_contained({"mean", "p50", "p90", "p99"}, last);
  for (const Suffix &suffix : suffixes)
    if (suffix.measure == measure && (isStatistic || last.empty()))
      return ("did you mean '" + head + suffix.text + (isStatistic ? "." : "") +
              last + "'?")
          .str();
  return "a condition reads only the keys of 'vary' and 'set'";
}

static Expected<double> readLimit(const Sweep &sweep, StringRef text,
                                  StringRef figure, const SourceLoc &loc) {
  const Suffix *suffix = suffixOf(figure);
  if (!suffix && (sameKey(text, "true") || sameKey(text, "false")))
    return double(sameKey(text, "true"));
  if (!suffix && text.ends_with("%"))
    if (const auto share = readAmount(text.drop_back());
        share && !share->measure)
      return share->value / 100;
  if (suffix && suffix->measure == Measure::Frequency)
    if (const std::optional<double> rate = readRate(text))
      return *rate;
  const std::optional<Amount> amount = readAmount(text);
  if (amount &&
      (!amount->measure || (suffix && amount->measure == suffix->measure)))
    return amount->value;
  if (amount && amount->measure && !suffix)
    return makeError(loc, "'" + figure +
                              "' is neither a varied key nor a figure with a "
                              "unit; " +
                              unitAdvice(sweep, figure, *amount->measure));
  return makeError(loc, "expected " + (suffix ? suffix->example : "a number") +
                            " for '" + figure + "', found '" + text + "'");
}

/// Reads "FIGURE <= LIMIT", "LIMIT >= FIGURE" or "LIMIT < FIGURE < LIMIT".
static Error readLimits(const Sweep &sweep, StringRef text,
                        const SourceLoc &loc, std::vector<Requirement> &into) {
  struct Sign {
    StringRef text;
    Requirement::Relation forward, backward;
  };
  static constexpr Sign signs[] = {
      {"<=", Requirement::AtMost, Requirement::AtLeast},
      {"\u2264", Requirement::AtMost, Requirement::AtLeast},
      {">=", Requirement::AtLeast, Requirement::AtMost},
      {"\u2265", Requirement::AtLeast, Requirement::AtMost},
      {"<", Requirement::Below, Requirement::Above},
      {">", Requirement::Above, Requirement::Below},
      {"==", Requirement::Equal, Requirement::Equal},
      {"=", Requirement::Equal, Requirement::Equal}};
  std::vector<StringRef> sides;
  std::vector<Sign> between;
  size_t start = 0;
  for (size_t at = 0; at < text.size(); ++at)
    for (const Sign &sign : signs)
      if (at >= start && text.substr(at).starts_with(sign.text)) {
        sides.push_back(text.slice(start, at).trim());
        between.push_back(sign);
        start = at + sign.text.size();
      }
  sides.push_back(text.substr(start).trim());

  const size_t place = sides.size() == 2 && readFigureName(sides[0]) ? 0 : 1;
  const std::optional<std::string> figure =
      sides.size() == 2 || sides.size() == 3 ? readFigureName(sides[place])
                                             : std::nullopt;
  if (!figure)
    return makeError(loc, "'" + text +
                              "' is neither a limit on one figure, such as "
                              "'area_mm2 <= 20', nor a condition on the keys "
                              "of 'vary'");
  for (size_t side = 0; side < sides.size(); ++side) {
    if (side == place)
      continue;
    Expected<double> limit = readLimit(sweep, sides[side], *figure, loc);
    if (!limit)
      return limit.takeError();
    into.push_back(
        {text.str(), loc, *figure,
         side > place ? between[place].forward : between[side].backward,
         *limit});
  }
  return Error::success();
}

Error readRequire(const YamlNode &list, Sweep &sweep,
                  std::vector<Requirement> &requirements) {
  Expected<llvm::ArrayRef<YamlNode>> entries = list.asList();
  if (!entries)
    return entries.takeError();
  for (const YamlNode &entry : *entries) {
    if (entry.kind != YamlNode::Scalar)
      return entry.mismatch("text such as \"area_mm2 <= 20\"");
    const StringRef text = entry.text;
    // Limits and conditions may share an entry, if only 'and' joins them.
    llvm::SmallVector<StringRef> parts;
    StringRef rest = text;
    if (!text.contains('(') && !text.contains_insensitive(" or ") &&
        !text.contains("||"))
      for (size_t at = 0;
           (at = rest.find_insensitive(" and ")) != StringRef::npos;
           rest = rest.drop_front(at + StringRef(" and ").size()))
        parts.push_back(rest.take_front(at));
    parts.push_back(rest);
    for (StringRef part : parts) {
      if (requirements.size() + sweep.conditions.size() >= mostRequirements)
        return entry.error("there are more than " +
                           llvm::Twine(mostRequirements) +
                           " requirements, which is the limit");
      part = part.trim();
      SourceLoc loc = entry.loc;
      loc.column += unsigned(entry.quoted) + (part.begin() - text.begin());
      const bool isCondition = namesKey(sweep, part);
      if (isCondition && &requirements != &sweep.requirements)
        return makeError(loc, "a condition on the varied keys belongs in the "
                              "sweep's own 'require'");
      if (Error error = isCondition
                            ? addCondition(sweep, part, loc)
                            : readLimits(sweep, part, loc, requirements))
        return error;
    }
  }
  return Error::success();
}

} // namespace perf::explore
