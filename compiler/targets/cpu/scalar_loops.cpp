// Loops that run as scalar code, one lane after another.
#include "compiler/targets/cpu/scalar_loops.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/targets/cpu/lane_loop.hpp"
#include "compiler/targets/cpu/linear_address.hpp"
#include "compiler/targets/cpu/private_arrays.hpp"

namespace crosswarp::compiler::cpu {
namespace {

using llvm::BasicBlock;
using llvm::Instruction;
using llvm::Value;

/// The arithmetic whose speed as a vector makes up for one gather or integer division.
constexpr unsigned arithmetic_per_slow_step = 6;
/// A scalar division of floats takes as long as this much other arithmetic.
constexpr unsigned arithmetic_per_division = 10;
/// More lanes than this gain by the vector, if only since their cache misses overlap.
constexpr unsigned most_stragglers = 8;
constexpr std::int64_t longest_list_step = 64;
constexpr std::int64_t widest_element = 8;

llvm::StringRef name_of(LoopForm form) {
  return form == LoopForm::as_warp ? "crosswarp.as_warp" : "crosswarp.lane_by_lane";
}

const Value* address_accessed(const Instruction& instruction) {
  if (llvm::isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(instruction))
    return instruction.getOperand(0);
  return llvm::getLoadStorePointerOperand(&instruction);
}

/// Warp operations and cuts are calls. Atomics on shared memory need no lock as a warp has them.
bool needs_the_warp(const Instruction& instruction) {
  if (llvm::isa<llvm::CallInst>(instruction)) return !llvm::isa<llvm::IntrinsicInst>(instruction);
  const Value* address = address_accessed(instruction);
  return address && instruction.isAtomic() &&
         address->getType()->getPointerAddressSpace() == shared_space;
}

/// Whether a warp's lanes are side by side, where one lane alone takes a new cache line each round.
bool is_in_column(const Value& address, const llvm::Loop& loop, const ShapeAnalysis& shapes) {
  const LaneShape shape = shapes.shape_of(address);
  if (shape.is_varying() || shape.distance(1) <= 0 || shape.distance(1) > widest_element)
    return false;
  const auto step = LinearAddress(address, loop.getHeader()->getDataLayout()).step_in(loop);
  return step && (*step < -longest_list_step || *step > longest_list_step);
}

llvm::SmallVector<BasicBlock*> exits_of(const llvm::Loop& loop) {
  llvm::SmallVector<BasicBlock*> exits;
  loop.getUniqueExitBlocks(exits);
  return exits;
}

/// What the loop and the phis of its exits use from outside it.
llvm::SetVector<Value*> inputs_of(const llvm::Loop& loop) {
  llvm::SetVector<Value*> inputs;
  const auto note = [&](Instruction& user) {
    for (Value* operand : user.operand_values()) {
      if (llvm::isa<Instruction, llvm::Argument>(operand) && loop.isLoopInvariant(operand))
        inputs.insert(operand);
    }
  };
  for (BasicBlock* block : loop.blocks()) llvm::for_each(*block, note);
  for (BasicBlock* exit : exits_of(loop)) llvm::for_each(exit->phis(), note);
  return inputs;
}

bool can_hand_over(const llvm::Loop& loop, const ShapeAnalysis& shapes) {
  const auto is_struct = [](const Value& value) { return value.getType()->isStructTy(); };
  const auto takes_vectors = [&](const BasicBlock* exit) {
    return llvm::all_of(exit->phis(), [&](const llvm::PHINode& phi) {
      return !is_struct(phi) && shapes.shape_of(phi).is_varying();
    });
  };
  const llvm::SetVector<Value*> inputs = inputs_of(loop);
  return llvm::none_of(llvm::make_pointee_range(inputs), is_struct) &&
         llvm::none_of(loop.getHeader()->phis(), is_struct) &&
         llvm::all_of(exits_of(loop), takes_vectors) &&
         (shapes.control().is_divergent(loop) || loop.getUniqueExitBlock());
}

/// Ends the copy of a loop. Gives the number of the exit taken, and then the phis of all exits.
Values merge_exits(WarpBuilder& builder, llvm::ArrayRef<BasicBlock*> exits) {
  builder.SetInsertPoint(builder.make_block("scalar_end"));
  const auto merge = [&](llvm::Type* type, auto value_from) {
    llvm::PHINode* phi = builder.CreatePHI(type, exits.size());
    for (const auto [number, exit] : llvm::enumerate(exits))
      phi->addIncoming(value_from(number), exit);
    return phi;
  };
  Values results{
      merge(builder.getInt32Ty(), [&](unsigned number) { return builder.getInt32(number); })};
  for (BasicBlock* exit : exits) {
    for (llvm::PHINode& phi : exit->phis()) {
      results.push_back(merge(phi.getType(), [&](unsigned number) -> Value* {
        if (exits[number] == exit) return &phi;
        return llvm::Constant::getNullValue(phi.getType());
      }));
    }
    llvm::BranchInst::Create(builder.GetInsertBlock(), exit);
  }
  return results;
}

}  // namespace

void prefer(BasicBlock& latch, LoopForm form) {
  llvm::LLVMContext& context = latch.getContext();
  Instruction& repeat = *latch.getTerminator();
  repeat.setMetadata(
      llvm::LLVMContext::MD_loop,
      llvm::makePostTransformationMetadata(
          context, repeat.getMetadata(llvm::LLVMContext::MD_loop), {"crosswarp."},
          {llvm::MDNode::get(context, llvm::MDString::get(context, name_of(form)))}));
}

bool prefers(const llvm::Loop& loop, LoopForm form) {
  return llvm::getBooleanLoopAttribute(&loop, name_of(form));
}

unsigned most_scalar_lanes(const llvm::Loop& loop, const ShapeAnalysis& shapes) {
  const bool is_divergent = shapes.control().is_divergent(loop);
  unsigned slow_steps = 0;
  unsigned arithmetic = 0;
  bool walks_list = false;
  bool scatters = false;
  bool keeps_stack = false;
  bool walks_column = false;
  for (const BasicBlock* block : loop.blocks()) {
    for (const Instruction& instruction : *block) {
      if (needs_the_warp(instruction)) return 0;
      const Value* address = address_accessed(instruction);
      walks_column |= address && is_in_column(*address, loop, shapes);
      if (address && shapes.shape_of(*address).is_varying()) {
        ++slow_steps;
        keeps_stack |= instruction.hasMetadata(private_store_mark);
        const auto step = LinearAddress(*address, block->getDataLayout()).step_in(loop);
        const bool walks =
            step && *step != 0 && *step >= -longest_list_step && *step <= longest_list_step;
        walks_list |= walks;
        scatters |= llvm::isa<llvm::StoreInst>(instruction) &&
                    (walks || address->getType()->getPointerAddressSpace() == shared_space);
      } else if (instruction.isIntDivRem() && !shapes.shape_of(instruction).is_uniform() &&
                 !llvm::isa<llvm::Constant>(instruction.getOperand(1))) {
        ++slow_steps;
      } else if (!instruction.isTerminator() &&
                 !llvm::isa<llvm::PHINode, llvm::GetElementPtrInst, llvm::CastInst>(instruction)) {
        arithmetic += instruction.getOpcode() == Instruction::FDiv ? arithmetic_per_division : 1;
      }
    }
  }
  const unsigned even = slow_steps * arithmetic_per_slow_step;
  if (prefers(loop, LoopForm::lane_by_lane) && can_hand_over(loop, shapes)) return warp_size;
  if (slow_steps == 0 || arithmetic > 3 * even || !can_hand_over(loop, shapes)) return 0;
  // While all lanes stay, rows that are only read are faster as vectors, and so are columns.
  const bool suits_scalars =
      is_divergent ? walks_list || keeps_stack : walks_list && scatters && !walks_column;
  if (suits_scalars && arithmetic <= even && !prefers(loop, LoopForm::as_warp)) return warp_size;
  return is_divergent ? most_stragglers : 0;
}

std::vector<LoopExit> emit_scalar_loop(WarpBuilder& builder, const BlockEmitter& emitter,
                                       const llvm::Loop& loop, llvm::ArrayRef<Lanes> initial,
                                       Value* mask) {
  const llvm::SmallVector<BasicBlock*> exits = exits_of(loop);
  const llvm::SetVector<Value*> inputs = inputs_of(loop);
  llvm::SmallVector<Lanes, 4> operands(initial);
  for (Value* input : inputs) operands.push_back(emitter.lanes_of(*input));

  const auto copy_loop = [&](llvm::ArrayRef<Value*> scalars) {
    llvm::ValueToValueMapTy copies;
    for (const auto [input, scalar] : llvm::zip_equal(inputs, scalars.drop_front(initial.size())))
      copies[input] = scalar;
    BasicBlock* entrance = builder.GetInsertBlock();
    copies[loop.getLoopPreheader()] = entrance;
    llvm::SmallVector<BasicBlock*> blocks;
    for (BasicBlock* block : loop.blocks()) {
      copies[block] =
          blocks.emplace_back(llvm::CloneBasicBlock(block, copies, "", entrance->getParent()));
    }
    builder.CreateBr(blocks.front());
    for (BasicBlock* exit : exits) {
      copies[exit] = blocks.emplace_back(builder.make_block("scalar_exit"));
      builder.SetInsertPoint(blocks.back());
      for (const llvm::PHINode& phi : exit->phis()) builder.Insert(phi.clone());
    }
    llvm::remapInstructionsInBlocks(blocks, copies);
    for (const auto [phi, first] : llvm::zip(blocks.front()->phis(), scalars))
      phi.setIncomingValueForBlock(entrance, first);
    return merge_exits(builder, llvm::ArrayRef(blocks).take_back(exits.size()));
  };
  const Values vectors = for_each_lane(builder, operands, mask, copy_loop);

  std::vector<LoopExit> taken;
  Value* const* next = vectors.begin() + 1;
  for (const auto [number, exit] : llvm::enumerate(exits)) {
    Value* lanes =
        exits.size() == 1
            ? mask
            : builder.restrict_mask(
                  mask, builder.CreateICmpEQ(
                            vectors[0], llvm::ConstantInt::get(vectors[0]->getType(), number)));
    taken.push_back({exit, lanes, Values(next, next + llvm::range_size(exit->phis()))});
    next += taken.back().results.size();
  }
  return taken;
}

}  // namespace crosswarp::compiler::cpu
