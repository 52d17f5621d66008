// The pipeline from the front end's module to a portable kernel.
#include "compiler/passes/portable_kernel.hpp"

#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include "compiler/failure.hpp"
#include "compiler/passes/accessed_parts.hpp"
#include "compiler/passes/annotations.hpp"
#include "compiler/passes/expand_constants.hpp"
#include "compiler/passes/expand_copies.hpp"
#include "compiler/passes/expose_variables.hpp"
#include "compiler/passes/follow_shuffles.hpp"
#include "compiler/passes/fuse_products.hpp"
#include "compiler/passes/globals.hpp"
#include "compiler/passes/infer_address_spaces.hpp"
#include "compiler/passes/inline_calls.hpp"
#include "compiler/passes/isolate_kernel.hpp"
#include "compiler/passes/keep_lanes_in_step.hpp"
#include "compiler/passes/link_math.hpp"
#include "compiler/passes/lower_builtins.hpp"
#include "compiler/passes/lower_messages.hpp"
#include "compiler/passes/mark_accesses.hpp"
#include "compiler/passes/mark_functions.hpp"
#include "compiler/passes/normalise_control_flow.hpp"
#include "compiler/passes/opencl_builtins.hpp"
#include "compiler/passes/pack_halves.hpp"
#include "compiler/passes/parameters.hpp"
#include "compiler/passes/refuse_unsupported.hpp"
#include "compiler/passes/run_passes.hpp"
#include "compiler/passes/split_aggregates.hpp"
#include "compiler/passes/unroll_loops.hpp"
#include "compiler/passes/widen_bit_vectors.hpp"

namespace crosswarp::compiler {
namespace {

/// Unrolling a loop may make the bounds of the loops in it constant, or a callee known.
constexpr int most_rounds = 6;

/// None of these passes duplicates, merges or moves a convergent call.
void simplify(llvm::Function& kernel) {
  run_passes(*kernel.getParent(),
             "function(sroa,sccp,early-cse<memssa>,simplifycfg,instcombine<no-verify-fixpoint>,"
             "adce,simplifycfg),globaldce");
}

void flatten(llvm::Function& kernel, const protocol::BuildRequest& request) {
  llvm::Module& module = *kernel.getParent();
  if (is_opencl_c(module)) replace_opencl_builtins(module);
  isolate_kernel(kernel);
  if (request.debug && request.target.kind == protocol::TargetKind::cpu) expose_variables(module);
  if (request.target.checks) {
    mark_functions(module);
    narrow_indexed_vectors(module);
  }
  if (is_opencl_c(module)) link_opencl_builtins(module);
  if (!inline_calls(kernel)) run_passes(module, "function(mem2reg)");
  expand_short_copies(kernel);
  if (request.target.checks) keep_stray_accesses(kernel);
  run_passes(module, "function(sroa,instsimplify)");
  fuse_products(kernel);
  lower_builtins(kernel, request.block);
  settle_globals(module);
  guard_parameters(kernel);
}

void optimise(llvm::Function& kernel, const protocol::BuildRequest& request) {
  for (int round = 0; round < most_rounds; ++round) {
    simplify(kernel);
    const bool inlined = inline_calls(kernel);
    if (inlined) fuse_products(kernel);
    lower_builtins(kernel, request.block);
    run_passes(*kernel.getParent(), "function(loop(loop-rotate))");
    if (!unroll_loops(kernel, request.block.has_value()) && !inlined) break;
  }
  simplify(kernel);
}

/// The only hints that passes make anew are assumptions, from the branches that they remove.
void remove_assumptions(llvm::Function& kernel) {
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(kernel))) {
    if (llvm::isa<llvm::AssumeInst>(instruction)) instruction.eraseFromParent();
  }
}

}  // namespace

void restore_portable_form(llvm::Function& kernel) {
  remove_assumptions(kernel);
  expand_copies(kernel);
  normalise_control_flow(kernel);
  split_aggregates(kernel);
  widen_bit_vectors(kernel);
  run_passes(*kernel.getParent(), "function(dce),globaldce");
  expand_constants(kernel);
}

PortableKernel make_portable_kernel(llvm::Module& module, const protocol::BuildRequest& request) {
  llvm::Function* source = module.getFunction(request.symbol);
  if (!source || source->isDeclaration()) internal_error("the IR has no kernel " + request.symbol);
  const LaunchBounds bounds = launch_bounds_of(*source);

  flatten(*source, request);
  protocol::CheckTable checks;
  if (request.target.checks) checks = mark_accesses(*source);
  optimise(*source, request);
  refuse_unsupported(*source, request.target);
  if (request.target.checks) follow_shuffles(*source);

  const bool uses_variables = has_variables(module);
  const bool uses_messages = sends_messages(*source);
  llvm::Function& kernel = rewrite_parameters(*source, uses_variables + uses_messages);
  if (uses_messages) lower_messages(kernel, *std::prev(kernel.arg_end()), request.target);
  expand_copies(kernel);
  make_address_tables_private(kernel);
  split_aggregates(kernel);
  if (uses_variables) lower_variables(kernel, *std::prev(kernel.arg_end(), 1 + uses_messages));
  if (is_opencl_c(module)) merge_constant_space(kernel);
  infer_address_spaces(kernel);
  pack_halves(kernel);
  simplify(kernel);

  keep_lanes_in_step(kernel);
  restore_portable_form(kernel);
  verify(module, "making the kernel portable");
  return {kernel,           uses_variables, uses_messages, bounds.max_threads, bounds.min_blocks,
          std::move(checks)};
}

}  // namespace crosswarp::compiler
