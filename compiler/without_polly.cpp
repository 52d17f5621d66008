// Distributions link Polly into Clang and lld as a plugin. No kernel goes through it, and answering
// for it here keeps it, isl and their start-up work out of crosswarp-cc.
#include <llvm/Passes/PassPlugin.h>

// NOLINTNEXTLINE(readability-identifier-naming, misc-use-internal-linkage): LLVM calls this name.
llvm::PassPluginLibraryInfo getPollyPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "Polly", "", [](llvm::PassBuilder&) {}};
}
