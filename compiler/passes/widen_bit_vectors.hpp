// Rids a kernel of the vectors of single bits that LLVM makes of adjacent bools.
#pragma once

namespace llvm {
class Function;
}  // namespace llvm

namespace crosswarp::compiler {

/// Reads each element of such a vector from a vector of bytes, and leaves the old values unused.
void widen_bit_vectors(llvm::Function& kernel);

}  // namespace crosswarp::compiler
