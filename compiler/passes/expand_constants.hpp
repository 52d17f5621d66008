// Turns constant expressions into instructions.
#pragma once

namespace llvm {
class Function;
}  // namespace llvm

namespace crosswarp::compiler {

/// Afterwards no operand is a constant expression, or a vector that holds one.
void expand_constants(llvm::Function& function);

}  // namespace crosswarp::compiler
