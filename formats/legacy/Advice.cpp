#include "formats/legacy/Advice.h"

#include "support/Words.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/bit.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <set>

using llvm::Error;
using llvm::StringRef;

namespace perf::legacy {

static Note exportToLinalg() {
  return {{},
          "in Python, with torch-mlir: from torch_mlir import fx; "
          "open(\"model.mlir\", \"w\").write(str(fx.export_and_import("
          "model.eval(), example, output_type=\"linalg-on-tensors\")))"};
}

static Note exportToOnnx() {
  return {{},
          "in Python, as ONNX: torch.onnx.export(model.eval(), (example,), "
          "\"model.onnx\")"};
}

static Note exportFromJax() {
  return {{},
          "in Python, from JAX: open(\"model.mlir\", \"w\").write("
          "jax.jit(model).lower(example).as_text())"};
}

static Note useConfig() {
  return {{}, "for a Hugging Face model, give its config.json"};
}

static Note tf2onnx(StringRef flag, StringRef path) {
  return {{},
          "run: python -m tf2onnx.convert --" + flag.str() + " " +
              shellWord(path) + " --output model.onnx"};
}

Error refuseFolder(StringRef path) {
  std::set<std::string> workloads;
  std::error_code failure;
  for (llvm::sys::fs::directory_iterator entry(path, failure), end;
       !failure && entry != end; entry.increment(failure)) {
    const StringRef name = llvm::sys::path::filename(entry->path());
    if (name == "saved_model.pb")
      return makeError({path.str()},
                       "this folder is a TensorFlow SavedModel; convert it to "
                       "ONNX",
                       {tf2onnx("saved-model", path)});
    if (name == "config.json" || name.ends_with_insensitive(".onnx") ||
        name.ends_with_insensitive(".mlir"))
      workloads.insert(entry->path());
  }
  return makeError({path.str()},
                   "this is a folder; give " +
                       (workloads.empty()
                            ? "an MLIR file, an ONNX file or a config.json"
                            : "one file, such as " + *workloads.begin()));
}

static Error cutShort(SourceLoc loc, std::vector<Note> notes = {}) {
  return makeError(std::move(loc),
                   "this file ends too soon, so it may be truncated; export or "
                   "download it again",
                   std::move(notes));
}

/// Takes one of the bytecode's numbers, whose first byte gives their length.
static std::optional<uint64_t> takeVarint(StringRef &bytes) {
  if (bytes.empty())
    return std::nullopt;
  const size_t length = llvm::countr_zero(uint8_t(bytes.front())) + 1;
  if (bytes.size() < length)
    return std::nullopt;
  uint64_t value = 0;
  for (const unsigned char byte :
       llvm::reverse(bytes.take_front(length).take_back(sizeof(value))))
    value = value << 8U | byte;
  bytes = bytes.drop_front(length);
  return length > sizeof(value) ? value : value >> length;
}

/// After its magic number, bytecode has a version, a producer and sections.
static Error checkBytecode(StringRef path, StringRef bytes) {
  StringRef rest = bytes.drop_front(4);
  if (!takeVarint(rest) || !rest.contains('\0'))
    return cutShort({path.str()});
  if (rest.starts_with("StableHLO_v"))
    return makeError({path.str()},
                     "this is a portable StableHLO artifact; give the module "
                     "as text",
                     {exportFromJax()});
  for (rest = rest.split('\0').second; !rest.empty();) {
    const bool isAligned = (uint8_t(rest.front()) & 0x80U) != 0;
    rest = rest.drop_front();
    const std::optional<uint64_t> length = takeVarint(rest);
    const std::optional<uint64_t> alignment = isAligned ? takeVarint(rest) : 1;
    if (!length || !alignment)
      return cutShort({path.str()});
    const uint64_t offset = rest.begin() - bytes.begin();
    rest = rest.substr(-offset % std::max<uint64_t>(*alignment, 1));
    if (rest.size() < *length)
      return cutShort({path.str()});
    rest = rest.drop_front(*length);
  }
  return Error::success();
}

Error checkFileKind(StringRef path, StringRef bytes) {
  constexpr size_t window = 65536;
  const StringRef head = bytes.take_front(window);
  const auto refuse = [&](const llvm::Twine &what, std::vector<Note> notes) {
    return makeError({path.str()}, "this is " + what, std::move(notes));
  };
  // A zip file names its members at both ends.
  const bool isZip = head.starts_with("PK\3\4");
  const auto zipHolds = [&](StringRef name) {
    return isZip &&
           (head.contains(name) || bytes.take_back(window).contains(name));
  };

  if (head.starts_with("ML\xEFR"))
    return checkBytecode(path, bytes);
  if (head.ltrim("\xEF\xBB\xBF").starts_with("version https://git-lfs"))
    return refuse("a Git LFS pointer, not the file that it stands for",
                  {{{},
                    "in its repository, run: git lfs install && git lfs "
                    "pull"}});
  if (head.ltrim().starts_with_insensitive("<!doctype html") ||
      head.ltrim().starts_with_insensitive("<html"))
    return refuse("a web page; download the raw file that it shows", {});
  if (zipHolds("/archive_format") ||
      zipHolds("serialized_exported_program.json"))
    return refuse("a program saved by torch.export; convert it to ONNX",
                  {{{},
                    "run: python -c 'import sys, torch; torch.onnx.export("
                    "torch.export.load(sys.argv[1]), f=\"model.onnx\")' " +
                        shellWord(path)}});
  const bool isPickle =
      head.size() > 1 && head[0] == '\x80' && head[1] >= 2 && head[1] <= 5;
  if (zipHolds("data.pkl") || isPickle)
    return refuse("a PyTorch checkpoint or another pickle, which only Python "
                  "can load; load the model there, and export it",
                  {exportToLinalg(), exportToOnnx(), useConfig()});
  if (zipHolds("model.weights.h5") || head.starts_with("\x89HDF"))
    return refuse("a Keras or HDF5 file; export the model as ONNX",
                  {{{},
                    "run: python -c 'import sys, keras; keras.saving."
                    "load_model(sys.argv[1]).export(\"model.onnx\", "
                    "format=\"onnx\")' " +
                        shellWord(path)}});
  if (isZip || head.starts_with("\x1F\x8B"))
    return refuse("a compressed archive; unpack it, and give the model in it",
                  {});
  // The length of a JSON header, in eight bytes, and then the header.
  if (head.substr(4).starts_with(StringRef("\0\0\0\0{", 5)))
    return refuse("a safetensors file, which has weights but no graph",
                  {useConfig(), exportToOnnx()});
  if (head.starts_with("GGUF"))
    return refuse("a GGUF file, which has weights but no graph",
                  {{{},
                    "give the config.json of the model that it was made from, "
                    "and its types with --precision"}});
  if (head.substr(4).starts_with("TFL3"))
    return refuse("a TFLite model; convert it to ONNX",
                  {tf2onnx("tflite", path)});
  if (head.starts_with("\x08\x01\x12")) {
    const StringRef folder = llvm::sys::path::parent_path(path);
    return refuse("part of a TensorFlow SavedModel; convert that to ONNX",
                  {tf2onnx("saved-model", folder.empty() ? "." : folder)});
  }
  if (head.starts_with("\n") &&
      (head.contains("\x12\x0BPlaceholder") || head.contains("\x12\5Const"))) {
    Note note = tf2onnx("graphdef", path);
    note.message += " --inputs INPUT:0 --outputs OUTPUT:0";
    return refuse("a TensorFlow graph; convert it to ONNX, naming its input "
                  "and output",
                  {note});
  }
  return Error::success();
}

static bool isPython(StringRef path, StringRef text) {
  constexpr size_t window = 4096;
  return path.ends_with(".ipynb") ||
         llvm::any_of(
             llvm::split(text.take_front(window), '\n'), [](StringRef line) {
               return line.starts_with("import ") ||
                      (line.starts_with("from ") && line.contains(" import "));
             });
}

namespace {
/// Whose dialect an op is in. Where a file has several, the last of these
/// decides the advice.
enum class Project : uint8_t {
  None,
  TorchExtras,
  Torch,
  Mhlo,
  TensorFlow,
  TfLite,
  Onnx,
  Iree
};
} // namespace

static Project projectOf(StringRef dialect) {
  if (dialect.starts_with("iree_") ||
      llvm::is_contained<StringRef>({"util", "flow", "hal", "stream", "vm"},
                                    dialect))
    return Project::Iree;
  if (dialect == "torch" || dialect == "torch_c")
    return Project::Torch;
  if (dialect == "tm_tensor")
    return Project::TorchExtras;
  if (dialect == "mhlo")
    return Project::Mhlo;
  if (dialect == "tf" || dialect.starts_with("tf_"))
    return Project::TensorFlow;
  if (dialect == "tfl")
    return Project::TfLite;
  return dialect == "onnx" || dialect == "krnl" ? Project::Onnx : Project::None;
}

static Error adviseOn(const Outline &outline, const OpText &op,
                      Project project) {
  const auto refuse = [&](StringRef owner, StringRef fix,
                          std::vector<Note> notes) {
    return makeError(outline.locate(op.begin()),
                     "'" + op.name + "' is in " + owner + "'s '" +
                         op.name.split('.').first +
                         "' dialect, which cannot be read here; " + fix,
                     std::move(notes));
  };
  constexpr StringRef convert = "convert the original model to ONNX";
  switch (project) {
  case Project::Iree:
    return refuse("IREE",
                  "give the linalg, TOSA, StableHLO or ONNX file from before "
                  "IREE, or export the model without IREE",
                  {exportToLinalg(), exportToOnnx(), exportFromJax()});
  case Project::Torch:
    return refuse(
        "torch-mlir", "lower the file to linalg, or export the model again",
        {{{},
          "run: torch-mlir-opt " + shellWord(outline.file) +
              " --torchdynamo-export-to-torch-backend-pipeline"
              " --torch-backend-to-linalg-on-tensors-backend-pipeline -o "
              "linalg.mlir"},
         exportToLinalg()});
  case Project::TorchExtras:
    return refuse("torch-mlir", "export the model as ONNX", {exportToOnnx()});
  case Project::Mhlo:
    return refuse("XLA", "export the model as StableHLO", {exportFromJax()});
  case Project::TensorFlow:
    return refuse("TensorFlow", convert, {tf2onnx("saved-model", "FOLDER")});
  case Project::TfLite:
    return refuse("TFLite", convert, {tf2onnx("tflite", "model.tflite")});
  case Project::Onnx:
    return refuse("an ONNX importer", "give the .onnx file that this came from",
                  {});
  case Project::None:
    break;
  }
  return Error::success();
}

static Error checkDialects(const Outline &outline, bool needsWork) {
  const OpText *first = nullptr;
  Project project = Project::None;
  bool canParse = true, hasWork = false;
  for (const OpText &op : outline.ops) {
    const StringRef dialect = op.name.split('.').first;
    hasWork |= llvm::is_contained<StringRef>(
        {"linalg", "tosa", "stablehlo", "perf"}, dialect);
    const Project owner = projectOf(dialect);
    canParse &= owner == Project::None || op.isGeneric;
    if (owner > project) {
      project = owner;
      first = &op;
    }
  }
  if (!first || (canParse && (hasWork || !needsWork)))
    return Error::success();
  return adviseOn(outline, *first, project);
}

Error checkMlirText(const Outline &outline, bool needsWork) {
  const SourceLoc file{outline.file.str()};
  if (needsWork && outline.text.trim().empty())
    return makeError(file, "there is no workload here: the file is empty; "
                           "export or download it again");
  if (isPython(outline.file, outline.text))
    return makeError(file,
                     "this is Python code, which is not run here; have it "
                     "export its model",
                     {exportToLinalg(), exportToOnnx(), exportFromJax()});
  if (Error error = checkDialects(outline, needsWork))
    return error;
  // If it ends as whole files do, the parser will find the slip.
  if (!outline.unclosed || outline.text.rtrim().ends_with("\n}"))
    return Error::success();
  return cutShort(
      outline.locate(outline.text.rtrim().end()),
      {{outline.locate(outline.unclosed),
        std::string("this '") + *outline.unclosed + "' is never closed"}});
}

} // namespace perf::legacy
