// PerfPlugin.so: checks the host's MLIR, and only then loads the real plugin.
// A second libLLVM aborts a process as it is loaded, so this file uses none.

#include <cstdint>
#include <cstdio>
#include <dlfcn.h>
#include <filesystem>
#include <string>

/// The layout of MLIR's `DialectPluginLibraryInfo` and `PassPluginLibraryInfo`.
struct PerfPluginInfo {
  uint32_t apiVersion;
  const char *name;
  const char *version;
  void (*callback)();
};

static void refuse(const std::string &why) {
  std::fprintf(stderr, "PerfPlugin.so: error: %s\n", why.c_str());
}

static std::string describeHost() {
  using GetVersion = void (*)(unsigned *, unsigned *, unsigned *);
  const auto getVersion =
      reinterpret_cast<GetVersion>(dlsym(RTLD_DEFAULT, "LLVMGetVersion"));
  unsigned major = 0, minor = 0, patch = 0;
  if (getVersion)
    getVersion(&major, &minor, &patch);
  if (!getVersion || std::to_string(major) == PERF_MLIR_MAJOR)
    return "does not use that library";
  return "has MLIR " + std::to_string(major) + "." + std::to_string(minor);
}

/// Null after an error has been printed.
static void *loadCore() {
  if (!dlopen(PERF_MLIR_LIBRARY, RTLD_LAZY | RTLD_NOLOAD)) {
    refuse("this plugin needs MLIR " PERF_MLIR_MAJOR " (" PERF_MLIR_LIBRARY
           "), but the program " +
           describeHost() +
           ", so no perf pass is available; use mlir-opt-" PERF_MLIR_MAJOR
           " or perf-opt");
    return nullptr;
  }
  Dl_info self{};
  dladdr(reinterpret_cast<void *>(&loadCore), &self);
  std::error_code ignored;
  const std::filesystem::path path =
      std::filesystem::canonical(self.dli_fname ? self.dli_fname : "", ignored)
          .replace_filename(PERF_CORE);
  void *core = dlopen(path.c_str(), RTLD_NOW | RTLD_GLOBAL);
  if (!core)
    refuse(std::string(dlerror()) + "; keep " PERF_CORE
                                    " and libPerfOpt.so beside the plugin");
  return core;
}

/// What `entry` of the real plugin gives, or a plugin that registers nothing.
/// Its result has our struct's layout under MLIR's name, which UBSan would
/// flag.
[[clang::no_sanitize("function")]]
static PerfPluginInfo forward(const char *entry) {
  static void *const core = loadCore();
  if (void *function = core ? dlsym(core, entry) : nullptr)
    return reinterpret_cast<PerfPluginInfo (*)()>(function)();
  return {1, "Perf", PERF_VERSION, [] {}};
}

extern "C" PerfPluginInfo mlirGetDialectPluginInfo() {
  return forward("mlirGetDialectPluginInfo");
}

extern "C" PerfPluginInfo mlirGetPassPluginInfo() {
  return forward("mlirGetPassPluginInfo");
}
