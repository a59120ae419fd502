#include "formats/stablehlo/StableHlo.h"

#include "formats/Functions.h"
#include "formats/stablehlo/Arguments.h"
#include "formats/stablehlo/Lexer.h"

#include "llvm/ADT/StringSet.h"

namespace perf::stablehlo {

static constexpr StringRef bytecodeMagic = "ML\xefR";

/// Whether the text has an op of one of `dialects`, outside its comments.
static bool hasOps(StringRef text, Keys dialects) {
  if (llvm::none_of(dialects,
                    [&](StringRef dialect) { return text.contains(dialect); }))
    return false;
  StringRef before, last;
  for (Lexer lexer(text); !lexer.atEnd();) {
    const StringRef token = lexer.take();
    // It follows "%0 =" or "%0:2 =".
    if (last == "=" && (before.starts_with("%") || llvm::isDigit(before[0])) &&
        llvm::any_of(dialects, [&](StringRef dialect) {
          return unquoted(token).starts_with(dialect);
        }))
      return true;
    before = last.empty() ? token : last;
    last = token;
  }
  return false;
}

bool isModule(const SourceFile &file) {
  const StringRef text = file.contents;
  if (text.starts_with(bytecodeMagic))
    return text.contains(llvm::StringLiteral::withInnerNUL("\0stablehlo\0"));
  return hasOps(text, {"stablehlo.", "chlo."}) &&
         !hasOps(text, {"linalg.", "tosa.", "perf."});
}

static void findCallees(const Region &region, llvm::StringSet<> &called) {
  for (const Op &op : region.ops) {
    called.insert(op.word({"callee", "decomposition", "@"}));
    for (const Region &inner : op.regions)
      findCallees(inner, called);
  }
}

/// `assumption` says if there was a choice.
static llvm::Expected<const Function *>
findEntry(const Module &module, StringRef name, std::string &assumption) {
  llvm::StringSet<> called;
  for (const Function &function : module.functions)
    findCallees(function.body, called);
  std::vector<EntryCandidate> candidates;
  candidates.reserve(module.functions.size());
  for (const Function &function : module.functions)
    candidates.push_back(
        {function.name, called.contains(function.name), function.isPublic});
  const EntryChoice choice = chooseEntry(candidates, name);
  if (!choice.function)
    return makeError({module.path}, choice.fault);
  const Function &function = module.functions[*choice.function];
  if (!choice.fault.empty())
    return makeError(module.locate(function.name), choice.fault);
  assumption = choice.assumption;
  return &function;
}

/// An input that has no kind yet is an activation.
static llvm::Expected<Imported> translate(Translator &translator,
                                          const Function &entry,
                                          ArrayRef<Input> inputs) {
  graph::Builder &builder = translator.builder;
  Values arguments;
  for (const auto [number, input, declared] :
       llvm::enumerate(inputs, entry.arguments)) {
    builder.at(translator.module.locate(declared.name));
    Value &value = arguments.emplace_back();
    value.tensor = builder.input(
        input.shape, input.type,
        input.value ? TensorKind::Parameter
                    : input.kind.value_or(TensorKind::Activation));
    value.trace = {unsigned(number), true};
    value.isComplex = declared.type.form == Type::Complex;
    if (input.value)
      value.facts.known = {*input.value};
    else
      value.facts.unbound = input.name;
  }
  builder.at(translator.module.locate(entry.name));
  return translator.finish(translator.call(entry, arguments, ""));
}

llvm::Expected<Imported> readModule(ArrayRef<SourceFile> files,
                                    const ImportOptions &options) {
  const SourceFile &file = files.front();
  if (files.size() > 1)
    return makeError({}, "expected one workload, found '" + file.path +
                             "' and '" + files[1].path + "'");
  if (file.contents.starts_with(bytecodeMagic))
    return makeError(
        {file.path}, "this is StableHLO bytecode, and only its text is read",
        {{{},
          "in JAX, save lowered.as_text(debug_info=True), or "
          "exported.mlir_module()"},
         {{}, "or convert it: stablehlo-opt --mlir-print-debuginfo FILE"}});

  llvm::Expected<Module> module = parseModule(file);
  if (!module)
    return module.takeError();
  std::string choice, kinds;
  llvm::Expected<const Function *> entry =
      findEntry(*module, options.entry, choice);
  if (!entry)
    return entry.takeError();
  llvm::Expected<std::vector<Input>> inputs =
      bindArguments(*module, **entry, options);
  if (!inputs)
    return inputs.takeError();

  // What is free depends on the kinds, so a trial run finds those first.
  {
    Translator trial(*module, options.dims, inputs->size());
    if (llvm::Error error = translate(trial, **entry, *inputs).takeError())
      return error;
    kinds = inferKinds(trial, *inputs);
  }
  Translator translator(*module, options.dims, inputs->size());
  for (const std::string &sentence : {choice, kinds})
    if (!sentence.empty())
      translator.assume(sentence);
  llvm::Expected<Imported> imported = translate(translator, **entry, *inputs);
  if (imported)
    imported->hasFunctions = true;
  return imported;
}

} // namespace perf::stablehlo
