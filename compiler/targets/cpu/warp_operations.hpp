// Shuffles and votes, which are plain vector operations when a warp is a vector.
#pragma once

#include "compiler/targets/cpu/warp_builder.hpp"

namespace crosswarp::compiler::cpu {

/// The result of a shuffle, a ballot or the active mask.
Lanes emit_warp_operation(WarpBuilder& builder, Primitive primitive, llvm::ArrayRef<Lanes> operands,
                          llvm::Value* mask);

}  // namespace crosswarp::compiler::cpu
