#include "cost-models/sparse/Factors.h"

#include "cost-models/Queries.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <charconv>
#include <cmath>

using llvm::StringRef;

namespace perf::sparse {

/// Of M, and of a block's side.
constexpr int64_t largestGroup = 1 << 20;

static bool readSize(StringRef text, int64_t &size, int64_t least = 1) {
  return !text.trim().getAsInteger(10, size) && size >= least &&
         size <= largestGroup;
}

llvm::Expected<Density> parseDensity(StringRef text) {
  const std::string lower = text.trim().lower();
  const auto expected = [&](const char *what) {
    return makeError({}, llvm::Twine("expected ") + what + ", found '" + text +
                             "'");
  };
  if (lower == "dense")
    return Density();

  Density density;
  StringRef share = lower;
  if (share.consume_front("band:") || share.consume_front("banded:")) {
    density.pattern = Density::Banded;
  } else if (share.consume_front("even:")) {
    density.pattern = Density::Structured;
  } else if (share.consume_front("block:")) {
    density.pattern = Density::Block;
    const auto [rows, columns] = share.split(':').first.split('x');
    share = share.split(':').second;
    if (!readSize(rows, density.rows) || !readSize(columns, density.columns) ||
        share.empty())
      return expected("blocks and their density, as in block:4x4:0.25");
  } else if (share.contains(':') && llvm::isDigit(share.front())) {
    int64_t kept = 0;
    if (!readSize(share.split(':').first, kept, 0) ||
        !readSize(share.split(':').second, density.columns) ||
        kept > density.columns)
      return expected("N:M with N at most M, as in 2:4");
    density.pattern = Density::Structured;
    density.value = double(kept) / double(density.columns);
    return density.isDense() ? Density() : density;
  }

  const bool isPercent = share.consume_back("%");
  if (share.trim().getAsDouble(density.value))
    return expected("a density such as 0.4, 2:4, block:4x4:0.25 or band:0.05");
  density.value /= isPercent ? 100 : 1;
  if (std::isnan(density.value) || density.value < 0 || density.value > 1)
    return expected("a density from 0 to 1, the share of nonzeros");
  density.value = std::abs(density.value);
  return density.isDense() ? Density() : density;
}

std::string densityText(const Density &density) {
  std::array<char, 32> digits{};
  std::string share(
      digits.data(),
      std::to_chars(digits.data(), digits.data() + digits.size(), density.value)
          .ptr);
  switch (density.pattern) {
  case Density::Uniform:
    break;
  case Density::Structured:
    if (density.columns == 1)
      return "even:" + share;
    return llvm::formatv("{0}:{1}",
                         std::llround(density.value * double(density.columns)),
                         density.columns);
  case Density::Block:
    return llvm::formatv("block:{0}x{1}:{2}", density.rows, density.columns,
                         share);
  case Density::Banded:
    return "band:" + share;
  }
  return share;
}

const LoopNest *contractionOf(const GraphOp &op) {
  const auto *nest = kernelOf<LoopNest>(op);
  return nest && nest->isContraction() ? nest : nullptr;
}

LoopNest *contractionOf(GraphOp &op) {
  return contractionOf(std::as_const(op)) ? &std::get<LoopNest>(*op.kernel)
                                          : nullptr;
}

Sides sidesOf(const LoopNest &contraction, unsigned factor) {
  std::vector<bool> kept(contraction.dims.size());
  for (const IndexExpr &rank : contraction.outputs[0].index)
    for (const IndexTerm &term : rank)
      kept[term.dim] = true;
  Sides sides;
  for (const IndexExpr &rank : contraction.inputs[factor].index) {
    Side &side = sides.emplace_back(Side{.summed = true});
    for (const auto [dim, coefficient] : rank) {
      const int64_t span = coefficient * (contraction.dims[dim].size - 1);
      side.size += span;
      side.summed &= !kept[dim];
      if (kept[dim])
        side.slack += coefficient - 1;
      else if (rank.size() > 1)
        side.slack += span;
    }
  }
  return sides;
}

int64_t lengthOf(llvm::ArrayRef<Side> sides, bool summed) {
  int64_t length = 1;
  for (const Side &side : sides)
    if (side.summed == summed)
      length *= side.size;
  return length;
}

std::optional<std::string> whyNotFit(const Density &density,
                                     llvm::ArrayRef<Side> sides) {
  const int64_t rows = lengthOf(sides, false), columns = lengthOf(sides, true);
  if (rows % density.rows == 0 && columns % density.columns == 0)
    return std::nullopt;
  if (density.pattern == Density::Structured)
    return llvm::formatv("it is summed over {0} elements, which is not a "
                         "multiple of {1}",
                         columns, density.columns);
  return llvm::formatv("it has {0} rows of {1} summed elements, which blocks "
                       "of {2}x{3} do not tile",
                       rows, columns, density.rows, density.columns);
}

void settleStoredDensities(Graph &graph) {
  std::vector<bool> seen(graph.tensors.size());
  for (const GraphOp &op : graph.ops) {
    const LoopNest *nest = contractionOf(op);
    for (unsigned factor = 0; nest && factor < 2; ++factor) {
      const Density &read = nest->inputs[factor].density;
      Density &stored = graph.tensors[op.inputs[factor]].density;
      if (!seen[op.inputs[factor]] || read.value > stored.value)
        stored = read;
      seen[op.inputs[factor]] = true;
    }
  }
}

} // namespace perf::sparse
