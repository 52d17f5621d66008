// Keeps `out[i] += ...` in a register while its loop runs.
#include "compiler/targets/cpu/promote_sums.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/passes/normalise_loops.hpp"
#include "compiler/passes/run_passes.hpp"
#include "core/compiler_protocol.hpp"

namespace crosswarp::compiler::cpu {
namespace {

constexpr std::size_t longest_copied_loop = 200;

/// The buffer argument that a plain load or store goes through, if it surely goes through one.
const llvm::Value* argument_of(const llvm::Instruction& access, const StepFunction& step) {
  const llvm::Value* address = llvm::getLoadStorePointerOperand(&access);
  if (!address || access.isVolatile() || access.isAtomic()) return nullptr;
  const auto* root = llvm::dyn_cast<llvm::LoadInst>(llvm::getUnderlyingObject(address));
  const bool is_argument =
      root && root->hasMetadata(llvm::LLVMContext::MD_invariant_load) &&
      llvm::getUnderlyingObject(root->getPointerOperand()) == step[step_arguments];
  return is_argument ? root : nullptr;
}

/// The argument whose element the loop updates, if nothing but other arguments is in the way.
const llvm::Value* summed_argument(const llvm::Loop& loop, const StepFunction& step) {
  const llvm::BasicBlock& body = *loop.getHeader();
  if (loop.getNumBlocks() != 1 || !loop.getExitBlock() || body.size() > longest_copied_loop)
    return nullptr;
  const auto sum = llvm::find_if(body, [&](const llvm::Instruction& instruction) {
    const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction);
    return store && loop.isLoopInvariant(store->getPointerOperand());
  });
  const bool is_plain = llvm::all_of(body, [&](const llvm::Instruction& instruction) {
    return !instruction.mayReadOrWriteMemory() || argument_of(instruction, step);
  });
  return sum != body.end() && is_plain ? argument_of(*sum, step) : nullptr;
}

void add_disjoint_copy(const llvm::Loop& loop, const llvm::Value& summed,
                       const StepFunction& step) {
  llvm::BasicBlock* body = loop.getHeader();
  llvm::ValueToValueMapTy copies;
  llvm::BasicBlock* copy = llvm::CloneBasicBlock(body, copies, ".disjoint", step.function);
  copies[body] = copy;
  llvm::remapInstructionsInBlocks({copy}, copies);
  for (llvm::PHINode& phi : loop.getExitBlock()->phis()) {
    llvm::Value* value = phi.getIncomingValueForBlock(body);
    phi.addIncoming(copies.count(value) ? &*copies[value] : value, copy);
  }

  llvm::MDBuilder scopes(body->getContext());
  llvm::MDNode* scope =
      llvm::MDNode::get(body->getContext(),
                        scopes.createAnonymousAliasScope(scopes.createAnonymousAliasScopeDomain()));
  for (llvm::Instruction& access : *copy) {
    if (!access.mayReadOrWriteMemory()) continue;
    access.setMetadata(argument_of(access, step) == &summed ? llvm::LLVMContext::MD_alias_scope
                                                            : llvm::LLVMContext::MD_noalias,
                       scope);
  }

  llvm::Instruction* entrance = loop.getLoopPreheader()->getTerminator();
  llvm::IRBuilder<> builder(entrance);
  llvm::Value* flag = builder.CreateConstGEP1_64(builder.getInt8Ty(), step[step_launch],
                                                 offsetof(protocol::CpuLaunch, disjoint));
  builder.CreateCondBr(builder.CreateIsNotNull(builder.CreateLoad(builder.getInt8Ty(), flag)), copy,
                       body);
  entrance->eraseFromParent();
}

}  // namespace

void promote_sums(const StepFunction& step) {
  const llvm::LoopInfo loops{llvm::DominatorTree(*step.function)};
  bool changed = false;
  for (const llvm::Loop* loop : loops.getLoopsInPreorder()) {
    const llvm::Value* summed = summed_argument(*loop, step);
    if (summed) add_disjoint_copy(*loop, *summed, step);
    changed |= summed != nullptr;
  }
  if (!changed) return;
  run_passes(*step.function->getParent(), "function(loop-mssa(licm<no-allowspeculation>))");
  normalise_loops(*step.function);
}

}  // namespace crosswarp::compiler::cpu
