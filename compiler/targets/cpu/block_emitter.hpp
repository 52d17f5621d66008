// Widens the straight-line part of a basic block.
#pragma once

#include <llvm/ADT/DenseMap.h>

#include <vector>

#include "compiler/targets/cpu/access_groups.hpp"
#include "compiler/targets/cpu/shape_analysis.hpp"
#include "compiler/targets/cpu/step_function.hpp"
#include "compiler/targets/cpu/warp_builder.hpp"

namespace crosswarp::compiler::cpu {

/// Knows the warp's form of each value. A block may be emitted more than once; its values then mean
/// the latest copy.
class BlockEmitter {
 public:
  /// The builder is in the entry of the warp's function, whose parameters mirror those of `step`.
  BlockEmitter(WarpBuilder& builder, const ShapeAnalysis& shapes, llvm::Function& step,
               llvm::ArrayRef<llvm::Type*> slots);

  /// Everything between the phis and the terminator.
  void emit(llvm::BasicBlock& block, llvm::Value* mask);

  Lanes lanes_of(llvm::Value& value) const;
  void define(llvm::Value& value, Lanes lanes) { values_[&value] = std::move(lanes); }

  /// What the warp's function returns: which lanes have stopped at a cut, and at which.
  llvm::Value* stop() { return builder_.CreateLoad(builder_.getInt64Ty(), stop_); }
  std::uint64_t context_bytes() const { return llvm::alignTo(context_.size, cache_line); }

 private:
  struct Part {
    llvm::Type* type;
    std::uint64_t offset;
    llvm::Align alignment;
  };

  void emit_instruction(llvm::Instruction& instruction, llvm::Value* mask);
  void emit_accesses(const AccessGroup& group, llvm::Value* mask);
  llvm::Value* address_of(const Part& part);
  Lanes restore(unsigned slot);
  void save(unsigned slot, const Lanes& value, llvm::Value* mask);

  WarpBuilder& builder_;
  const ShapeAnalysis& shapes_;
  llvm::DenseMap<llvm::Value*, Lanes> values_;
  Layout context_;
  std::vector<llvm::SmallVector<Part>> slots_;
  llvm::AllocaInst* stop_;
};

}  // namespace crosswarp::compiler::cpu
