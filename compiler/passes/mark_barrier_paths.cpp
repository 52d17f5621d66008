// Tells the checker by which way a thread comes to a barrier, or goes round it.
#include "compiler/passes/mark_barrier_paths.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/passes/annotations.hpp"
#include "compiler/passes/marks.hpp"
#include "compiler/passes/primitives.hpp"

namespace crosswarp::compiler {
namespace {

using SkippingEdge = std::pair<llvm::BasicBlock*, llvm::BasicBlock*>;

/// Gives a variable that counts the loop's rounds.
llvm::Value* count_rounds(const llvm::Loop& loop) {
  llvm::BasicBlock* header = loop.getHeader();
  llvm::IRBuilder<> builder(&header->getParent()->getEntryBlock().front());
  llvm::Type* type = builder.getInt64Ty();
  llvm::Value* counter = builder.CreateAlloca(type);
  for (llvm::BasicBlock* from : llvm::predecessors(header)) {
    builder.SetInsertPoint(from->getTerminator());
    if (!loop.contains(from)) builder.CreateStore(builder.getInt64(0), counter);
  }
  builder.SetInsertPoint(header->getFirstInsertionPt());
  builder.CreateStore(builder.CreateAdd(builder.CreateLoad(type, counter), builder.getInt64(1)),
                      counter);
  return counter;
}

/// The edges that go round `body`, if it is that of an `if` with no `else`. Only Clang's names tell
/// these from the way to a `return`.
std::vector<SkippingEdge> edges_round(llvm::BasicBlock& body,
                                      const llvm::DominatorTree& dominators) {
  std::vector<SkippingEdge> edges;
  if (!body.getName().starts_with("if.then")) return edges;
  for (llvm::BasicBlock* test : llvm::predecessors(&body)) {
    for (llvm::BasicBlock* end : llvm::successors(test)) {
      const llvm::StringRef name = end->getName();
      if (!name.starts_with("if.end") && !name.contains(".exit")) continue;
      for (llvm::BasicBlock* from : llvm::predecessors(end)) {
        const auto* branch = llvm::dyn_cast<llvm::BranchInst>(from->getTerminator());
        if (branch && branch->isConditional() && !dominators.dominates(&body, from))
          edges.emplace_back(from, end);
      }
    }
  }
  return edges;
}

}  // namespace

void mark_barrier_paths(llvm::Function& kernel, llvm::ArrayRef<llvm::Instruction*> sites) {
  constexpr std::uint64_t odd_factor = 0x9e3779b97f4a7c15;
  const llvm::DominatorTree dominators(kernel);
  const llvm::LoopInfo loops(dominators);
  llvm::DenseMap<const llvm::Loop*, llvm::Value*> counters;
  llvm::MapVector<SkippingEdge, std::vector<llvm::Value*>> skipped;
  for (const auto [site, barrier] : llvm::enumerate(sites)) {
    if (!is_barrier(*barrier) || barrier->getFunction() != &kernel) continue;
    llvm::IRBuilder<> builder(barrier);
    llvm::Value* hash = builder.getInt64(0);
    for (const llvm::Loop* loop = loops.getLoopFor(barrier->getParent()); loop;
         loop = loop->getParentLoop()) {
      llvm::Value*& counter = counters[loop];
      if (!counter) counter = count_rounds(*loop);
      hash = builder.CreateAdd(builder.CreateMul(hash, builder.getInt64(odd_factor)),
                               builder.CreateLoad(hash->getType(), counter));
      // The count starts anew, or a block that waits for ever would never repeat its state.
      builder.CreateStore(builder.getInt64(0), counter);
    }
    if (!llvm::isa<llvm::Constant>(hash)) call_notice(builder, Notice::barrier_rounds, hash);

    // A thread that skips an `if` in a loop may yet come back to it.
    for (const llvm::DomTreeNode* node = dominators.getNode(barrier->getParent()); node;
         node = node->getIDom()) {
      for (const SkippingEdge& edge : edges_round(*node->getBlock(), dominators)) {
        if (!loops.getLoopFor(edge.first)) skipped[edge].push_back(builder.getInt32(site));
      }
    }
  }
  // OpenCL C may go to a driver as it is, and there a thread that has finished is still awaited.
  const bool is_error = is_opencl_c(*kernel.getParent());
  for (const auto& [edge, barriers] : skipped) {
    llvm::IRBuilder<> builder(llvm::SplitEdge(edge.first, edge.second)->getTerminator());
    for (llvm::Value* site : barriers)
      call_notice(builder, Notice::barrier_skipped, builder.getInt32(is_error ? 1 : 0), site);
  }
}

}  // namespace crosswarp::compiler
