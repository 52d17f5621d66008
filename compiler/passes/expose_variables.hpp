// Keeps a kernel's variables where a debugger can find them.
#pragma once

namespace llvm {
class AllocaInst;
class Module;
}  // namespace llvm

namespace crosswarp::compiler {

/// Gives each variable of the user's functions a place on the stack that optimisation leaves alone,
/// and adds threadIdx, its like and the globals in use as variables. Must precede inlining.
void expose_variables(llvm::Module& module);

/// Whether this is such a place.
bool is_exposed(llvm::AllocaInst& place);

}  // namespace crosswarp::compiler
