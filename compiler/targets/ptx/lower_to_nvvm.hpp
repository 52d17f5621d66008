// Expresses what is special in a portable kernel in NVIDIA's instructions.
#pragma once

namespace llvm {
class Function;
}  // namespace llvm

namespace crosswarp::compiler {

/// Replaces primitives, fences, ordered and wrapping atomics, and the fast forms of math functions.
/// With `fast_math`, division and square root of floats become approximate too.
void lower_to_nvvm(llvm::Function& kernel, bool fast_math);

}  // namespace crosswarp::compiler
