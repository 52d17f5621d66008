// The predicated form: every thread passes every meeting, and skips the code that is not its own.
#pragma once

namespace llvm {
class Function;
}

namespace crosswarp::compiler::opencl {

struct Stages;

/// Rewrites `kernel` to run through `stages` in order, so that no meeting is under divergent
/// control. A thread that would not have come to a meeting neither votes nor is counted in it.
void predicate(llvm::Function& kernel, const Stages& stages);

}  // namespace crosswarp::compiler::opencl
