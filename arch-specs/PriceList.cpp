#include "arch-specs/PriceList.h"

#include "support/YamlText.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Path.h"

#include <algorithm>
#include <cmath>

using llvm::ArrayRef;
using llvm::Error;
using llvm::Expected;
using llvm::StringRef;
using llvm::Twine;

namespace perf {

static constexpr size_t maxRows = 256;

static Figure listed(double value, const SourceLoc &loc) {
  return {value, ("listed at " + llvm::sys::path::filename(loc.file) + ":" +
                  Twine(loc.line))
                     .str()};
}

static Figure listed(const SpecValue &value) {
  return listed(value.reading.value, value.node->loc);
}

/// What no two rows of one list may share.
static std::string subjectOf(const SpecEntry &row) {
  if (row.kind == EntryKind::DramRow)
    return row.at("kind").text.str();
  if (row.kind == EntryKind::MemoryRow)
    return std::to_string(row.at("size").reading.value);
  const SpecValue *sums = row.find("accumulate");
  return row.at("type").element.str() + (sums ? sums->element.str() : "");
}

std::vector<const SpecEntry *> PriceList::rows(StringRef key) const {
  std::vector<const SpecEntry *> found;
  for (const SpecEntry &table : tables)
    if (const SpecValue *list = table.find(key))
      for (const SpecEntry &row : list->entries)
        found.push_back(&row);
  return found;
}

const SpecValue *PriceList::setting(StringRef key) const {
  for (const SpecEntry &table : tables)
    if (const SpecValue *value = table.find(key))
      return value;
  return nullptr;
}

Error PriceList::addTable(const YamlNode &file) {
  if (Error error = checkFormat(file, specFormat, "a technology table"))
    return error;
  Expected<SpecEntry> table = SpecEntry::read(file, EntryKind::Table);
  if (!table)
    return table.takeError();
  for (const StringRef key : {"wire_energy", "die_to_die_energy"})
    if (table->find(key) && setting(key))
      return makeError(table->at(key).node->loc,
                       "'" + key + "' is in two tables; keep one",
                       {{setting(key)->node->loc, "the first is here"}});
  tables.push_back(std::move(*table));
  for (const StringRef key : {"macs", "sram", "register_file", "dram"}) {
    const std::vector<const SpecEntry *> list = rows(key);
    if (list.size() > maxRows)
      return makeError(list[maxRows]->loc, "'" + key +
                                               "' passes the limit of " +
                                               Twine(maxRows) + " rows");
    std::map<std::string, SourceLoc> seen;
    for (const SpecEntry *row : list)
      if (const auto [first, isNew] = seen.emplace(subjectOf(*row), row->loc);
          !isNew)
        return makeError(row->loc, "this row repeats an earlier one; keep one",
                         {{first->second, "the first is here"}});
  }
  return Error::success();
}

Error PriceList::addFile(StringRef path) {
  if (Error error = readYamlFile(path).moveInto(files.emplace_back()))
    return error;
  const YamlNode &file = files.back();
  if (file.find("ERT") || file.find("ART")) {
    if (Error error = file.checkKeys({"ERT", "ART"}, "an Accelergy file"))
      return error;
    return components.add(file);
  }
  if (!file.find("format"))
    return file.error("expected a technology table, which starts with "
                      "'format: 1', or Accelergy's 'ERT:' or 'ART:'");
  return addTable(file);
}

Figure PriceList::modelled(double value, const Twine &what, StringRef source,
                           bool extrapolated) const {
  const Nanometres nearest = std::clamp(node, finestNode, coarsestNode);
  return {value,
          (what + " at " + formatNumber(nearest.value) + " nm (" + source + ")")
              .str(),
          extrapolated || nearest != node, true};
}

/// The figure under `key` at `bits`, from `rows` in order of size. Past either
/// end it follows `trend`.
static Figure fromRows(ArrayRef<const SpecEntry *> rows, StringRef key,
                       double bits, llvm::function_ref<double(double)> trend) {
  const auto size = [](const SpecEntry *row) {
    return row->at("size").reading.value;
  };
  const auto value = [&](const SpecEntry *row) {
    return row->get<double>(key).value_or(0);
  };
  while (rows.size() > 1 && size(rows[1]) <= bits)
    rows = rows.drop_front();
  const SpecEntry *low = rows[0];
  Figure figure = listed(value(low), low->loc);
  if (size(low) == bits)
    return figure;
  if (rows.size() == 1 || bits < size(low)) {
    figure.value *= trend(bits) / trend(size(low));
    figure.extrapolated = true;
    return figure;
  }
  const SpecEntry *high = rows[1];
  const double part =
      std::log(bits / size(low)) / std::log(size(high) / size(low));
  figure.value = value(low) > 0 && value(high) > 0
                     ? value(low) * std::pow(value(high) / value(low), part)
                     : std::lerp(value(low), value(high), part);
  figure.source = "between the rows " + figure.source + " and " +
                  std::to_string(high->loc.line);
  return figure;
}

MemoryPrices PriceList::onChip(bool isSram, int64_t capacityBits) const {
  const auto model = [&](double bits) {
    return (isSram ? sramFigures : registerFileFigures)(int64_t(bits), node);
  };
  const auto bits = double(capacityBits);
  std::vector<const SpecEntry *> list = rows(isSram ? "sram" : "register_file");
  if (list.empty()) {
    const MemoryFigures figures = model(bits);
    const auto cite = [&](double value) {
      return modelled(value, isSram ? "SRAM" : "a register file",
                      figures.source, figures.extrapolated);
    };
    return {cite(figures.readPerBit.value), cite(figures.writePerBit.value),
            cite(figures.area.value)};
  }
  llvm::sort(list, [](const SpecEntry *a, const SpecEntry *b) {
    return a->at("size").reading.value < b->at("size").reading.value;
  });
  return {fromRows(list, "read_energy", bits,
                   [&](double at) { return model(at).readPerBit.value; }),
          fromRows(list, "write_energy", bits,
                   [&](double at) { return model(at).writePerBit.value; }),
          fromRows(list, "area", bits,
                   [&](double at) { return model(at).area.value; }),
          fromRows(list, "leakage", bits, [](double at) { return at; })};
}

const SpecEntry *PriceList::dramRow(const DramKind &kind) const {
  for (const SpecEntry *row : rows("dram"))
    if (row->at("kind").text == kind.name)
      return row;
  return nullptr;
}

MemoryPrices PriceList::dram(const DramKind &kind) const {
  const SpecEntry *row = dramRow(kind);
  const Figure energy =
      row ? listed(row->at("energy"))
          : Figure{kind.energyPerBit.value,
                   (kind.name + " (" + kind.source + ")").str(), false, true};
  return {energy, energy};
}

Figure PriceList::bandwidth(const DramKind &kind) const {
  if (const SpecEntry *row = dramRow(kind); row && row->find("bandwidth")) {
    Figure figure = listed(row->at("bandwidth"));
    figure.source = "the " + kind.name.str() + " " + figure.source;
    return figure;
  }
  return {kind.bitsPerSecond(),
          (Twine(kind.pins) + " pins of " + kind.name).str()};
}

UnitPrices PriceList::mac(ElementType type, ElementType accumulate) const {
  const SpecEntry *match = nullptr;
  for (const SpecEntry *row : rows("macs")) {
    const SpecValue *sums = row->find("accumulate");
    if (row->at("type").element == type &&
        (sums ? sums->element == accumulate : !match))
      match = row;
  }
  if (match) {
    UnitPrices prices{listed(match->at("energy")), listed(match->at("area"))};
    if (const SpecValue *leakage = match->find("leakage"))
      prices.leakage = listed(*leakage);
    return prices;
  }
  const MacFigures figures = macFigures(type, accumulate, node);
  const auto cite = [&](double value) {
    return modelled(value, type.str() + " arithmetic", figures.source,
                    figures.extrapolated);
  };
  return {cite(figures.energy.value), cite(figures.area.value)};
}

Figure PriceList::wire(double millimetres) const {
  const std::string what = formatNumber(millimetres) + " mm of wire";
  const SpecValue *given = setting("wire_energy");
  if (!given) {
    const LinkFigures link = wireFigures(node);
    return modelled(link.energyPerBit.value * millimetres, what, link.source,
                    link.extrapolated);
  }
  const Figure each = listed(*given);
  return {each.value * millimetres, what + ", " + each.source};
}

Figure PriceList::dieToDie() const {
  if (const SpecValue *given = setting("die_to_die_energy"))
    return listed(*given);
  const LinkFigures link = dieToDieFigures();
  return {link.energyPerBit.value,
          ("a link between dies (" + link.source + ")").str(), false, true};
}

Error PriceList::applyAccelergy(const Memory &memory,
                                MemoryPrices &prices) const {
  const AccelergyComponent *found = components.find(memory.name);
  if (!found)
    return Error::success();
  const double rowBits = memory.blockBits > 1 ? double(memory.blockBits)
                                              : memory.wordBits.value_or(0);
  for (const auto &[action, figure] :
       {std::pair{"read", &prices.read}, {"write", &prices.write}}) {
    const std::optional<Joules> energy = found->energy({action});
    if (energy && rowBits == 0)
      return makeError(memory.loc,
                       "Accelergy prices one row of '" + memory.name +
                           "'; give its width, as in 'block: 64 bit'",
                       {{found->loc, "it is priced here"}});
    if (energy)
      *figure = listed(energy->value / rowBits, found->loc);
  }
  if (const std::optional<Joules> leak = found->energy({"leak"}))
    prices.leakage = listed(leak->value * clock.value, found->loc);
  if (found->area)
    prices.area = listed(found->area->value, found->areaLoc);
  return Error::success();
}

void PriceList::applyAccelergy(StringRef unit, UnitPrices &prices) const {
  const AccelergyComponent *found = components.find(unit);
  if (!found)
    return;
  if (const std::optional<Joules> energy =
          found->energy({"compute", "mac_random", "mac"}))
    prices.energy = listed(energy->value, found->loc);
  if (const std::optional<Joules> leak = found->energy({"leak"}))
    prices.leakage = listed(leak->value * clock.value, found->loc);
  if (found->area)
    prices.area = listed(found->area->value, found->areaLoc);
}

} // namespace perf
