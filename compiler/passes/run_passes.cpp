// The only file that includes PassBuilder.h, which is slow to compile.
#include "compiler/passes/run_passes.hpp"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Passes/PassBuilder.h>

#include "compiler/failure.hpp"

namespace crosswarp::compiler {

void run_passes(llvm::Module& module, llvm::StringRef pipeline, llvm::TargetMachine* machine) {
  llvm::PipelineTuningOptions tuning;
  tuning.LoopInterleaving = false;
  tuning.LoopVectorization = false;
  tuning.SLPVectorization = false;
  llvm::PassBuilder builder(machine, tuning);

  llvm::TargetLibraryInfoImpl library{llvm::Triple(module.getTargetTriple())};
  library.disableAllFunctions();

  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager components;
  llvm::ModuleAnalysisManager modules;
  functions.registerPass([&] { return llvm::TargetLibraryAnalysis(library); });
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(components);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, components, modules);

  llvm::ModulePassManager passes;
  if (llvm::Error error = builder.parsePassPipeline(passes, pipeline)) {
    internal_error(llvm::toString(std::move(error)));
  }
  passes.run(module, modules);
}

void verify(const llvm::Module& module, llvm::StringRef stage) {
  std::string faults;
  llvm::raw_string_ostream stream(faults);
  // Source lines serve only messages, so a misplaced one is no reason to give up.
  bool lines_are_broken = false;
  if (llvm::verifyModule(module, &stream, &lines_are_broken)) {
    throw CompileFailure({protocol::FailureKind::internal,
                          "internal compiler error: malformed IR after " + stage.str(), faults});
  }
}

}  // namespace crosswarp::compiler
