// The OpenCL target, from top to bottom. docs/architecture.md describes what it writes.
#include <llvm/IR/Function.h>

#include "compiler/passes/link_math.hpp"
#include "compiler/passes/run_passes.hpp"
#include "compiler/targets/opencl/flavour.hpp"
#include "compiler/targets/opencl/form.hpp"
#include "compiler/targets/opencl/kernel_text.hpp"
#include "compiler/targets/opencl/legalise.hpp"
#include "compiler/targets/opencl/lower_atomics.hpp"
#include "compiler/targets/opencl/lower_primitives.hpp"
#include "compiler/targets/opencl/own_counters.hpp"
#include "compiler/targets/opencl/place_pointers.hpp"
#include "compiler/targets/targets.hpp"

namespace crosswarp::compiler {

protocol::KernelCode build_for_opencl(const PortableKernel& kernel,
                                      const protocol::BuildRequest& request) {
  llvm::Function& function = kernel.function;
  const protocol::Target& target = request.target;

  if (!has_vendor_math(target)) link_loose_math(*function.getParent());
  opencl::legalise(function, target);
  if (!opencl::is_gpu(target.flavour)) opencl::own_counters(function);
  const opencl::ChosenForm chosen = opencl::apply_form(function, target.flavour);
  const opencl::KernelPlan plan{target.flavour, chosen.form, request.block};
  opencl::lower_primitives(function, plan);
  opencl::lower_atomics(function, target);
  run_passes(*function.getParent(), "function(dce)");
  opencl::place_pointers(function);
  verify(*function.getParent(), "lowering for OpenCL");

  protocol::KernelCode code = opencl::write_kernel(function, plan);
  code.uses_variables = kernel.uses_variables;
  code.uses_messages = kernel.uses_messages;
  if (chosen.form != opencl::Form::direct) {
    code.remarks = chosen.reason + ", so the kernel is " +
                   (chosen.form == opencl::Form::stepped ? "stepped" : "predicated");
  }
  return code;
}

}  // namespace crosswarp::compiler
