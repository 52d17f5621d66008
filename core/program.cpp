// Programs: choosing the compiler, and handing out kernels and variables.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/allocation.hpp"
#include "core/arguments.hpp"
#include "core/device_state.hpp"
#include "core/program_state.hpp"
#include "core/trace.hpp"
#include "core/wording.hpp"

namespace crosswarp {
namespace core {

std::shared_ptr<ProgramState> ProgramState::create(DeviceState& device,
                                                   protocol::ParseRequest request,
                                                   Compiler compiler,
                                                   std::shared_ptr<const bundle::Module> bundled) {
  request.target = device.target();
  device.pool().poll();
  auto state =
      std::make_shared<ProgramState>(device, std::move(request), compiler, std::move(bundled));
  return {state.get(), [state](ProgramState* program) mutable {
            program->device.pool().retire(std::move(state), program->uses.take());
          }};
}

ProgramState::ProgramState(DeviceState& device, protocol::ParseRequest origin, Compiler compiler,
                           std::shared_ptr<const bundle::Module> bundled)
    : device(device), request(std::move(origin)), compiler(compiler), name(request.name) {
  if (bundled) {
    name = bundled->name;
    source.emplace(request, device.title(), std::move(bundled));
    return;
  }
  const bool vendor_is_option =
      compiler == Compiler::automatic && request.dialect == protocol::Dialect::cuda;
  if (compiler == Compiler::vendor ||
      (vendor_is_option && device.backend().prefers_vendor_compiler)) {
    compile_with_vendor();
    try {
      outline.emplace(request, device.title());
    } catch (const Error&) {
      // Arguments are then checked by their sizes alone.
    }
    return;
  }
  try {
    warnings = source.emplace(request, device.title()).program().warnings;
  } catch (const CompileError& error) {
    if (!vendor_is_option) throw;
    fall_back_to_vendor(error);
    return;
  }
  if (!vendor_is_option) return;
  try {
    source->kernels();
  } catch (const CompileError& error) {
    // Some kernels need a header that only the vendor may have. Without it, the others still serve.
    try {
      fall_back_to_vendor(error);
      outline = std::exchange(source, std::nullopt);
    } catch (const CompileError&) {
      // The warnings name them.
    }
  }
}

void ProgramState::compile_with_vendor() {
  if (request.dialect == protocol::Dialect::cuda) {
    const TracedCompile span("vendor compile", name);
    vendor_program = device.guarded([&] { return device.backend().vendor_compile(request); });
  }
  if (!vendor_program) {
    throw Error(ErrorCode::unsupported,
                fmt::format("{} has no vendor's compiler for {}; NVRTC builds CUDA C++ on cuda",
                            device.title(), name));
  }
  warnings = vendor_program->warnings;
}

void ProgramState::fall_back_to_vendor(const CompileError& error) {
  try {
    compile_with_vendor();
  } catch (const Error&) {
    throw error;
  }
  warnings = fmt::format("{} was compiled by NVRTC, because Crosswarp's compiler failed: {}\n{}",
                         name, error.what(), warnings);
}

void ProgramState::add_outline(protocol::KernelSignature& signature) const {
  const auto agree = [](const protocol::Parameter& ours, const protocol::Parameter& vendors) {
    const bool is_value = ours.kind == protocol::ParameterKind::value;
    // The vendor's texture objects are not Crosswarp's.
    return public_kind(ours) != ParameterKind::texture &&
           vendors.type.size == (is_value ? ours.type.size : sizeof(std::uint64_t));
  };
  try {
    protocol::KernelSignature ours = outline->find_kernel(signature.name).signature;
    if (std::ranges::equal(ours.parameters, signature.parameters, agree))
      signature = std::move(ours);
  } catch (const CompileError&) {
    // Only the vendor's compiler sees this kernel.
  }
}

std::unique_ptr<KernelState> ProgramState::make_kernel(std::string_view kernel_name) {
  if (source) return std::make_unique<KernelState>(*this, source->find_kernel(kernel_name));
  if (auto entry = device.guarded([&] { return vendor_program->kernel(kernel_name); })) {
    if (outline) add_outline(entry->signature);
    return std::make_unique<KernelState>(*this, std::move(*entry));
  }
  throw CompileError(ErrorCode::not_found,
                     fmt::format("{} has no kernel '{}'; its kernels are {}", name, kernel_name,
                                 spell_list(vendor_program->kernel_names)),
                     "");
}

KernelState& ProgramState::kernel(std::string_view kernel_name) {
  refuse_forked_child();
  const std::lock_guard lock(kernels_mutex_);
  auto found = kernels_.find(kernel_name);
  if (found == kernels_.end())
    found = kernels_.emplace(kernel_name, make_kernel(kernel_name)).first;
  return *found->second;
}

const AnyBuffer& ProgramState::variable_buffer() {
  if (has_variable_buffer_.load(std::memory_order_acquire)) return variable_buffer_;
  refuse_forked_child();
  const std::lock_guard lock(variables_mutex_);
  if (has_variable_buffer_) return variable_buffer_;

  std::size_t bytes = 0;
  std::vector<DeviceState::Patch> patches;
  for (const protocol::Variable& variable : source->program().variables) {
    bytes = std::max(bytes, variable.offset + variable.type.size);
    patches.push_back({variable.offset, variable.initial_bytes});
  }
  variable_buffer_ = allocate_buffer(device, bytes, 1);
  if (bytes != 0) place_of(variable_buffer_).memory->holds_variables = true;
  device.initialise(variable_buffer_, patches);
  has_variable_buffer_.store(true, std::memory_order_release);
  return variable_buffer_;
}

}  // namespace core

namespace {

using core::Access;

core::ProgramState& state_of(const Program& program) { return Access::state(program, "program"); }

Program create(const Device& device, protocol::ParseRequest request, Compiler compiler) {
  return Access::handle<Program>(
      core::ProgramState::create(Access::state(device), std::move(request), compiler));
}

[[noreturn]] void refuse_variable(const Program& program, std::string_view name,
                                  std::string_view how_many) {
  std::vector<std::string> names;
  for (const Variable& variable : program.variables()) names.push_back(variable.name);
  throw Error(ErrorCode::not_found,
              fmt::format("{} has {} variable '{}'{}", state_of(program).name, how_many, name,
                          names.empty() ? "" : "; its variables are " + core::spell_list(names)));
}

/// The memory of a vendor's variable is part of its program.
struct VendorVariable {
  std::shared_ptr<core::ProgramState> program;
  std::unique_ptr<backend::Memory> memory;
};

}  // namespace

Program Program::from_file(const Device& device, const std::string& path,
                           const CompileOptions& options) {
  return create(device, core::request_for_file(path, options), options.compiler);
}

Program Program::from_source(const Device& device, std::string_view source,
                             const CompileOptions& options) {
  return create(device, core::request_for_text(source, options), options.compiler);
}

Kernel Program::kernel(std::string_view name) const {
  core::KernelState& kernel = state_of(*this).kernel(name);
  return Access::handle<Kernel>(std::shared_ptr<core::KernelState>(state_, &kernel));
}

AnyBuffer Program::variable_bytes(std::string_view name, Scalar scalar,
                                  std::size_t element_size) const {
  core::ProgramState& state = state_of(*this);
  Type type;
  AnyBuffer buffer;
  if (state.source) {
    const auto found = core::look_up(state.source->program().variables, name);
    if (found.size() != 1) refuse_variable(*this, name, found.empty() ? "no" : "more than one");
    type = core::public_type(found.front()->type);
    buffer = Access::slice(state.variable_buffer(), found.front()->offset, type.size);
    state.variables_shared_ = true;
  } else {
    auto found = state.device.guarded([&] {
      const std::lock_guard lock(state.kernels_mutex_);
      return state.vendor_program->variable(name);
    });
    if (!found) refuse_variable(*this, name, "no");
    type = {core::spell_count(found->bytes, "byte"), Scalar::none, found->bytes};
    const auto owner =
        std::make_shared<VendorVariable>(VendorVariable{state_, std::move(found->memory)});
    const std::shared_ptr<backend::Memory> memory(owner, owner->memory.get());
    buffer = Access::buffer(std::make_shared<core::Allocation>(state.device, memory), type.size);
  }

  if (!core::can_view(type, scalar, element_size)) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("the variable {} is {}, but was asked for as {}", name, type.name,
                            core::spell_element(scalar, element_size)));
  }
  return buffer;
}

std::vector<std::string> Program::kernel_names() const {
  if (!state_of(*this).source) return state_->vendor_program->kernel_names;
  std::vector<std::string> names;
  for (const auto& kernel : state_->source->program().kernels) names.push_back(kernel.name);
  return names;
}

std::vector<std::string> Program::kernel_template_names() const {
  const auto& parsed = state_of(*this).source ? state_->source : state_->outline;
  return parsed ? parsed->program().kernel_templates : std::vector<std::string>();
}

std::vector<Variable> Program::variables() const {
  const auto& parsed = state_of(*this).source ? state_->source : state_->outline;
  if (!parsed) return {};
  std::vector<Variable> all;
  for (const auto& variable : parsed->program().variables) {
    if (!variable.name.empty()) all.push_back({variable.name, core::public_type(variable.type)});
  }
  return all;
}

const std::string& Program::warnings() const { return state_of(*this).warnings; }
Device Program::device() const { return Access::handle(state_of(*this).device); }

}  // namespace crosswarp
