// Turns atomic instructions and fences into what OpenCL C 1.2 has.
#pragma once

#include "core/compiler_protocol.hpp"

namespace llvm {
class Function;
}

namespace crosswarp::compiler::opencl {

/// An operation that neither OpenCL nor the flavour has becomes a loop of compare-and-swap.
void lower_atomics(llvm::Function& kernel, const protocol::Target& target);

}  // namespace crosswarp::compiler::opencl
