// Makes x86 as forgiving as a GPU where C++ leaves a result undefined.
#pragma once

namespace llvm {
class Function;
}

namespace crosswarp::compiler::cpu {

/// Afterwards no integer division traps, whatever its operands, and conversions from floating point
/// saturate, with zero for NaN. Lanes that are masked off can then compute anything safely.
void define_arithmetic(llvm::Function& function);

}  // namespace crosswarp::compiler::cpu
