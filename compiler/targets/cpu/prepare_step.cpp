// The scalar half of the CPU target, which both executors start from.
#include "compiler/targets/cpu/prepare_step.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

#include "compiler/failure.hpp"
#include "compiler/passes/link_math.hpp"
#include "compiler/passes/mark_accesses.hpp"
#include "compiler/passes/normalise_loops.hpp"
#include "compiler/passes/primitives.hpp"
#include "compiler/passes/run_passes.hpp"
#include "compiler/targets/cpu/choose_lane_axis.hpp"
#include "compiler/targets/cpu/define_arithmetic.hpp"
#include "compiler/targets/cpu/private_arrays.hpp"
#include "compiler/targets/cpu/split_vectors.hpp"
#include "embedded/cpu_bitcode.hpp"

namespace crosswarp::compiler::cpu {
namespace {

/// Fast forms become the exact ones.
std::string name_in_float_math(const llvm::Function& declaration) {
  llvm::StringRef name = declaration.getName();
  if (!name.consume_front(math_prefix)) return "";
  name.consume_front("native_");
  return "cw_" + name.str();
}

void refuse_foreign_code(const llvm::Function& kernel) {
  for (const llvm::Instruction& instruction : llvm::instructions(kernel)) {
    const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    if (!call || primitive_of(*call)) continue;
    if (call->isInlineAsm()) refuse(*call, "inline PTX");
    const llvm::Function& callee = *call->getCalledFunction();
    if (callee.getName() == check_function) continue;
    if (!callee.isIntrinsic() || callee.isTargetIntrinsic()) refuse(*call, callee.getName());
  }
}

/// Only other workers need a real fence; a block's own threads all run on one.
void narrow_fences(llvm::Function& kernel) {
  const llvm::SyncScope::ID block = kernel.getContext().getOrInsertSyncScopeID("block");
  for (llvm::Instruction& instruction : llvm::instructions(kernel)) {
    if (auto* fence = llvm::dyn_cast<llvm::FenceInst>(&instruction)) {
      fence->setSyncScopeID(fence->getSyncScopeID() == block ? llvm::SyncScope::SingleThread
                                                             : llvm::SyncScope::System);
    }
  }
}

}  // namespace

StepFunction prepare_step(llvm::Function& kernel, const protocol::BuildRequest& request) {
  llvm::Module& module = *kernel.getParent();
  link_library(module, embedded::cpu_bitcode().at("float_math.bc"), name_in_float_math);
  link_math(module);
  refuse_foreign_code(kernel);
  split_vectors(kernel);
  narrow_fences(kernel);
  // While `restrict` is still known.
  run_passes(module, "function(sroa,early-cse<memssa>,loop-mssa(licm))");

  const bool as_vectors = !request.target.thread_at_a_time && !request.debug;
  auto block = request.block;
  if (block && as_vectors) block = choose_lane_axis(kernel, *block);
  StepFunction step = make_step_function(kernel, block);
  place_private_arrays(step, as_vectors);
  run_passes(module, "function(instcombine<no-verify-fixpoint>,early-cse)");
  define_arithmetic(*step.function);
  normalise_loops(*step.function);
  return step;
}

}  // namespace crosswarp::compiler::cpu
