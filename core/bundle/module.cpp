// Names of bundled kernels, and their forms.
#include "core/bundle/module.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/wording.hpp"

namespace crosswarp::core::bundle {
namespace {

std::string without_spaces(std::string_view name) {
  std::string squeezed(name);
  std::erase(squeezed, ' ');
  return squeezed;
}

/// OpenCL C for any block is finished by the driver, which can then fold the shape in.
protocol::KernelCode with_block(protocol::KernelCode code, Dim3 block) {
  code.code.insert(0, fmt::format("#define CW_BLOCK_X {}u\n#define CW_BLOCK_Y {}u\n"
                                  "#define CW_BLOCK_Z {}u\n",
                                  block.x, block.y, block.z));
  code.arena_bytes *= block.volume();
  return code;
}

}  // namespace

protocol::ParsedProgram outline_of(const Module& module) {
  protocol::ParsedProgram program{.kernel_templates = module.kernel_templates,
                                  .variables = module.variables,
                                  .standalone_source = module.standalone_source};
  for (const KernelForms& kernel : module.kernels) {
    if (kernel.is_listed) program.kernels.push_back(kernel.signature);
  }
  return program;
}

const KernelForms* find_kernel(const Module& module, std::string_view name) {
  const std::string wanted = without_spaces(name);
  const auto is_wanted = [&](const std::string& known) { return without_spaces(known) == wanted; };
  std::vector<const KernelForms*> exact;
  std::vector<const KernelForms*> nested;
  for (const KernelForms& kernel : module.kernels) {
    if (std::ranges::any_of(kernel.spellings, is_wanted)) return &kernel;
    if (is_wanted(kernel.signature.name)) exact.push_back(&kernel);
    if (without_spaces(kernel.signature.name).ends_with("::" + wanted)) nested.push_back(&kernel);
  }
  const auto& found = exact.empty() ? nested : exact;
  return found.size() == 1 ? found.front() : nullptr;
}

std::string explain_missing_kernel(const Module& module, std::string_view name) {
  std::vector<std::string> names;
  for (const KernelForms& kernel : module.kernels) names.push_back(kernel.signature.name);
  const std::string advice =
      name.find_first_of("<(") != name.npos
          ? fmt::format("; add INSTANCES \"{}\" to crosswarp_embed", name)
      : std::ranges::count(names, name) > 1
          ? fmt::format(
                "; it is overloaded, so name one as \"(void(*)(int*)){}\", both here and "
                "in crosswarp_embed's INSTANCES",
                name)
          : "";
  return fmt::format("the bundle of {} has no kernel '{}', but {}{}", module.name, name,
                     spell_list(names), advice);
}

std::vector<Dim3> shapes_of(const KernelForms& kernel) {
  std::vector<Dim3> shapes;
  for (const auto& [block, code] : kernel.forms) {
    if (block) shapes.emplace_back((*block)[0], (*block)[1], (*block)[2]);
  }
  return shapes;
}

protocol::KernelCode code_for(const KernelForms& kernel, protocol::TargetKind kind,
                              std::optional<Dim3> block) {
  if (!kernel.refusal.empty()) throw CompileError(ErrorCode::unsupported, kernel.refusal, "");
  const Form* general = nullptr;
  for (const Form& form : kernel.forms) {
    if (!form.block) general = &form;
    if (block && form.block == Shape{block->x, block->y, block->z}) return form.code;
  }
  if (general == nullptr) {
    throw Error(ErrorCode::not_found,
                fmt::format("{} is bundled with no code for this block", kernel.signature.name));
  }
  return kind == protocol::TargetKind::opencl && block ? with_block(general->code, *block)
                                                       : general->code;
}

}  // namespace crosswarp::core::bundle
