// Tells the checker what only shows before functions are inlined.
#pragma once

namespace llvm {
class Module;
}

namespace crosswarp::compiler {

/// Adds the notices `block_scope`, `barrier_flags` and `cleanup`. No target tells such atomics or
/// barriers from the others, so the headers do not either, and they are known by their names.
void mark_functions(llvm::Module& module);

}  // namespace crosswarp::compiler
