// Gives every pointer one of OpenCL's address spaces, or a tag that tells it at run time.
#pragma once

namespace llvm {
class Function;
}

namespace crosswarp::compiler::opencl {

/// Afterwards a pointer's type says where it points, as c_types.hpp has it, and no access goes
/// through a tagged pointer. Memory and integers hold pointers in the tagged form, in which a
/// global pointer is its plain address. No operand is a constant expression.
void place_pointers(llvm::Function& kernel);

}  // namespace crosswarp::compiler::opencl
