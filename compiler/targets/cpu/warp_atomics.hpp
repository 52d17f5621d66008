// Atomic operations of a whole warp.
#pragma once

#include "compiler/targets/cpu/warp_builder.hpp"

namespace crosswarp::compiler::cpu {

/// Carries out an atomicrmw or a cmpxchg for each live lane in turn, and gives the results.
llvm::Value* emit_atomic(WarpBuilder& builder, const llvm::Instruction& atomic,
                         llvm::ArrayRef<Lanes> operands, llvm::Value* mask);

}  // namespace crosswarp::compiler::cpu
