// Turns a kernel into a step function, which runs a thread from one cut to the next.
//
// Every value that crosses a block boundary is first moved to the stack. Blocks can then be copied
// freely, and promoting the stack again rebuilds the phis of whatever shape the copies have.
#include "compiler/passes/cut_at_barriers.hpp"

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include <map>
#include <tuple>

#include "compiler/passes/normalise_loops.hpp"

namespace crosswarp::compiler {
namespace {

using llvm::BasicBlock;
using llvm::Instruction;
using llvm::Value;

constexpr llvm::StringLiteral save_prefix = "__cw_save.";
constexpr llvm::StringLiteral restore_prefix = "__cw_restore.";
/// The most instructions that are repeated to avoid keeping one value.
constexpr unsigned recompute_limit = 12;
/// Past this growth, the pieces share their copies, at the price of more phis and saves.
constexpr unsigned growth_limit = 3;

Value* call_slot(llvm::IRBuilderBase& builder, unsigned slot, llvm::Type* type, Value* saved) {
  std::string name((saved ? save_prefix : restore_prefix).str());
  llvm::raw_string_ostream(name) << *type;
  llvm::Module& module = *builder.GetInsertBlock()->getModule();
  llvm::Type* number = builder.getInt32Ty();
  if (saved) {
    return builder.CreateCall(module.getOrInsertFunction(name, builder.getVoidTy(), number, type),
                              {builder.getInt32(slot), saved});
  }
  return builder.CreateCall(module.getOrInsertFunction(name, type, number), builder.getInt32(slot));
}

/// Collects the instructions that compute `value` from constants and arguments, operands first.
bool find_recipe(Value* value, llvm::SetVector<Instruction*>& recipe, unsigned depth = 0) {
  auto* instruction = llvm::dyn_cast<Instruction>(value);
  if (!instruction || llvm::isa<llvm::AllocaInst>(value) || recipe.contains(instruction))
    return true;
  const bool pure =
      instruction->hasMetadata(llvm::LLVMContext::MD_invariant_load) ||
      (!instruction->mayReadFromMemory() && !llvm::isa<llvm::FreezeInst>(value) &&
       !value->getType()->isFloatingPointTy() && llvm::isSafeToSpeculativelyExecute(instruction));
  if (!pure || depth > recompute_limit) return false;
  for (Value* operand : instruction->operand_values()) {
    if (!find_recipe(operand, recipe, depth + 1)) return false;
  }
  recipe.insert(instruction);
  return recipe.size() <= recompute_limit;
}

struct Cut {
  BasicBlock* before;
  BasicBlock* after;
};

/// A value that is used outside its block.
struct Carried {
  llvm::BitVector live_at;  ///< By cut.
  bool recomputed = false;
  unsigned slot = 0;
  llvm::AllocaInst* home = nullptr;
};

class Cutter {
 public:
  Cutter(llvm::Function& kernel, llvm::ArrayRef<Instruction*> cuts) : kernel_(kernel) {
    // The entry keeps only the allocas, and later chooses the piece.
    BasicBlock& entry = kernel.getEntryBlock();
    start_ = entry.splitBasicBlock(entry.begin(), "start");
    for (Instruction& instruction : llvm::make_early_inc_range(*start_)) {
      if (llvm::isa<llvm::AllocaInst>(instruction)) instruction.moveBefore(entry.getTerminator());
    }
    for (Instruction* cut : cuts) {
      BasicBlock* before = cut->getParent()->splitBasicBlock(cut, "cut");
      cut_of_[before] = cuts_.size();
      cuts_.push_back({before, before->splitBasicBlock(cut->getNextNode(), "resume")});
      cut->eraseFromParent();
    }
    loops_.analyze(llvm::DominatorTree(kernel));
  }

  std::vector<llvm::Type*> run() {
    find_carried_values();
    assign_slots();
    std::vector<BasicBlock*> pieces{start_};
    for (unsigned cut = 0; cut < cuts_.size(); ++cut) pieces.push_back(make_prologue(cut));
    const std::vector<llvm::AllocaInst*> homes = move_values_to_stack(pieces);

    plan_copies();
    if (copied_instructions() > growth_limit * kernel_.getInstructionCount()) {
      shares_copies_ = true;
      plan_copies();
    }
    copy_blocks();
    connect(pieces);

    llvm::removeUnreachableBlocks(kernel_);
    llvm::DominatorTree dominators(kernel_);
    llvm::PromoteMemToReg(homes, dominators);
    drop_idle_saves();
    if (!shares_copies_) sink_restores(dominators);
    return slots_;
  }

 private:
  /// A copy of a block: for which piece, and inside which loop's unfinished round. A piece finishes
  /// that round in copies of its own, so that it enters every loop through the header.
  using Place = std::tuple<unsigned, BasicBlock*, const llvm::Loop*>;

  void find_carried_values() {
    for (Instruction& value : llvm::instructions(kernel_)) {
      if (llvm::isa<llvm::AllocaInst>(value)) continue;
      llvm::SetVector<BasicBlock*> live_in;
      bool carried = false;
      for (const llvm::Use& use : value.uses()) {
        auto* user = llvm::cast<Instruction>(use.getUser());
        auto* phi = llvm::dyn_cast<llvm::PHINode>(user);
        BasicBlock* block = phi ? phi->getIncomingBlock(use) : user->getParent();
        carried |= phi || block != value.getParent();
        if (block != value.getParent()) live_in.insert(block);
      }
      if (!carried) continue;
      Carried& entry = carried_[&value];
      entry.live_at.resize(cuts_.size());
      for (std::size_t index = 0; index < live_in.size(); ++index) {
        for (BasicBlock* from : llvm::predecessors(live_in[index])) {
          if (const auto cut = cut_of_.find(from); cut != cut_of_.end())
            entry.live_at.set(cut->second);
          if (from != value.getParent()) live_in.insert(from);
        }
      }
      llvm::SetVector<Instruction*> recipe;
      entry.recomputed = entry.live_at.any() && find_recipe(&value, recipe);
    }
  }

  /// A phi shares the slot of one of its values where it can, which saves a copy in each round.
  void assign_slots() {
    slots_.push_back(llvm::Type::getInt32Ty(kernel_.getContext()));
    std::vector<llvm::BitVector> taken(1);
    for (auto& [value, entry] : carried_) {
      if (entry.recomputed || entry.live_at.none()) continue;
      llvm::SmallVector<Value*> relatives;
      if (llvm::isa<llvm::PHINode>(value)) llvm::append_range(relatives, value->operand_values());
      for (llvm::User* user : value->users()) {
        if (llvm::isa<llvm::PHINode>(user)) relatives.push_back(user);
      }
      for (Value* relative : relatives) {
        const auto other = carried_.find(llvm::dyn_cast<Instruction>(relative));
        const unsigned slot = other == carried_.end() ? 0 : other->second.slot;
        if (slot != 0 && !taken[slot].anyCommon(entry.live_at)) entry.slot = slot;
      }
      if (entry.slot == 0) {
        entry.slot = slots_.size();
        slots_.push_back(value->getType());
        taken.emplace_back();
      }
      taken[entry.slot] |= entry.live_at;
    }
  }

  /// A block that gets back every value that lives across the cut. It has no terminator yet.
  BasicBlock* make_prologue(unsigned cut) {
    llvm::IRBuilder<> builder(BasicBlock::Create(kernel_.getContext(), "piece", &kernel_));
    llvm::ValueToValueMapTy again;
    for (auto& [value, entry] : carried_) {
      if (!entry.live_at[cut]) continue;
      Value* result = nullptr;
      if (entry.recomputed) {
        llvm::SetVector<Instruction*> recipe;
        find_recipe(value, recipe);
        for (Instruction* step : recipe) {
          if (again.count(step)) continue;
          Instruction* copy = builder.Insert(step->clone(), step->getName());
          llvm::RemapInstruction(copy, again, remap_locals);
          again[step] = copy;
        }
        result = again[value];
      } else {
        result = call_slot(builder, entry.slot, value->getType(), nullptr);
      }
      revived_.emplace_back(builder.GetInsertBlock(), value, result);
    }
    return builder.GetInsertBlock();
  }

  std::vector<llvm::AllocaInst*> move_values_to_stack(llvm::ArrayRef<BasicBlock*> pieces) {
    std::vector<llvm::AllocaInst*> homes;
    for (auto& [value, entry] : carried_) {
      homes.push_back(entry.home = llvm::DemoteRegToStack(*value));
    }
    for (const auto& [prologue, value, result] : revived_) {
      llvm::IRBuilder<>(prologue).CreateStore(result, carried_[value].home);
    }
    for (unsigned cut = 0; cut < cuts_.size(); ++cut) {
      llvm::IRBuilder<>(pieces[cut + 1]).CreateBr(cuts_[cut].after);
      llvm::IRBuilder<> builder(cuts_[cut].before->getTerminator());
      for (const auto& [value, entry] : carried_) {
        if (entry.slot == 0 || !entry.live_at[cut]) continue;
        llvm::Type* type = slots_[entry.slot];
        call_slot(builder, entry.slot, type, builder.CreateLoad(type, entry.home));
      }
    }
    for (BasicBlock& block : kernel_) {
      for (llvm::PHINode& phi : llvm::make_early_inc_range(block.phis())) {
        if (llvm::AllocaInst* home = llvm::DemotePHIToStack(&phi)) homes.push_back(home);
      }
    }
    return homes;
  }

  Place place_of(unsigned piece, BasicBlock* block, const llvm::Loop* unfinished) const {
    while (unfinished && (!unfinished->contains(block) || block == unfinished->getHeader())) {
      unfinished = unfinished->getParentLoop();
    }
    // Threads that reach one cut by different ways must meet there.
    return {shares_copies_ ? 0 : piece, block, cut_of_.count(block) ? nullptr : unfinished};
  }

  Place first_place(unsigned piece) const {
    BasicBlock* block = piece == 0 ? start_ : cuts_[piece - 1].after;
    return place_of(piece, block, loops_.getLoopFor(block));
  }

  void plan_copies() {
    copies_.clear();
    for (unsigned piece = 0; piece <= cuts_.size(); ++piece) copies_[first_place(piece)];
    for (std::size_t index = 0; index < copies_.size(); ++index) {
      const auto [piece, block, unfinished] = (copies_.begin() + index)->first;
      if (cut_of_.count(block)) continue;
      for (BasicBlock* next : llvm::successors(block)) copies_[place_of(piece, next, unfinished)];
    }
  }

  std::size_t copied_instructions() const {
    std::size_t count = 0;
    for (const auto& [place, copy] : copies_) count += std::get<BasicBlock*>(place)->size();
    return count;
  }

  void copy_blocks() {
    for (auto& [place, copy] : copies_) {
      llvm::ValueToValueMapTy copied;
      copy = llvm::CloneBasicBlock(std::get<BasicBlock*>(place), copied, "", &kernel_);
      for (Instruction& instruction : *copy)
        llvm::RemapInstruction(&instruction, copied, remap_locals);
    }
  }

  void connect(llvm::MutableArrayRef<BasicBlock*> pieces) {
    llvm::IRBuilder<> builder(BasicBlock::Create(kernel_.getContext(), "suspend", &kernel_));
    llvm::PHINode* next = builder.CreatePHI(builder.getInt32Ty(), cuts_.size(), "next");
    call_slot(builder, resume_slot, next->getType(), next);
    builder.CreateRetVoid();

    for (const auto& [place, copy] : copies_) {
      const auto [piece, block, unfinished] = place;
      Instruction* branch = copy->getTerminator();
      if (const auto cut = cut_of_.find(block); cut != cut_of_.end()) {
        branch->setSuccessor(0, next->getParent());
        next->addIncoming(builder.getInt32(cut->second + 1), copy);
        continue;
      }
      for (unsigned side = 0; side < branch->getNumSuccessors(); ++side) {
        branch->setSuccessor(
            side, copies_.lookup(place_of(piece, branch->getSuccessor(side), unfinished)));
      }
    }

    kernel_.getEntryBlock().getTerminator()->eraseFromParent();
    builder.SetInsertPoint(&kernel_.getEntryBlock());
    llvm::SwitchInst* choice = builder.CreateSwitch(
        call_slot(builder, resume_slot, next->getType(), nullptr), copies_.lookup(first_place(0)));
    for (unsigned piece = 1; piece < pieces.size(); ++piece) {
      pieces[piece]->getTerminator()->setSuccessor(0, copies_.lookup(first_place(piece)));
      choice->addCase(builder.getInt32(piece), pieces[piece]);
    }
  }

  /// Removes the saves of what a slot already holds, and whatever that leaves unused.
  void drop_idle_saves() {
    llvm::SmallVector<llvm::WeakTrackingVH> unused;
    for (Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(kernel_))) {
      const std::optional<SlotAccess> save = slot_access_of(instruction);
      const auto source = save && save->saved ? slot_access_of(*save->saved) : std::nullopt;
      if (source && source->slot == save->slot) instruction.eraseFromParent();
    }
    for (Instruction& instruction : llvm::instructions(kernel_)) {
      if (llvm::isInstructionTriviallyDead(&instruction)) unused.emplace_back(&instruction);
    }
    llvm::RecursivelyDeleteTriviallyDeadInstructions(unused);
    for (Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(kernel_))) {
      const std::optional<SlotAccess> access = slot_access_of(instruction);
      if (access && !access->saved && instruction.use_empty()) instruction.eraseFromParent();
    }
  }

  /// Moves each restore towards its uses, though never into a loop or past a save of its slot.
  void sink_restores(const llvm::DominatorTree& dominators) {
    const llvm::LoopInfo loops(dominators);
    std::vector<Instruction*> restores;
    std::vector<std::vector<BasicBlock*>> saved_in(slots_.size());
    for (Instruction& instruction : llvm::instructions(kernel_)) {
      const std::optional<SlotAccess> access = slot_access_of(instruction);
      if (!access || access->slot == resume_slot) continue;
      if (access->saved) saved_in[access->slot].push_back(instruction.getParent());
      if (!access->saved) restores.push_back(&instruction);
    }
    for (Instruction* restore : restores) {
      BasicBlock* target = nullptr;
      const auto cover = [&](BasicBlock* block) {
        target = target ? dominators.findNearestCommonDominator(target, block) : block;
      };
      for (const llvm::Use& use : restore->uses()) {
        const auto* phi = llvm::dyn_cast<llvm::PHINode>(use.getUser());
        cover(phi ? phi->getIncomingBlock(use)
                  : llvm::cast<Instruction>(use.getUser())->getParent());
      }
      for (BasicBlock* block : saved_in[slot_access_of(*restore)->slot]) {
        if (dominators.dominates(restore->getParent(), block)) cover(block);
      }
      while (loops.getLoopFor(target)) target = dominators.getNode(target)->getIDom()->getBlock();
      if (target != restore->getParent()) restore->moveBefore(target->getFirstNonPHI());
    }
  }

  static constexpr auto remap_locals = static_cast<llvm::RemapFlags>(
      unsigned{llvm::RF_NoModuleLevelChanges} | llvm::RF_IgnoreMissingLocals);

  llvm::Function& kernel_;
  BasicBlock* start_;
  llvm::LoopInfo loops_;
  std::vector<Cut> cuts_;
  llvm::DenseMap<const BasicBlock*, unsigned> cut_of_;
  llvm::MapVector<Instruction*, Carried> carried_;
  std::vector<std::tuple<BasicBlock*, Instruction*, Value*>> revived_;
  std::vector<llvm::Type*> slots_;
  llvm::MapVector<Place, BasicBlock*, std::map<Place, unsigned>> copies_;
  bool shares_copies_ = false;
};

}  // namespace

std::vector<llvm::Type*> cut_at_barriers(llvm::Function& kernel,
                                         llvm::ArrayRef<Instruction*> cuts) {
  std::vector<llvm::Type*> slots;
  if (!cuts.empty()) slots = Cutter(kernel, cuts).run();
  normalise_loops(kernel);
  return slots;
}

std::optional<SlotAccess> slot_access_of(const Value& value) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&value);
  const llvm::Function* callee = call ? call->getCalledFunction() : nullptr;
  if (!callee) return std::nullopt;
  const bool saves = callee->getName().starts_with(save_prefix);
  if (!saves && !callee->getName().starts_with(restore_prefix)) return std::nullopt;
  const auto slot = llvm::cast<llvm::ConstantInt>(call->getArgOperand(0))->getZExtValue();
  return SlotAccess{static_cast<unsigned>(slot), saves ? call->getArgOperand(1) : nullptr};
}

}  // namespace crosswarp::compiler
