// Follows the results of shuffles to their uses, for the checker.
#include "compiler/passes/follow_shuffles.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>

#include "compiler/passes/marks.hpp"
#include "compiler/passes/primitives.hpp"

namespace crosswarp::compiler {
namespace {

/// One taint cannot tell the elements of a vector or a struct apart, so it does not enter them.
bool passes_taint_on(const llvm::Instruction& instruction) {
  if (const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction))
    return call->doesNotAccessMemory() && !call->getType()->isVoidTy();
  return llvm::isa<llvm::BinaryOperator, llvm::UnaryOperator, llvm::CastInst, llvm::CmpInst,
                   llvm::SelectInst, llvm::PHINode, llvm::FreezeInst, llvm::GetElementPtrInst,
                   llvm::ExtractElementInst, llvm::ExtractValueInst>(instruction);
}

llvm::CallInst* mark_of_access(llvm::Instruction& access) {
  if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&access))
    return mark_of(*store->getPointerOperand());
  return llvm::isa<llvm::LoadInst, llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(access)
             ? mark_of(*access.getOperand(0))
             : nullptr;
}

/// Whether other threads can see what an access with that mark does.
bool publishes(const llvm::Instruction& access, const llvm::CallInst& mark) {
  if (llvm::isa<llvm::LoadInst>(access)) return false;
  llvm::SmallVector<const llvm::Value*> objects;
  llvm::getUnderlyingObjects(mark.getArgOperand(mark_address), objects);
  return llvm::none_of(objects, llvm::IsaPred<llvm::AllocaInst>);
}

class Taints {
 public:
  explicit Taints(llvm::LLVMContext& context) : builder_(context), clean_(builder_.getInt32(0)) {}

  /// Operands come first, except those of a phi.
  void derive(llvm::Instruction& instruction) {
    builder_.SetInsertPoint(&instruction);
    taints_[&instruction] = compute(instruction);
  }

  void complete(llvm::PHINode& phi) {
    auto* taint = llvm::dyn_cast<llvm::PHINode>(of(&phi));
    if (!taint) return;
    for (const llvm::Use& use : phi.incoming_values())
      taint->addIncoming(of(use), phi.getIncomingBlock(use));
  }

  void report_uses(llvm::Instruction& access) {
    llvm::CallInst* mark = mark_of_access(access);
    if (!mark) return;
    report(mark->getArgOperand(mark_address), *mark, *mark);
    if (!publishes(access, *mark)) return;
    for (llvm::Value* operand : access.operand_values()) report(operand, access, *mark);
    llvm::BasicBlock* test = access.getParent()->getSinglePredecessor();
    auto* branch = test ? llvm::dyn_cast<llvm::BranchInst>(test->getTerminator()) : nullptr;
    if (branch && branch->isConditional() &&
        llvm::isa<llvm::Constant>(mark->getArgOperand(mark_site)) &&
        reported_branches_.insert(branch).second) {
      report(branch->getCondition(), *branch, *mark);
    }
  }

 private:
  llvm::Value* of(const llvm::Value* value) const {
    llvm::Value* taint = taints_.lookup(value);
    return taint ? taint : clean_;
  }

  llvm::Value* either(llvm::Value* one, llvm::Value* other) {
    if (one == clean_ || other == clean_) return one == clean_ ? other : one;
    return builder_.CreateBinaryIntrinsic(llvm::Intrinsic::umax, one, other);
  }

  /// The optimiser must not carry a poison value's licence over to a taint.
  llvm::Value* choose(llvm::Value* condition, llvm::Value* yes, llvm::Value* no) {
    return builder_.CreateSelect(builder_.CreateFreeze(condition), yes, no);
  }

  /// Whether `operand` alone settles the result, as a factor of zero does. Null if it cannot.
  llvm::Value* settles(unsigned opcode, llvm::Value* operand) {
    if (operand->getType()->isVectorTy()) return nullptr;
    llvm::Constant* zero = llvm::Constant::getNullValue(operand->getType());
    switch (opcode) {
      case llvm::Instruction::And:
      case llvm::Instruction::Mul: return builder_.CreateICmpEQ(operand, zero);
      case llvm::Instruction::FMul: return builder_.CreateFCmpOEQ(operand, zero);
      case llvm::Instruction::Or: return builder_.CreateICmpEQ(builder_.CreateNot(operand), zero);
      default: return nullptr;
    }
  }

  llvm::Value* of_operation(unsigned opcode, llvm::Value* left, llvm::Value* right) {
    llvm::Value* taint = either(of(left), of(right));
    for (llvm::Value* operand : {left, right}) {
      if (llvm::Value* is_settled = settles(opcode, operand))
        taint = choose(builder_.CreateAnd(is_settled, builder_.CreateIsNull(of(operand))), clean_,
                       taint);
    }
    return taint;
  }

  llvm::Value* of_choice(llvm::Value* condition, llvm::Value* yes, llvm::Value* no) {
    llvm::Value* doubt = of(condition);
    // As in `tainted && false`.
    if (doubt != clean_ && yes->getType()->isIntegerTy())
      doubt = choose(builder_.CreateICmpEQ(yes, no), either(of(yes), of(no)), doubt);
    return either(doubt, choose(condition, of(yes), of(no)));
  }

  llvm::Value* of_shuffle(llvm::Instruction& shuffle) {
    if (llvm::Value* sent = of(shuffle.getOperand(1)); sent != clean_)
      call_notice(builder_, Notice::taint_sent, sent);
    builder_.SetInsertPoint(shuffle.getNextNode());
    llvm::Value* received = call_notice(builder_, Notice::taint_received);
    return either(builder_.CreatePtrToInt(received, clean_->getType()), of(shuffle.getOperand(2)));
  }

  llvm::Value* compute(llvm::Instruction& instruction) {
    const auto operand = [&](unsigned index) { return instruction.getOperand(index); };
    if (llvm::isa<llvm::PHINode>(instruction)) return builder_.CreatePHI(clean_->getType(), 2);
    if (primitive_of(instruction) == Primitive::shuffle) return of_shuffle(instruction);
    if (llvm::isa<llvm::BinaryOperator>(instruction))
      return of_operation(instruction.getOpcode(), operand(0), operand(1));
    if (llvm::isa<llvm::SelectInst>(instruction) && !operand(0)->getType()->isVectorTy())
      return of_choice(operand(0), operand(1), operand(2));
    if (const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
        call && (call->getIntrinsicID() == llvm::Intrinsic::fma ||
                 call->getIntrinsicID() == llvm::Intrinsic::fmuladd)) {
      return either(of_operation(llvm::Instruction::FMul, operand(0), operand(1)), of(operand(2)));
    }
    llvm::Value* taint = clean_;
    for (const llvm::Value* value : instruction.operand_values()) taint = either(taint, of(value));
    return taint;
  }

  void report(const llvm::Value* value, llvm::Instruction& before, const llvm::CallInst& mark) {
    if (of(value) == clean_) return;
    builder_.SetInsertPoint(&before);
    call_notice(builder_, Notice::taint_used, of(value), mark.getArgOperand(mark_site));
  }

  llvm::IRBuilder<> builder_;
  llvm::Value* clean_;
  llvm::DenseMap<const llvm::Value*, llvm::Value*> taints_;
  llvm::SmallPtrSet<const llvm::BranchInst*, 8> reported_branches_;
};

}  // namespace

void follow_shuffles(llvm::Function& kernel) {
  std::vector<llvm::Instruction*> in_order;
  llvm::SetVector<llvm::Instruction*> dependent;
  for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal<llvm::Function*>(&kernel)) {
    for (llvm::Instruction& instruction : *block) {
      in_order.push_back(&instruction);
      if (primitive_of(instruction) == Primitive::shuffle) dependent.insert(&instruction);
    }
  }
  if (dependent.empty()) return;
  for (std::size_t index = 0; index < dependent.size(); ++index) {
    for (llvm::User* user : dependent[index]->users()) {
      auto* next = llvm::cast<llvm::Instruction>(user);
      if (passes_taint_on(*next)) dependent.insert(next);
    }
  }
  Taints taints(kernel.getContext());
  for (llvm::Instruction* instruction : in_order) {
    if (dependent.contains(instruction)) taints.derive(*instruction);
  }
  for (llvm::Instruction* instruction : in_order) {
    if (auto* phi = llvm::dyn_cast<llvm::PHINode>(instruction)) taints.complete(*phi);
    taints.report_uses(*instruction);
  }
}

}  // namespace crosswarp::compiler
