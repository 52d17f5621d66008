// Mends LLVM's way of reading neighbouring bools: as a vector with a lane for each bit.
#pragma once

namespace llvm {
class Function;
}  // namespace llvm

namespace crosswarp::compiler {

/// Loads such a vector as bytes, whose lanes have addresses and so can be taken apart. A later
/// instcombine may undo this.
void load_bits_as_bytes(llvm::Function& function);

}  // namespace crosswarp::compiler
