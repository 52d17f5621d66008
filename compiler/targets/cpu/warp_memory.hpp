// Loads and stores of a whole warp.
#pragma once

#include "compiler/targets/cpu/warp_access.hpp"

namespace crosswarp::compiler::cpu {

/// The most bytes from lane to lane at which a wide access and shuffles still beat a gather.
inline std::int64_t longest_step(std::int64_t element_bytes, std::size_t fields) {
  return static_cast<std::int64_t>(std::max<std::size_t>(4, fields)) * element_bytes;
}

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

/// Repeats a prefetch for each cache line of an address's runs.
void prefetch_runs(WarpBuilder& builder, const llvm::CallInst& prefetch, const Lanes& address);

}  // namespace crosswarp::compiler::cpu
