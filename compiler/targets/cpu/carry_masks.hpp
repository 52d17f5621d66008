// Chooses how masks travel between basic blocks on a machine without mask registers.
#pragma once

namespace llvm {
class Function;
}

namespace crosswarp::compiler::cpu {

/// Holds each vector of booleans that outlives its block as a vector of bytes. Left to itself, LLVM
/// gives each of 32 lanes a register of its own if the machine's vectors have only 128 bits.
void carry_masks_as_bytes(llvm::Function& function);

}  // namespace crosswarp::compiler::cpu
