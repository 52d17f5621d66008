// Chooses which of a block's threads share a vector, and the order in which the warps run.
#include "compiler/targets/cpu/arrange_threads.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

#include <bit>
#include <cmath>

#include "compiler/passes/primitives.hpp"
#include "compiler/targets/cpu/linear_address.hpp"

namespace crosswarp::compiler::cpu {
namespace {

using llvm::Instruction;
using llvm::Value;
using Shape = std::array<std::uint32_t, 3>;

constexpr std::uint32_t shortest_axis = 8;
constexpr double longest_near_stride = 16;
constexpr std::uint32_t most_threads = 1024;
/// What a warp's access costs beside an operation on vectors.
constexpr double masked_access_cost = 6;
constexpr double gather_cost = 40;
/// A row that is written in pieces must first be fetched, and cannot be fetched ahead.
constexpr double gathers_per_scatter = 3;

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

/// What a thread does, by how it would fare with lanes along one axis.
struct Work {
  double scattered = 0;  ///< In gathers.
  double consecutive = 0;
  double arithmetic = 0;
};

Work work_along(llvm::Function& kernel, const llvm::LoopInfo& loops, unsigned axis) {
  Strides strides(kernel.getDataLayout(), axis);
  Work work;
  for (const Instruction& instruction : llvm::instructions(kernel)) {
    const Value* address = llvm::getLoadStorePointerOperand(&instruction);
    const double stride = address ? strides.of(*address) : 0;
    const double rounds = std::pow(assumed_rounds, loops.getLoopDepth(instruction.getParent()));
    if (stride > longest_near_stride) {
      work.scattered +=
          llvm::isa<llvm::StoreInst>(instruction) ? gathers_per_scatter * rounds : rounds;
    } else {
      (stride != 0 ? work.consecutive : work.arithmetic) += rounds;
    }
  }
  return work;
}

/// The order of atomics shows in what they return, and so in the order of `printf`.
bool sees_warps(const Instruction& instruction) {
  return is_warp_operation(instruction) || primitive_of(instruction) == Primitive::lane_index ||
         instruction.isAtomic() || instruction.isVolatile();
}

void exchange_axes(llvm::Function& kernel) {
  for (Instruction& call : llvm::instructions(kernel)) {
    const std::optional<Primitive> primitive = primitive_of(call);
    if ((primitive == Primitive::thread_index || primitive == Primitive::block_size) &&
        axis_of(call) < 2)
      call.setOperand(0, llvm::ConstantInt::get(call.getOperand(0)->getType(), 1 - axis_of(call)));
  }
}

/// The width at which rows and warps nest, if the gathers that it spares pay for its idle lanes.
std::uint32_t choose_width(const Shape& block, const Work& work) {
  const std::uint32_t rows = block[1] * block[2];
  const std::uint32_t padded = block[0] > warp_size
                                   ? llvm::alignTo(block[0], warp_size)
                                   : std::max(std::bit_ceil(block[0]), shortest_axis);
  if (rows == 1 || block[0] == 1 || padded * rows > most_threads) return block[0];
  const auto cost = [&](std::uint32_t width, double access_cost) {
    return llvm::divideCeil(width * rows, warp_size) *
           (work.arithmetic + access_cost * work.consecutive + gather_cost * work.scattered);
  };
  return cost(padded, masked_access_cost) < cost(block[0], gather_cost) ? padded : block[0];
}

/// Makes the threads past `width` return at once, and hides them from the others.
void retire_added_threads(llvm::Function& kernel, std::uint32_t width) {
  llvm::IRBuilder<> builder(kernel.getContext());
  for (Instruction& call : llvm::instructions(kernel)) {
    if (primitive_of(call) == Primitive::block_size && axis_of(call) == 0)
      call.replaceAllUsesWith(builder.getInt32(width));
  }
  llvm::BasicBlock& entry = kernel.getEntryBlock();
  for (Instruction& variable : llvm::make_early_inc_range(llvm::drop_begin(entry))) {
    if (llvm::isa<llvm::AllocaInst>(variable)) variable.moveBefore(&entry.front());
  }
  llvm::BasicBlock* body = entry.splitBasicBlock(entry.getFirstNonPHIOrDbgOrAlloca());
  llvm::BasicBlock* idle = llvm::BasicBlock::Create(kernel.getContext(), "idle", &kernel);
  llvm::ReturnInst::Create(kernel.getContext(), idle);
  entry.getTerminator()->eraseFromParent();
  builder.SetInsertPoint(&entry);
  Value* x = call_primitive(builder, Primitive::thread_index, {builder.getInt32(0)});
  builder.CreateCondBr(builder.CreateICmpULT(x, builder.getInt32(width)), body, idle);
}

}  // namespace

Arrangement arrange_threads(llvm::Function& kernel, Shape block, unsigned vector_bits) {
  if (block[1] * block[2] == 1 || llvm::any_of(llvm::instructions(kernel), sees_warps))
    return {block};
  const llvm::LoopInfo loops{llvm::DominatorTree(kernel)};
  Work work = work_along(kernel, loops, 0);
  // A loop or a gather may find in the cache what the block's other warps have fetched.
  const bool sweeps_rows = work.scattered == 0 && work.consecutive != 0 && loops.empty() &&
                           llvm::none_of(llvm::instructions(kernel), is_barrier);
  if (const Work along_y = work_along(kernel, loops, 1);
      block[1] >= shortest_axis && 2 * along_y.scattered < work.scattered) {
    exchange_axes(kernel);
    std::swap(block[0], block[1]);
    work = along_y;
  }
  // SSE has no masked accesses.
  if (const std::uint32_t width = choose_width(block, work); width != block[0] && vector_bits > 128)
    retire_added_threads(kernel, std::exchange(block[0], width));
  return {block, sweeps_rows};
}

}  // namespace crosswarp::compiler::cpu
