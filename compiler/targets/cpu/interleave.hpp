// Puts the fields of each lane next to each other, as memory has them.
#pragma once

#include "compiler/targets/cpu/warp_builder.hpp"

namespace crosswarp::compiler::cpu {

/// The elements of equally long vectors in a row, padded with poison to a power of two of them.
llvm::Value* concatenate(WarpBuilder& builder, llvm::ArrayRef<llvm::Value*> vectors);

/// Element `lane * fields.size() + field` of the result is `fields[field][lane]`. Fields that were
/// loaded together and all treated alike, as in `float4` arithmetic, are never taken apart.
llvm::Value* interleave(WarpBuilder& builder, llvm::ArrayRef<llvm::Value*> fields);

}  // namespace crosswarp::compiler::cpu
