#include "formats/Functions.h"

#include "support/Suggest.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using llvm::ArrayRef;
using llvm::StringRef;

namespace perf {

EntryChoice chooseEntry(ArrayRef<EntryCandidate> functions, StringRef name) {
  if (functions.empty())
    return {.fault =
                "there is no workload here; expected a func.func with a body"};
  auto left = llvm::to_vector(llvm::make_pointer_range(functions));
  const auto placeOf = [&](size_t rank) {
    return size_t(left[rank] - functions.begin());
  };
  const auto names = [&] {
    std::vector<StringRef> all;
    for (const EntryCandidate *each : left)
      all.push_back(each->name);
    return all;
  };
  // Keeps those that pass `test`, unless none does.
  const auto prefer =
      [&](llvm::function_ref<bool(const EntryCandidate *)> test) {
        if (llvm::any_of(left, test))
          llvm::erase_if(left, std::not_fn(test));
      };
  if (!name.empty()) {
    prefer([&](const EntryCandidate *each) { return each->name == name; });
    if (left.front()->name == name)
      return {placeOf(0)};
    return {.fault = ("no function is named '" + name + "'; " +
                      suggest(name, names()))
                         .str()};
  }
  prefer([](const EntryCandidate *each) { return !each->isCalled; });
  prefer([](const EntryCandidate *each) { return each->isPublic; });
  if (left.size() == 1)
    return {placeOf(0)};
  for (const StringRef usual : {"main", "forward"})
    prefer([&](const EntryCandidate *each) { return each->name == usual; });
  if (left.size() > 1)
    return {placeOf(1), "the workload could be " + quotedList(names()) +
                            "; choose one with --entry"};
  return {.function = placeOf(0),
          .assumption = "The workload is the function '" +
                        left.front()->name.str() +
                        "'; those that it does not call are left out."};
}

std::optional<TensorKind> kindNamed(StringRef word) {
  const StringRef *found = llvm::find(kindNames, word.lower());
  if (found == std::end(kindNames))
    return std::nullopt;
  return TensorKind(found - kindNames);
}

llvm::Expected<KindSetting>
parseKindSetting(StringRef setting, StringRef function, size_t arguments) {
  const auto refuse = [&](const llvm::Twine &why) {
    return llvm::createStringError("kind '" + setting + "': " + why);
  };
  StringRef name = setting.split('=').first.trim().ltrim('%');
  const StringRef word = setting.split('=').second.trim();
  unsigned number = 0;
  if (!name.consume_front_insensitive("arg") || name.getAsInteger(10, number) ||
      word.empty())
    return refuse("expected an argument and a kind, as in 'arg3=cache'");
  if (number >= arguments)
    return refuse("'" + function + "' has " + llvm::Twine(arguments) +
                  " arguments, numbered from 0");
  const std::optional<TensorKind> kind = kindNamed(word);
  if (!kind)
    return refuse(suggest(word, kindNames));
  return KindSetting{number, *kind};
}

unsigned weightFactor(bool isFirstComputed, bool isSecondComputed,
                      bool isMatrixTimesVector) {
  return isSecondComputed || (isMatrixTimesVector && !isFirstComputed) ? 0 : 1;
}

TensorKind defaultKind(UntoldArgument argument, bool hasMatrix,
                       bool hasIntegerContraction) {
  const bool isNumeric =
      argument.isFloat || (hasIntegerContraction && argument.isInt32);
  return hasMatrix && isNumeric && argument.isVector ? TensorKind::Parameter
                                                     : TensorKind::Activation;
}

/// "arg0, arg4-arg11 and 7 more".
static std::string listArguments(ArrayRef<unsigned> numbers) {
  constexpr size_t mostRuns = 6;
  std::vector<std::string> runs;
  while (!numbers.empty() && runs.size() < mostRuns) {
    size_t length = 1;
    while (length < numbers.size() && numbers[length] == numbers[0] + length)
      ++length;
    runs.push_back("arg" + std::to_string(numbers[0]));
    if (length > 1)
      runs.back() += "-arg" + std::to_string(numbers[length - 1]);
    numbers = numbers.drop_front(length);
  }
  return llvm::join(runs, ", ") +
         (numbers.empty() ? ""
                          : " and " + std::to_string(numbers.size()) + " more");
}

std::string describeKinds(const InferredKinds &kinds) {
  std::vector<std::string> parts;
  for (const auto [kind, numbers] : llvm::zip_equal(kindNames, kinds))
    if (!numbers.empty())
      parts.push_back(listArguments(numbers) + " as " + kind.str());
  // A workload's one input is no guess worth a reader's time.
  if (parts.empty() || (parts.size() == 1 &&
                        kinds[unsigned(TensorKind::Activation)].size() == 1))
    return "";
  return "Kinds of arguments were inferred from their use: " +
         llvm::join(parts, "; ") + ".";
}

} // namespace perf
