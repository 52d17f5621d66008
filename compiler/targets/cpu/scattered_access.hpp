// Loads and stores whose lanes each have an address of their own.
#pragma once

#include "compiler/targets/cpu/warp_access.hpp"

namespace crosswarp::compiler::cpu {

/// A vector of addresses, as what all lanes share and an index for each. Addresses that have no
/// such form are their own indices.
class IndexedAddress {
 public:
  explicit IndexedAddress(llvm::Value* pointers);

  bool has_base() const { return base_ != nullptr; }
  llvm::Value* indices() const { return indices_; }
  bool is_signed() const { return is_signed_; }
  /// The address for one of the indices.
  llvm::Value* at(WarpBuilder& builder, llvm::Value* index) const;

  /// Whether the indices come from arithmetic that often leaves neighbours together, such as
  /// `row * width + column` with both from a division.
  bool may_be_regular() const;
  std::uint64_t index_bytes() const { return index_bytes_; }
  /// These addresses as a guarded shape: runs of eight lanes, whose indices are `step` apart.
  Lanes guess_runs(WarpBuilder& builder, unsigned step) const;

 private:
  llvm::Value* indices_;
  llvm::Value* base_ = nullptr;
  llvm::SmallVector<const llvm::GEPOperator*, 2> steps_;  ///< From the base outwards.
  std::uint64_t index_bytes_ = 0;
  bool is_signed_ = true;
};

/// The fastest forms, with a vector for each field.
Values gather(WarpBuilder& builder, const WarpAccess& access);
void scatter(WarpBuilder& builder, const WarpAccess& access, llvm::ArrayRef<llvm::Value*> vectors);

/// The shortest forms, for code that seldom runs.
Values gather_briefly(WarpBuilder& builder, const WarpAccess& access);
void scatter_briefly(WarpBuilder& builder, const WarpAccess& access,
                     llvm::ArrayRef<llvm::Value*> vectors);

}  // namespace crosswarp::compiler::cpu
