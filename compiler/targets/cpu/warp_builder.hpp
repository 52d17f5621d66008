// Builds IR on the values and masks of a whole warp.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/IR/IRBuilder.h>

#include "compiler/targets/cpu/lane_shape.hpp"

namespace crosswarp::compiler::cpu {

using Values = llvm::SmallVector<llvm::Value*, 4>;

/// One value of the kernel, for all lanes. A varying one has only `vector`, a guarded one has all
/// three members, and any other only `heads`.
struct Lanes {
  LaneShape shape;
  Values heads;  ///< The value in the first lane of each run.
  llvm::Value* vector = nullptr;
  llvm::Value* intact = nullptr;  ///< Whether `heads` and `shape` can be trusted.

  static Lanes uniform(llvm::Value* scalar) { return {.heads = {scalar}}; }
  static Lanes varying(llvm::Value* vector) {
    return {.shape = LaneShape::varying(), .vector = vector};
  }

  /// The members in a row, for storing them; `from_parts` is the way back.
  Values parts() const;
  static Lanes from_parts(const LaneShape& shape, llvm::ArrayRef<llvm::Value*> parts);
  static llvm::SmallVector<llvm::Type*> part_types(const LaneShape& shape, llvm::Type* scalar);
};

/// `<32 x T>`; for a struct, a struct of those.
llvm::Type* warp_type(llvm::Type* scalar);

/// A mask is a `<32 x i1>`. Code runs only under a mask with at least one live lane, which is what
/// makes it safe to load and compute uniform values as plain scalars.
class WarpBuilder : public llvm::IRBuilder<> {
 public:
  /// `vector_bits` is the width of the machine's vectors.
  WarpBuilder(llvm::BasicBlock* block, unsigned vector_bits)
      : IRBuilder(block), vector_bits_(vector_bits) {}

  /// Set for a kernel so long that the fastest form of each access would take minutes to compile.
  bool is_terse = false;
  /// Whether the kernel has so few gathers that each can afford a form for lanes that are close.
  bool tries_windows = true;

  unsigned vector_bits() const { return vector_bits_; }
  llvm::Value* parameter(unsigned index) { return GetInsertBlock()->getParent()->getArg(index); }

  /// For a guarded value, this is right only while it is intact.
  llvm::Value* lane_of(const Lanes& value, unsigned lane);
  llvm::Value* vector_of(const Lanes& value);
  /// The same value, held in a shape that is no narrower than its own.
  Lanes reshape(const Lanes& value, const LaneShape& shape);
  /// `base` plus a constant, or plus a constant vector; in bytes for a pointer.
  llvm::Value* advance(llvm::Value* base, llvm::ArrayRef<std::int64_t> distances);

  llvm::Constant* full_mask() { return llvm::Constant::getAllOnesValue(warp_type(getInt1Ty())); }
  llvm::Constant* empty_mask() { return llvm::Constant::getNullValue(warp_type(getInt1Ty())); }
  bool is_full(const llvm::Value* mask) { return mask == full_mask(); }
  llvm::Value* restrict_mask(llvm::Value* mask, llvm::Value* condition);
  llvm::Value* bits_of(llvm::Value* mask) { return CreateBitCast(mask, getInt32Ty()); }
  llvm::Value* any(llvm::Value* mask) { return CreateIsNotNull(bits_of(mask)); }
  llvm::Value* all(llvm::Value* mask) { return CreateICmpEQ(bits_of(mask), getInt32(~0U)); }

  llvm::BasicBlock* make_block(const llvm::Twine& name);
  /// A stack cell in the entry block.
  llvm::AllocaInst* make_cell(llvm::Type* type);
  /// Builds an `if`. Both sides give equally many values, which are merged.
  Values branch(llvm::Value* condition, llvm::function_ref<Values()> then,
                llvm::function_ref<Values()> otherwise, bool is_likely = false);
  void when(llvm::Value* condition, llvm::function_ref<void()> then);
  /// Goes back to `top` while `repeats` holds, in a loop that LLVM will not unroll.
  void end_rolled_loop(llvm::Value* repeats, llvm::BasicBlock* top);

 private:
  unsigned vector_bits_;
};

}  // namespace crosswarp::compiler::cpu
