// Chooses the axis of a block along which the lanes of a vector lie.
#include "compiler/targets/cpu/choose_lane_axis.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

#include <cmath>

#include "compiler/passes/primitives.hpp"
#include "compiler/targets/cpu/linear_address.hpp"

namespace crosswarp::compiler::cpu {
namespace {

using llvm::Instruction;
using llvm::Value;

constexpr std::uint32_t shortest_axis = 8;
constexpr double longest_near_stride = 16;
constexpr double assumed_rounds = 8;

/// Estimates how far values are apart in neighbouring threads. What is unknown is infinite.
class Strides {
 public:
  Strides(const llvm::DataLayout& layout, unsigned axis) : layout_(layout), axis_(axis) {}

  double of(const Value& value) {
    const auto* instruction = llvm::dyn_cast<Instruction>(&value);
    if (!instruction) return 0;
    if (const auto [entry, fresh] = known_.try_emplace(&value, 0); !fresh) return entry->second;
    const double stride = estimate(*instruction);
    return known_[&value] = stride;
  }

 private:
  double estimate(const Instruction& instruction) {
    if (primitive_of(instruction) == Primitive::thread_index) return axis_of(instruction) == axis_;
    if (llvm::isa<llvm::GetElementPtrInst>(instruction)) {
      double sum = 0;
      for (const auto& [term, factor] : LinearAddress(instruction, layout_).terms)
        sum += factor == 0 ? 0 : std::abs(static_cast<double>(factor)) * of(*term);
      return sum;
    }
    double longest = 0;
    for (const Value* operand : instruction.operand_values())
      longest = std::max(longest, of(*operand));
    const bool scatters = instruction.getOpcode() == Instruction::Mul ||
                          instruction.getOpcode() == Instruction::Shl ||
                          instruction.mayReadFromMemory();
    return scatters && longest != 0 ? HUGE_VAL : longest;
  }

  const llvm::DataLayout& layout_;
  unsigned axis_;
  llvm::DenseMap<const Value*, double> known_;
};

/// How many gathers and scatters a thread would take part in.
double cost_along(llvm::Function& kernel, const llvm::LoopInfo& loops, unsigned axis) {
  Strides strides(kernel.getDataLayout(), axis);
  double cost = 0;
  for (const Instruction& instruction : llvm::instructions(kernel)) {
    const Value* address = llvm::getLoadStorePointerOperand(&instruction);
    if (address && strides.of(*address) > longest_near_stride)
      cost += std::pow(assumed_rounds, loops.getLoopDepth(instruction.getParent()));
  }
  return cost;
}

/// The order of atomics shows in what they return, and so in the order of `printf`.
bool sees_warps(const Instruction& instruction) {
  return is_warp_operation(instruction) || primitive_of(instruction) == Primitive::lane_index ||
         instruction.isAtomic() || instruction.isVolatile();
}

}  // namespace

std::array<std::uint32_t, 3> choose_lane_axis(llvm::Function& kernel,
                                              std::array<std::uint32_t, 3> block) {
  if (block[1] < shortest_axis || llvm::any_of(llvm::instructions(kernel), sees_warps))
    return block;
  const llvm::LoopInfo loops{llvm::DominatorTree(kernel)};
  if (2 * cost_along(kernel, loops, 1) >= cost_along(kernel, loops, 0)) return block;

  for (Instruction& call : llvm::instructions(kernel)) {
    const std::optional<Primitive> primitive = primitive_of(call);
    if ((primitive == Primitive::thread_index || primitive == Primitive::block_size) &&
        axis_of(call) < 2)
      call.setOperand(0, llvm::ConstantInt::get(call.getOperand(0)->getType(), 1 - axis_of(call)));
  }
  return {block[1], block[0], block[2]};
}

}  // namespace crosswarp::compiler::cpu
