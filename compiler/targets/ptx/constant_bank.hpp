// Reads __constant__ variables from the constant bank where that is faster than global memory.
#pragma once

namespace llvm {
class Argument;
}  // namespace llvm

namespace crosswarp::compiler {

/// Redirects the invariant loads at fixed places of the variables' buffer to one array, named
/// ENTRY_constants_at_OFFSET, which the backend fills from that offset. Such a value is an operand
/// and needs no load. One at a computed index is read faster from global memory.
void use_constant_bank(llvm::Argument& variables);

}  // namespace crosswarp::compiler
