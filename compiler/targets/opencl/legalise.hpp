// Rids a kernel of the values and accesses that OpenCL C has no spelling for.
#pragma once

#include "core/compiler_protocol.hpp"

namespace llvm {
class Function;
}

namespace crosswarp::compiler::opencl {

/// Afterwards arithmetic is scalar, and vectors serve only to move adjacent values in one access.
/// Each access is of a power of two bytes, no division can trap, and read-only data holds no
/// pointers. Refuses what `target` cannot do.
void legalise(llvm::Function& kernel, const protocol::Target& target);

}  // namespace crosswarp::compiler::opencl
