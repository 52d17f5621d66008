// The CPU target, from top to bottom.
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Linker/Linker.h>

#include <array>
#include <bit>

#include "compiler/failure.hpp"
#include "compiler/passes/link_math.hpp"
#include "compiler/passes/machine_code.hpp"
#include "compiler/passes/normalise_loops.hpp"
#include "compiler/passes/primitives.hpp"
#include "compiler/passes/run_passes.hpp"
#include "compiler/targets/cpu/define_arithmetic.hpp"
#include "compiler/targets/cpu/executors.hpp"
#include "compiler/targets/cpu/lock_step.hpp"
#include "compiler/targets/cpu/private_arrays.hpp"
#include "compiler/targets/cpu/shared_object.hpp"
#include "compiler/targets/cpu/split_vectors.hpp"
#include "compiler/targets/targets.hpp"
#include "embedded/cpu_schedulers.hpp"

namespace crosswarp::compiler {
namespace {

using namespace cpu;

constexpr llvm::StringLiteral triple = "x86_64-unknown-linux-gnu";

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

void refuse_foreign_code(const llvm::Function& kernel) {
  for (const llvm::Instruction& instruction : llvm::instructions(kernel)) {
    const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    if (!call || primitive_of(*call)) continue;
    if (call->isInlineAsm()) refuse(*call, "inline PTX");
    const llvm::Function& callee = *call->getCalledFunction();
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

/// Joins the step function with its scheduler, which is then the module's only entry.
void link_scheduler(llvm::Module& module, const Executor& executor, const Plan& plan,
                    const std::string& entry) {
  const llvm::MemoryBufferRef bitcode(embedded::cpu_schedulers().begin()->second, "schedulers");
  std::unique_ptr<llvm::Module> schedulers =
      llvm::cantFail(llvm::parseBitcodeFile(bitcode, module.getContext()));
  module.setTargetTriple(triple);
  module.setDataLayout(schedulers->getDataLayout());
  for (llvm::NamedMDNode& node : llvm::make_early_inc_range(module.named_metadata()))
    node.eraseFromParent();
  if (llvm::Linker::linkModules(module, std::move(schedulers)))
    internal_error("the scheduler does not link");

  llvm::GlobalVariable& constants = *module.getGlobalVariable("cw_plan");
  llvm::SmallVector<llvm::Constant*> fields;
  for (const std::uint64_t field :
       std::bit_cast<std::array<std::uint64_t, sizeof plan / 8>>(plan)) {
    fields.push_back(llvm::ConstantInt::get(llvm::Type::getInt64Ty(module.getContext()), field));
  }
  constants.setInitializer(
      llvm::ConstantStruct::get(llvm::cast<llvm::StructType>(constants.getValueType()), fields));

  llvm::Function* scheduler = module.getFunction(executor.scheduler);
  for (llvm::GlobalObject& object : module.global_objects()) {
    object.setComdat(nullptr);
    if (&object != scheduler && !object.isDeclaration())
      object.setLinkage(llvm::GlobalValue::InternalLinkage);
  }
  scheduler->setName(entry);
}

void choose_machine(llvm::Module& module, const Architecture& architecture) {
  for (llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    function.setNotConvergent();
    function.removeFnAttr("target-features");
    function.addFnAttr("target-cpu", architecture.name);
    function.addFnAttr("tune-cpu", architecture.tuning);
    function.addFnAttr("prefer-vector-width", std::to_string(architecture.vector_bits));
    function.addFnAttr("min-legal-vector-width", std::to_string(architecture.vector_bits));
    function.addFnAttr("probe-stack", "inline-asm");
    if (function.hasInternalLinkage() && !function.hasFnAttribute(llvm::Attribute::NoInline)) {
      function.addFnAttr(llvm::Attribute::AlwaysInline);
    }
  }
}

}  // namespace

protocol::KernelCode build_for_cpu(const PortableKernel& kernel,
                                   const protocol::BuildRequest& request) {
  const Architecture& architecture = find_architecture(request.target.architecture);
  llvm::Module& module = *kernel.function.getParent();
  protocol::KernelCode code{.entry = "crosswarp_kernel",
                            .uses_variables = kernel.uses_variables,
                            .uses_messages = kernel.uses_messages};

  link_math(module);
  refuse_foreign_code(kernel.function);
  split_vectors(kernel.function);
  narrow_fences(kernel.function);
  // While `restrict` is still known.
  run_passes(module, "function(sroa,early-cse<memssa>,loop-mssa(licm))");

  StepFunction step = make_step_function(kernel.function, request.block);
  place_private_arrays(step, !request.target.thread_at_a_time);
  run_passes(module, "function(instcombine<no-verify-fixpoint>,early-cse)");
  define_arithmetic(*step.function);
  normalise_loops(*step.function);

  if (!request.target.thread_at_a_time) code.remarks = find_obstacle_to_lock_step(*step.function);
  const bool as_vectors = !request.target.thread_at_a_time && code.remarks.empty();
  if (!code.remarks.empty()) code.remarks += ", so threads run one at a time";
  llvm::StripDebugInfo(module);
  const Executor executor = as_vectors ? execute_as_vectors(step, architecture.vector_bits)
                                       : execute_thread_at_a_time(step);
  verify(module, "the CPU executor");
  const std::uint64_t contexts_offset =
      step.arena.reserve(executor.contexts * executor.context_bytes, cache_line);
  code.arena_bytes = llvm::alignTo(step.arena.size + arena_margin, protocol::cpu_arena_alignment);
  code.static_shared_bytes = step.static_shared_bytes;
  code.uses_dynamic_shared = step.uses_dynamic_shared;
  link_scheduler(module, executor,
                 {step.threads.value_or(0), executor.cuts, executor.barriers, contexts_offset,
                  executor.context_bytes, code.arena_bytes},
                 code.entry);

  choose_machine(module, architecture);
  const std::unique_ptr<llvm::TargetMachine> machine =
      make_target_machine(triple, architecture.name);
  run_passes(module,
             "globaldce,function(sroa,instsimplify,simplifycfg),always-inline,globaldce,"
             "function(sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg,jump-threading,"
             "early-cse<memssa>,loop-mssa(loop-rotate,licm),instcombine<no-verify-fixpoint>,adce,"
             "simplifycfg)",
             machine.get());
  code.code = link_shared_object(emit_code(module, *machine, llvm::CodeGenFileType::ObjectFile));
  return code;
}

}  // namespace crosswarp::compiler
