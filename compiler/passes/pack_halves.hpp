// Keeps a pair of 16-bit numbers in one word from one trip of a loop to the next.
#pragma once

namespace llvm {
class Function;
}  // namespace llvm

namespace crosswarp::compiler {

/// Where two phis of 16 bits are joined to a word, as a half2's are for each instruction, puts a
/// phi of that word in their place. Simplifying then removes the joining and the splitting.
void pack_halves(llvm::Function& kernel);

}  // namespace crosswarp::compiler
