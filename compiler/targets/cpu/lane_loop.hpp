// A loop over the live lanes of a warp, for what the machine cannot do on a vector.
#pragma once

#include "compiler/targets/cpu/warp_builder.hpp"

namespace crosswarp::compiler::cpu {

/// Runs `body` on each live lane's operands, from the lowest lane up. Gives a vector for each value
/// that it returns, with zeros in the other lanes.
Values for_each_lane(WarpBuilder& builder, llvm::ArrayRef<Lanes> operands, llvm::Value* mask,
                     llvm::function_ref<Values(llvm::ArrayRef<llvm::Value*>)> body);

}  // namespace crosswarp::compiler::cpu
