// What MLIR and StableHLO workloads share: which function is the workload, and
// the kinds of its arguments.

#ifndef PERF_FORMATS_FUNCTIONS_H
#define PERF_FORMATS_FUNCTIONS_H

#include "cost-models/Kernel.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <array>

namespace perf {

/// A function that has a body.
struct EntryCandidate {
  llvm::StringRef name;
  bool isCalled = false, isPublic = false;
};

struct EntryChoice {
  /// The workload; or, with a fault, the function to report it at, if any.
  std::optional<size_t> function;
  std::string fault;
  /// A sentence for the report, if the choice was a guess.
  std::string assumption;
};

/// Chooses the function `name`. With no name it prefers one that is not called,
/// then a public one, and then `main` or `forward`.
EntryChoice chooseEntry(llvm::ArrayRef<EntryCandidate> functions,
                        llvm::StringRef name);

/// In the order of `TensorKind`.
inline constexpr llvm::StringRef kindNames[] = {"activation", "parameter",
                                                "cache"};

/// Takes any letter case.
std::optional<TensorKind> kindNamed(llvm::StringRef word);

struct KindSetting {
  unsigned argument = 0;
  TensorKind kind = TensorKind::Activation;
};

/// Reads a setting such as "arg3=cache", for a `function` of so many
/// `arguments`. An error has no place.
llvm::Expected<KindSetting> parseKindSetting(llvm::StringRef setting,
                                             llvm::StringRef function,
                                             size_t arguments);

/// Which factor of a product is its weight, where both depend on arguments. A
/// factor is computed if a contraction, a lookup or a loop helped to make it.
unsigned weightFactor(bool isFirstComputed, bool isSecondComputed,
                      bool isMatrixTimesVector);

/// An argument whose kind no use tells.
struct UntoldArgument {
  bool isVector = false, isFloat = false, isInt32 = false;
};

/// A vector among larger tensors is a bias or a scale, unless it holds tokens,
/// positions or labels.
TensorKind defaultKind(UntoldArgument argument, bool hasMatrix,
                       bool hasIntegerContraction);

/// For each kind, the numbers of the arguments that were inferred to have it,
/// in rising order.
using InferredKinds = std::array<std::vector<unsigned>, std::size(kindNames)>;

/// A sentence for the report. Empty if there is little to say.
std::string describeKinds(const InferredKinds &kinds);

} // namespace perf

#endif // PERF_FORMATS_FUNCTIONS_H
