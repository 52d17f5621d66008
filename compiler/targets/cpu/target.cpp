// The CPU target, from top to bottom.
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include <array>

#include "compiler/failure.hpp"
#include "compiler/passes/machine_code.hpp"
#include "compiler/passes/run_passes.hpp"
#include "compiler/passes/spin_loops.hpp"
#include "compiler/targets/cpu/call_checker.hpp"
#include "compiler/targets/cpu/carry_masks.hpp"
#include "compiler/targets/cpu/disjoint_buffers.hpp"
#include "compiler/targets/cpu/executors.hpp"
#include "compiler/targets/cpu/link_scheduler.hpp"
#include "compiler/targets/cpu/lock_step.hpp"
#include "compiler/targets/cpu/prepare_step.hpp"
#include "compiler/targets/cpu/shared_object.hpp"
#include "compiler/targets/cpu/weigh_executors.hpp"
#include "compiler/targets/targets.hpp"

namespace crosswarp::compiler {
namespace {

using namespace cpu;

struct Architecture {
  llvm::StringLiteral name;
  unsigned vector_bits;
  /// Whose costs to assume. Generic ones make LLVM shun gathers and wide vectors.
  llvm::StringLiteral tuning;
};

constexpr std::array<Architecture, 4> architectures{{
    {"x86-64", 128, "generic"},
    {"x86-64-v2", 128, "generic"},
    {"x86-64-v3", 256, "skylake"},
    {"x86-64-v4", 512, "icelake-server"},
}};

const Architecture& find_architecture(llvm::StringRef name) {
  for (const Architecture& architecture : architectures) {
    if (architecture.name == name) return architecture;
  }
  throw CompileFailure(
      {protocol::FailureKind::unsupported,
       "the CPU target knows x86-64 and x86-64-v2 to x86-64-v4, but not \"" + name.str() + "\""});
}

void choose_machine(llvm::Module& module, const Architecture& architecture) {
  for (llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    function.setNotConvergent();
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      if (auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction)) call->setNotConvergent();
    }
    function.addFnAttr("target-cpu", architecture.name);
    function.addFnAttr("tune-cpu", architecture.tuning);
    function.addFnAttr("prefer-vector-width", std::to_string(architecture.vector_bits));
    function.addFnAttr("min-legal-vector-width", std::to_string(architecture.vector_bits));
    function.addFnAttr("probe-stack", "inline-asm");
  }
}

/// Instruction selection takes a time that grows with the square of the loads in a block.
void split_long_blocks(llvm::Function& function, unsigned vector_bits) {
  constexpr std::uint64_t most_registers = 192;
  for (llvm::BasicBlock* block :
       llvm::to_vector(llvm::make_pointer_range(llvm::drop_begin(function)))) {
    std::uint64_t registers = 0;
    for (llvm::Instruction* instruction : llvm::to_vector(llvm::make_pointer_range(*block))) {
      if (!llvm::isa<llvm::LoadInst>(instruction)) continue;
      registers += llvm::divideCeil(
          function.getDataLayout().getTypeSizeInBits(instruction->getType()), vector_bits);
      if (registers <= most_registers) continue;
      registers = 0;
      // LLVM merges blocks again, unless their address is taken.
      llvm::BlockAddress::get(instruction->getParent()->splitBasicBlock(instruction));
    }
  }
}

void optimise_linked(llvm::Function& entry, llvm::TargetMachine& machine,
                     const Architecture& architecture, bool has_scalar_work) {
  run_passes(*entry.getParent(),
             "function(sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg,jump-threading,"
             "early-cse<memssa>,loop-mssa(loop-rotate,licm),loop(loop-unroll-full),"
             "instcombine<no-verify-fixpoint>,early-cse<memssa>,adce,simplifycfg)",
             &machine);
  if (has_scalar_work) {
    run_passes(*entry.getParent(),
               "function(loop-vectorize<interleave-forced-only>,loop-load-elim,"
               "slp-vectorizer,vector-combine,"
               "instcombine<no-verify-fixpoint>,simplifycfg)",
               &machine);
  }
  if (architecture.vector_bits == 128) carry_masks_as_bytes(entry);
  split_long_blocks(entry, architecture.vector_bits);
}

}  // namespace

protocol::KernelCode build_for_cpu(const PortableKernel& kernel,
                                   const protocol::BuildRequest& request) {
  const Architecture& architecture = find_architecture(request.target.architecture);
  llvm::Module& module = *kernel.function.getParent();
  protocol::KernelCode code{.entry = "crosswarp_kernel",
                            .uses_variables = kernel.uses_variables,
                            .uses_messages = kernel.uses_messages};

  const bool thread_at_a_time = request.target.thread_at_a_time || request.debug;
  StepFunction step = prepare_step(kernel.function, request, architecture.vector_bits);
  if (!thread_at_a_time) code.remarks = find_obstacle_to_lock_step(*step.function);
  const bool may_be_vectors = !thread_at_a_time && code.remarks.empty();
  if (!code.remarks.empty()) code.remarks += ", so threads run one at a time";
  if (request.debug) {
    step.function->addFnAttr(llvm::Attribute::NoInline);
    step.function->addFnAttr(llvm::Attribute::OptimizeNone);
    step.function->addFnAttr("frame-pointer", "all");
  } else {
    llvm::StripDebugInfo(module);
  }
  const bool forgoes_warps = may_be_vectors && is_faster_without_warps(step);
  if (forgoes_warps) add_disjoint_form(step);
  const Executor executor =
      may_be_vectors && !forgoes_warps
          ? execute_as_vectors(step, architecture.vector_bits)
          : execute_thread_at_a_time(
                step, request.target.checks ? call_checker(step) : find_spin_loops(*step.function));
  verify(module, "the CPU executor");
  const std::uint64_t contexts_offset =
      step.arena.reserve(executor.contexts * executor.context_bytes, cache_line);
  code.arena_bytes = llvm::alignTo(step.arena.size + arena_margin, protocol::cpu_arena_alignment);
  code.static_shared_bytes = step.static_shared_bytes;
  code.uses_dynamic_shared = step.uses_dynamic_shared;
  if (request.target.checks) {
    code.checks = {kernel.checks.sites, kernel.checks.objects, step.shared_end, contexts_offset,
                   executor.context_bytes};
  }
  // The checker has a scheduler of its own.
  link_scheduler(module, request.target.checks ? "cw_step_thread" : executor.scheduler,
                 {step.threads.value_or(0), executor.cuts, executor.barriers, step.counts_votes,
                  contexts_offset, executor.context_bytes, code.arena_bytes,
                  step.sweeps_rows && executor.cuts == 0},
                 code.entry);

  choose_machine(module, architecture);
  const std::unique_ptr<llvm::TargetMachine> machine = make_target_machine(
      module.getTargetTriple(), architecture.name, "",
      request.debug ? llvm::CodeGenOptLevel::None : llvm::CodeGenOptLevel::Aggressive);
  if (!request.debug)
    optimise_linked(*module.getFunction(code.entry), *machine, architecture,
                    forgoes_warps || executor.has_long_walks);
  code.code = link_shared_object(emit_code(module, *machine, llvm::CodeGenFileType::ObjectFile));
  return code;
}

}  // namespace crosswarp::compiler
