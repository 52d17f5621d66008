// Finds the kernels that are faster one thread after another than as warps.
#include "compiler/targets/cpu/weigh_executors.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include <cmath>

#include "compiler/targets/cpu/access_groups.hpp"
#include "compiler/targets/cpu/arrange_threads.hpp"
#include "compiler/targets/cpu/shape_analysis.hpp"
#include "compiler/targets/cpu/warp_memory.hpp"

namespace crosswarp::compiler::cpu {
namespace {

using llvm::Instruction;

/// Cycles for 32 threads, from kernels timed on a Zen 5.
struct Cycles {
  double as_warp = 0;
  double as_threads = 0;
};
constexpr Cycles for_starting{0, 16};
constexpr Cycles for_arithmetic{1, 10};
constexpr Cycles for_near_access{2, 10};
constexpr Cycles for_far_access{40, 10};
/// Addresses that are not known often turn out to be near each other, or in rows that are unrolled.
constexpr Cycles for_unknown_access{10, 10};
/// A thread takes adjacent fields, and the work on them, as one vector.
constexpr double share_for_field = 0.25;
constexpr std::size_t fewest_record_fields = 4;
/// A longer kernel would take too long to compile in two forms.
constexpr unsigned longest_kernel = 2000;

bool involves_other_threads(const Instruction& instruction) {
  return primitive_of(instruction) || instruction.isAtomic() || instruction.isVolatile();
}

Cycles cycles_of_access(Instruction& access, std::size_t fields, const ShapeAnalysis& shapes) {
  const LaneShape shape = shapes.shape_of(*llvm::getLoadStorePointerOperand(&access));
  const auto size = static_cast<std::int64_t>(
      access.getDataLayout().getTypeAllocSize(llvm::getLoadStoreType(&access)));
  Cycles cycles = for_near_access;
  if (shape.is_varying()) {
    cycles = fields >= fewest_record_fields ? for_far_access : for_unknown_access;
  } else if (std::abs(shape.distance(1)) > longest_step(size, fields)) {
    cycles = for_far_access;
  }
  if (fields >= fewest_record_fields) cycles.as_threads *= share_for_field;
  return cycles;
}

Cycles cycles_of(llvm::BasicBlock& block, const ShapeAnalysis& shapes) {
  llvm::DenseMap<const Instruction*, std::size_t> fields;
  for (const AccessGroup& group : find_access_groups(block)) {
    for (const Instruction* member : group.members) fields[member] = group.members.size();
  }
  Cycles sum;
  for (Instruction& instruction : block) {
    const bool is_free = llvm::isa<llvm::PHINode, llvm::GetElementPtrInst, llvm::SExtInst,
                                   llvm::ZExtInst, llvm::AddrSpaceCastInst>(instruction) ||
                         instruction.isTerminator() || instruction.isDebugOrPseudoInst() ||
                         instruction.hasMetadata(llvm::LLVMContext::MD_invariant_load);
    if (is_free) continue;
    const Cycles cycles = llvm::isa<llvm::LoadInst, llvm::StoreInst>(instruction)
                              ? cycles_of_access(instruction, fields.lookup(&instruction), shapes)
                              : for_arithmetic;
    sum.as_warp += cycles.as_warp;
    sum.as_threads += cycles.as_threads;
  }
  return sum;
}

}  // namespace

bool is_faster_without_warps(const StepFunction& step) {
  if (!step.threads || step.function->getInstructionCount() > longest_kernel ||
      llvm::any_of(llvm::instructions(*step.function), involves_other_threads)) {
    return false;
  }
  if (*step.threads == 1) return true;
  const ShapeAnalysis shapes(*step.function);
  Cycles sum = for_starting;
  for (llvm::BasicBlock& block : *step.function) {
    const double rounds = std::pow(assumed_rounds, shapes.control().loops().getLoopDepth(&block));
    const Cycles cycles = cycles_of(block, shapes);
    sum.as_warp += rounds * cycles.as_warp;
    sum.as_threads += rounds * cycles.as_threads;
  }
  return sum.as_threads * *step.threads < sum.as_warp * warp_size * step.most_warps();
}

}  // namespace crosswarp::compiler::cpu
