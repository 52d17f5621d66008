// Loads and stores of a whole warp.
#pragma once

#include "compiler/targets/cpu/warp_access.hpp"

namespace crosswarp::compiler::cpu {

/// Gives a vector for each field. Addresses that lie close together become vector loads and
/// shuffles; only the rest are gathered.
Values load_vectors(WarpBuilder& builder, const WarpAccess& access);
void store_vectors(WarpBuilder& builder, const WarpAccess& access,
                   llvm::ArrayRef<llvm::Value*> vectors);

/// For an address that is the same throughout each run of `shape`.
Lanes load_by_runs(WarpBuilder& builder, const llvm::LoadInst& load, const Lanes& address,
                   const LaneShape& shape, llvm::Value* mask);

/// For a uniform address, where the last live lane wins.
void store_uniform(WarpBuilder& builder, const llvm::StoreInst& store, const Lanes& address,
                   const Lanes& value, llvm::Value* mask);

}  // namespace crosswarp::compiler::cpu
