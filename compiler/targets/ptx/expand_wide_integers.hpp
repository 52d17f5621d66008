// What a 128-bit integer needs a run-time library for, which a GPU lacks.
#pragma once

namespace llvm {
class Function;
}  // namespace llvm

namespace crosswarp::compiler {

/// Writes out the divisions of integers wider than 64 bits, and their conversions to and from
/// floating point.
void expand_wide_integers(llvm::Function& kernel);

}  // namespace crosswarp::compiler
