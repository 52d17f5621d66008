// Runs LLVM's own passes by name.
#pragma once

#include <llvm/ADT/StringRef.h>

namespace llvm {
class Module;
class TargetMachine;
}  // namespace llvm

namespace crosswarp::compiler {

/// Runs a pipeline in the syntax of `opt -passes`, such as "function(sroa,early-cse),globaldce".
/// Costs are those of `machine`, if one is given. The `default<...>` pipelines do not vectorise,
/// and no pass assumes a C library.
void run_passes(llvm::Module& module, llvm::StringRef pipeline,
                llvm::TargetMachine* machine = nullptr);

/// Throws an internal failure that names `stage` if the module is malformed.
void verify(const llvm::Module& module, llvm::StringRef stage);

}  // namespace crosswarp::compiler
