// Which kernels and forms a module gets, and what its code asks of a device.
#include "core/bundle/module_compiler.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "core/bundle/common_blocks.hpp"
#include "core/bundle/format.hpp"
#include "core/bundle/module.hpp"
#include "core/bundle/targets.hpp"
#include "core/source.hpp"

namespace crosswarp::core::bundle {
namespace {

using protocol::TargetKind;

constexpr DeviceLimits widest_limits{.max_threads = 1024, .max_block = {1024, 1024, 1024}};

/// "sum" for "blas::sum<float>", and for "(void(*)(int*))sum".
std::string_view stem_of(std::string_view name) {
  if (name.starts_with('(')) name.remove_prefix(name.rfind(')') + 1);
  name = name.substr(0, name.find('<'));
  name = name.substr(0, name.find_last_not_of(' ') + 1);
  return name.substr(name.find_last_of(": ") + 1);
}

bool allows(const protocol::KernelSignature& signature, Dim3 block) {
  return signature.max_threads == 0 || block.volume() <= signature.max_threads;
}

/// The least that a device must offer to run the module.
protocol::Target needs_of(const Module& module, protocol::Target target) {
  if (target.kind == TargetKind::opencl) target.fp64 = target.int64_atomics = false;
  for (const KernelForms& kernel : module.kernels) {
    for (const auto& [block, compiled] : kernel.forms) {
      const std::string& code = compiled.code;
      if (target.kind == TargetKind::opencl) {
        target.fp64 |= code.find("EXTENSION cl_khr_fp64") != code.npos;
        target.int64_atomics |= code.find("EXTENSION cl_khr_int64") != code.npos;
      } else if (target.kind == TargetKind::ptx) {
        constexpr std::string_view mark = "\n.version ";
        char* dot = nullptr;
        const auto major = std::strtoul(&code.at(code.find(mark) + mark.size()), &dot, 10);
        target.ptx_version = std::max<std::uint32_t>(
            target.ptx_version, 10 * major + std::strtoul(dot + 1, nullptr, 10));
        if (code.find("\n.target sm_90a") != code.npos) target.architecture = "sm_90a";
      }
    }
  }
  return target;
}

class ModuleCompiler {
 public:
  ModuleCompiler(const ModuleOrder& order, const protocol::Target& target, CompiledModule& result)
      : order_(order),
        result_(result),
        is_lesser_(!target.fp64 || !target.int64_atomics),
        source_(with_target(order.request, target), "the target " + describe(target)) {}

  Module run() {
    const protocol::ParsedProgram& program = source_.program();
    module_ = {.name = order_.name,
               .fast_math = order_.request.fast_math,
               .debug = order_.request.debug,
               .kernel_templates = program.kernel_templates,
               .variables = program.variables,
               .standalone_source = order_.keep_source ? program.standalone_source : ""};
    for (const protocol::Dependency& file : program.dependencies) {
      if (file.hash) result_.files.insert(file.path);
    }
    for (const SourceKernel& kernel : source_.kernels()) add_kernel(kernel).is_listed = true;
    if (order_.kind == PartKind::library) module_.kernels.at(0).spellings = {order_.name};
    for (const std::string& instance : order_.instances) add_instance(instance);
    if (!is_lesser_) {
      result_.warnings = program.warnings;
      result_.kernel_count = module_.kernels.size();
      result_.kernel_templates = program.kernel_templates;
    }
    return std::move(module_);
  }

 private:
  static protocol::ParseRequest with_target(protocol::ParseRequest request,
                                            const protocol::Target& target) {
    request.target = target;
    return request;
  }

  bool has_stem(std::string_view stem) const {
    const auto is_same = [&](std::string_view name) { return stem_of(name) == stem; };
    return std::ranges::any_of(source_.program().kernel_templates, is_same) ||
           std::ranges::any_of(source_.program().kernels, is_same,
                               &protocol::KernelSignature::name);
  }

  void add_instance(const std::string& instance) {
    if (!has_stem(stem_of(instance))) return;
    SourceKernel kernel;
    try {
      kernel = source_.find_kernel(instance);
    } catch (const CompileError& error) {
      if (error.code() != ErrorCode::not_found && !is_lesser_) throw;
      result_.misses.emplace(instance, error);
      return;
    }
    result_.found.insert(instance);
    const auto known =
        std::ranges::find(module_.kernels, kernel.signature.symbol,
                          [](const KernelForms& forms) { return forms.signature.symbol; });
    (known != module_.kernels.end() ? *known : add_kernel(kernel, instance))
        .spellings.push_back(instance);
  }

  /// The order's shapes for a kernel, which are checked whether or not the target has a use for
  /// them.
  std::vector<Dim3> named_shapes(const protocol::KernelSignature& signature,
                                 const std::string& spelling) {
    const Module alone{.kernels = {{signature, {spelling}}}};
    std::vector<Dim3> shapes;
    for (const auto& [block, name] : order_.blocks) {
      if (name.empty() ? !allows(signature, block) || signature.required_block
                       : name != stem_of(signature.name) && find_kernel(alone, name) == nullptr) {
        continue;
      }
      check_block(block, signature, widest_limits, "a bundle");
      result_.found.insert(name);
      shapes.push_back(block);
    }
    return shapes;
  }

  /// No shape stands for the form that takes any.
  std::vector<std::optional<Dim3>> shapes_for(const SourceKernel& kernel,
                                              const std::string& spelling) {
    const protocol::KernelSignature& signature = kernel.signature;
    const TargetKind kind = source_.request().target.kind;
    const std::vector<Dim3> named = named_shapes(signature, spelling);
    if (kind == TargetKind::ptx) return {std::nullopt};
    if (signature.required_block) return {typical_block(signature, 0)};
    if (order_.kind == PartKind::library) return {named.begin(), named.end()};
    std::vector<std::optional<Dim3>> shapes{std::nullopt};
    // An OpenCL driver is told the shape, and folds it in.
    if (kind == TargetKind::opencl) return shapes;
    for (const Dim3 block : named.empty() ? common_blocks(kernel) : named) {
      if (allows(signature, block) && std::ranges::find(shapes, block) == shapes.end()) {
        shapes.emplace_back(block);
      }
    }
    return shapes;
  }

  KernelForms& add_kernel(const SourceKernel& kernel, const std::string& spelling = "") {
    KernelForms forms{.signature = kernel.signature};
    try {
      for (const std::optional<Dim3> block : shapes_for(kernel, spelling)) {
        Form& form = forms.forms.emplace_back(Form{.code = source_.build(kernel, block)});
        if (block) form.block = {block->x, block->y, block->z};
      }
    } catch (const CompileError& error) {
      if (error.code() != ErrorCode::unsupported) throw;
      // A driver that is given the source itself may yet build it.
      if (!is_lesser_ && module_.standalone_source.empty()) {
        throw CompileError(error.code(),
                           fmt::format("{}; name the targets that can run it in TARGETS, or with "
                                       "--target",
                                       error.what()),
                           error.log());
      }
      forms.forms.clear();
      forms.refusal = error.what();
    }
    return module_.kernels.emplace_back(std::move(forms));
  }

  const ModuleOrder& order_;
  CompiledModule& result_;
  /// Whether the target lacks a feature. Only the kernels that can do without are then of use.
  bool is_lesser_;
  ParsedSource source_;
  Module module_;
};

/// Every GPU that has a flavour of its own has both features.
bool may_lack_features(const protocol::Target& target) {
  return target.kind == TargetKind::opencl &&
         (target.flavour == protocol::OpenclFlavour::local_memory ||
          target.flavour == protocol::OpenclFlavour::sub_groups);
}

void add_lesser_parts(const ModuleOrder& order, CompiledModule& result) {
  protocol::Target device = order.request.target;
  for (const auto& [fp64, int64_atomics] :
       {std::pair(true, false), {false, true}, {false, false}}) {
    device.fp64 = fp64;
    device.int64_atomics = int64_atomics;
    const auto serves_it = [&](const Part& part) { return serves(part.target, device); };
    if ((order.needs_fp64 && !fp64) || std::ranges::any_of(result.parts, serves_it)) continue;
    try {
      const Module module = ModuleCompiler(order, device, result).run();
      result.parts.push_back(pack(order.kind, module, needs_of(module, device)));
    } catch (const CompileError& error) {
      // OpenCL C that names `double` is no program at all for such a device.
      if (error.code() == ErrorCode::internal) throw;
    }
  }
}

}  // namespace

CompiledModule compile_module(const ModuleOrder& order) {
  const protocol::Target& target = order.request.target;
  CompiledModule result;
  const Module module = ModuleCompiler(order, target, result).run();
  result.parts.push_back(pack(order.kind, module, needs_of(module, target)));
  if (may_lack_features(target)) add_lesser_parts(order, result);
  return result;
}

}  // namespace crosswarp::core::bundle
