// The scalar half of the CPU target, which both executors start from.
#include "compiler/targets/cpu/prepare_step.hpp"

#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include "compiler/failure.hpp"
#include "compiler/passes/link_math.hpp"
#include "compiler/passes/mark_accesses.hpp"
#include "compiler/passes/normalise_loops.hpp"
#include "compiler/passes/primitives.hpp"
#include "compiler/passes/run_passes.hpp"
#include "compiler/targets/cpu/arrange_threads.hpp"
#include "compiler/targets/cpu/define_arithmetic.hpp"
#include "compiler/targets/cpu/private_arrays.hpp"
#include "compiler/targets/cpu/split_vectors.hpp"
#include "embedded/cpu_bitcode.hpp"

namespace crosswarp::compiler::cpu {
namespace {

/// Fast forms become the exact ones.
std::string name_in_own_math(const llvm::Function& declaration) {
  llvm::StringRef name = declaration.getName();
  if (!name.consume_front(math_prefix)) return "";
  name.consume_front("native_");
  return "cw_" + name.str();
}

void link_own_math(llvm::Module& module, bool has_fma) {
  for (const char* part : {"angles.bc", "exponentials.bc", "logarithms.bc", "roots.bc"})
    link_library(module, embedded::cpu_bitcode().at(part), name_in_own_math);
  if (llvm::GlobalVariable* flag = module.getGlobalVariable("cw_has_fma")) {
    flag->setInitializer(llvm::ConstantInt::get(flag->getValueType(), has_fma));
    flag->setLinkage(llvm::GlobalValue::InternalLinkage);
    run_passes(module, "function(sccp),globaldce");
  }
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

StepFunction prepare_step(llvm::Function& kernel, const protocol::BuildRequest& request,
                          unsigned vector_bits) {
  llvm::Module& module = *kernel.getParent();
  link_own_math(module, vector_bits > 128);
  link_math(module);
  refuse_foreign_code(kernel);
  split_vectors(kernel);
  narrow_fences(kernel);
  // While `restrict` is still known.
  run_passes(module, "function(sroa,early-cse<memssa>,loop-mssa(licm))");

  const bool as_vectors = !request.target.thread_at_a_time && !request.debug;
  std::optional<Arrangement> arranged;
  if (request.block && as_vectors) arranged = arrange_threads(kernel, *request.block, vector_bits);
  StepFunction step = make_step_function(kernel, arranged ? arranged->block : request.block);
  step.sweeps_rows = arranged && arranged->sweeps_rows && step.shared_end == arena_margin &&
                     !step.uses_dynamic_shared;
  place_private_arrays(step, as_vectors);
  run_passes(module, "function(instcombine<no-verify-fixpoint>,early-cse)");
  define_arithmetic(*step.function);
  normalise_loops(*step.function);
  return step;
}

}  // namespace crosswarp::compiler::cpu
