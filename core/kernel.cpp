// Kernels: building and loading the code that each block shape needs.
#include <fmt/core.h>

#include <algorithm>

#include "core/access.hpp"
#include "core/bundle/module.hpp"
#include "core/device_state.hpp"
#include "core/program_state.hpp"
#include "core/trace.hpp"
#include "core/wording.hpp"

namespace crosswarp {
namespace core {
namespace {

/// A kernel on the CPU that sees more block shapes than this runs the rest in its any-shape form.
constexpr int most_cpu_shapes = 8;

std::vector<Parameter> public_parameters(const protocol::KernelSignature& signature) {
  std::vector<Parameter> parameters;
  for (const protocol::Parameter& parameter : signature.parameters) {
    if (parameter.spelling.empty()) {
      parameters.push_back({parameter.name, spell_count(parameter.type.size, "byte"),
                            ParameterKind::untyped, public_type(parameter.type)});
    } else {
      parameters.push_back({parameter.name, parameter.spelling, public_kind(parameter),
                            public_type(parameter.type), parameter.read_only});
    }
  }
  return parameters;
}

bool accepts(const backend::Kernel& kernel, Dim3 block) {
  const Dim3 most = kernel.max_block.value_or(block);
  return block.volume() <= kernel.max_threads && block.x <= most.x && block.y <= most.y &&
         block.z <= most.z;
}

}  // namespace

ParameterKind public_kind(const protocol::Parameter& parameter) {
  switch (parameter.kind) {
    case protocol::ParameterKind::value: return ParameterKind::value;
    case protocol::ParameterKind::local_pointer: return ParameterKind::local_pointer;
    case protocol::ParameterKind::pointer: break;
  }
  return parameter.type.name.ends_with("__cw_texture") ? ParameterKind::texture
                                                       : ParameterKind::pointer;
}

KernelState::KernelState(ProgramState& program, SourceKernel source)
    : program_(program),
      source_(std::move(source)),
      parameters_(public_parameters(source_.signature)),
      may_yet_pass_through_(!source_.program->standalone_source.empty()) {}

KernelState::KernelState(ProgramState& program, backend::VendorProgram::Entry entry)
    : program_(program),
      source_{nullptr, std::move(entry.signature)},
      parameters_(public_parameters(source_.signature)) {
  add(std::make_unique<LoadedKernel>(LoadedKernel{.kernel = std::move(entry.kernel)}));
}

const LoadedKernel* KernelState::find(Dim3 block, bool may_pass_through) const {
  const LoadedKernel* best = nullptr;
  for (const auto* loaded = newest_.load(std::memory_order_acquire); loaded != nullptr;
       loaded = loaded->older.get()) {
    if (loaded->passed_through) {
      if (may_pass_through && accepts(*loaded->kernel, block)) return loaded;
    } else if (loaded->block == block || (!loaded->block && best == nullptr)) {
      best = loaded;
    }
  }
  return best;
}

const LoadedKernel& KernelState::load(Dim3 block, bool has_offsets) {
  DeviceState& device = program_.device;
  check_block(block, source_.signature, device.limits(), device.info().id);

  const bool may_pass_through = !has_offsets && program_.may_pass_through();
  const LoadedKernel* loaded =
      may_pass_through && may_yet_pass_through_ ? nullptr : find(block, may_pass_through);
  if (loaded == nullptr) {
    loaded = device.guarded([&] {
      const std::lock_guard lock(mutex_);
      return &load_new(block, may_pass_through);
    });
  }
  if (block.volume() > loaded->kernel->max_threads) {
    throw Error(ErrorCode::limit_exceeded,
                fmt::format("{}: the block has {} threads, but {} has the resources for at most {} "
                            "of this kernel's",
                            name(), block.volume(), device.info().id, loaded->kernel->max_threads));
  }
  return *loaded;
}

const LoadedKernel& KernelState::load_new(Dim3 block, bool may_pass_through) {
  if (may_pass_through && may_yet_pass_through_) {
    pass_through();
    may_yet_pass_through_ = false;
  }
  if (const LoadedKernel* loaded = find(block, may_pass_through)) return *loaded;
  const std::optional<Dim3> shape = shape_to_build(block);
  if (!shape && source_.bundled != nullptr &&
      program_.source->request().target.kind == protocol::TargetKind::cpu) {
    remark(
        fmt::format("a block of {} runs the slower code for any shape, since it is not among the "
                    "BLOCKS of crosswarp_embed",
                    spell_shape(block)));
    // Once that form is loaded, no other is looked for.
    for (const Dim3 other : bundle::shapes_of(*source_.bundled)) {
      if (find(other, false) == nullptr) add(build(other));
    }
  }
  return add(build(shape));
}

void KernelState::pass_through() {
  const protocol::ParseRequest& request = program_.source->request();
  const protocol::KernelCode code{source_.program->standalone_source, name()};
  const TracedCompile span("load", name());
  try {
    auto kernel = program_.device.backend().load({.compiled = code,
                                                  .passed_through = true,
                                                  .fast_math = request.fast_math,
                                                  .debug = request.debug});
    add(std::make_unique<LoadedKernel>(
        LoadedKernel{.passed_through = true, .kernel = std::move(kernel)}));
  } catch (const CompileError& error) {
    remark(
        fmt::format("the driver refused the source, so Crosswarp compiled it: {}", error.what()));
  }
}

std::optional<Dim3> KernelState::shape_to_build(Dim3 block) const {
  switch (program_.source->request().target.kind) {
    case protocol::TargetKind::ptx: return std::nullopt;
    case protocol::TargetKind::opencl: return block;
    case protocol::TargetKind::cpu: break;
  }
  if (source_.bundled != nullptr) {
    const bool has_own = std::ranges::count(bundle::shapes_of(*source_.bundled), block) != 0;
    return has_own ? std::optional(block) : std::nullopt;
  }
  int shapes = 0;
  for (const auto* loaded = loaded_.get(); loaded != nullptr; loaded = loaded->older.get())
    ++shapes;
  return shapes < most_cpu_shapes ? std::optional(block) : std::nullopt;
}

std::unique_ptr<LoadedKernel> KernelState::build(std::optional<Dim3> block) {
  const DeviceState& device = program_.device;
  const protocol::ParseRequest& request = program_.source->request();
  const protocol::KernelCode code = program_.source->build(source_, block);
  // Some drivers crash on such a kernel instead of refusing it.
  if (code.static_shared_bytes > device.limits().max_shared_bytes) {
    throw Error(ErrorCode::limit_exceeded,
                fmt::format("{}: the kernel has {} bytes of static shared memory, but {} allows at "
                            "most {}",
                            name(), code.static_shared_bytes, device.info().id,
                            device.limits().max_shared_bytes));
  }
  const TracedCompile span("load", name());
  auto kernel = device.backend().load(
      {.compiled = code, .block = block, .fast_math = request.fast_math, .debug = request.debug});
  kernel->static_shared_bytes = std::max(kernel->static_shared_bytes, code.static_shared_bytes);
  remark(code.remarks);
  return std::make_unique<LoadedKernel>(
      LoadedKernel{block, false, std::move(kernel), code.uses_variables, code.uses_messages});
}

const LoadedKernel& KernelState::add(std::unique_ptr<LoadedKernel> loaded) {
  loaded->older = std::move(loaded_);
  loaded_ = std::move(loaded);
  newest_.store(loaded_.get(), std::memory_order_release);
  return *loaded_;
}

void KernelState::remark(const std::string& text) {
  if (remarks_.find(text) != std::string::npos) return;
  if (!remarks_.empty() && !remarks_.ends_with('\n')) remarks_ += '\n';
  remarks_ += text;
}

std::string KernelState::remarks() {
  refuse_forked_child();
  const std::lock_guard lock(mutex_);
  return remarks_;
}

const LoadedKernel& KernelState::inspect(Dim3 block) {
  DeviceState& device = program_.device;
  check_block(block, source_.signature, device.limits(), device.info().id);
  return device.guarded([&]() -> const LoadedKernel& {
    const std::lock_guard lock(mutex_);
    return load_new(block, program_.may_pass_through());
  });
}

KernelLimits KernelState::limits(std::optional<Dim3> block) {
  const DeviceLimits& device = program_.device.limits();
  const protocol::KernelSignature& signature = source_.signature;
  const Dim3 shape = block.value_or(typical_block(signature, device.max_threads));
  const LoadedKernel& loaded = inspect(shape);

  const std::size_t fixed = std::min(loaded.kernel->static_shared_bytes, device.max_shared_bytes);
  KernelLimits limits{device.max_threads, fixed, device.max_shared_bytes - fixed};
  if (signature.max_threads != 0)
    limits.max_threads = std::min(limits.max_threads, signature.max_threads);
  // Code for one shape says nothing about larger ones, unless it cannot even run its own.
  if (!loaded.block || loaded.kernel->max_threads < shape.volume()) {
    limits.max_threads = std::min(limits.max_threads, loaded.kernel->max_threads);
  }
  if (signature.required_block) {
    limits.required_block = shape;
    limits.max_threads = static_cast<std::uint32_t>(shape.volume());
  }
  return limits;
}

}  // namespace core

namespace {

core::KernelState& state_of(const Kernel& kernel) { return core::Access::state(kernel, "kernel"); }

}  // namespace

const std::string& Kernel::name() const { return state_of(*this).name(); }
const std::vector<Parameter>& Kernel::parameters() const { return state_of(*this).parameters(); }
Device Kernel::device() const { return core::Access::handle(state_of(*this).program().device); }
void Kernel::prepare(Dim3 block) const { state_of(*this).load(block, false); }
KernelLimits Kernel::limits(std::optional<Dim3> block) const {
  return state_of(*this).limits(block);
}
Occupancy Kernel::occupancy(Dim3 block, std::size_t shared_bytes) const {
  return state_of(*this).occupancy(block, shared_bytes);
}
Dim3 Kernel::suggest_block(std::size_t shared_bytes) const {
  return state_of(*this).suggest_block(shared_bytes);
}
std::string Kernel::remarks() const { return state_of(*this).remarks(); }

}  // namespace crosswarp
