// A launch, from the user's arguments to the backend's. Once the code is loaded, a launch with an
// ordinary number of arguments allocates nothing and takes only its queue's lock.
#include <crosswarp/queue.hpp>

#include <fmt/core.h>

#include <algorithm>

#include "core/arguments.hpp"
#include "core/array_state.hpp"
#include "core/bounded_list.hpp"
#include "core/program_state.hpp"
#include "core/queue_state.hpp"
#include "core/texture_state.hpp"
#include "core/traced_queue.hpp"
#include "core/wording.hpp"

namespace crosswarp {
namespace core {
namespace {

void check_grid(const KernelState& kernel, Dim3 grid) {
  const DeviceState& device = kernel.program().device;
  const Dim3 most = device.limits().max_grid;
  constexpr std::uint64_t most_blocks = std::uint64_t{1} << 63;
  if (grid.x <= most.x && grid.y <= most.y && grid.z <= most.z && grid.volume() < most_blocks)
    return;
  throw Error(ErrorCode::limit_exceeded,
              fmt::format("{}: the grid has {} blocks, but the extents on {} stop at {}, and their "
                          "product at 2^63",
                          kernel.name(), spell_shape(grid), device.info().id, spell_shape(most)));
}

class Launcher {
 public:
  Launcher(QueueState& queue, KernelState& kernel, const Launch& shape)
      : queue_(queue),
        kernel_(kernel),
        shape_(shape),
        shared_bytes_(shape.shared_bytes),
        checked_(kernel.parameters().size() + hidden_arguments),
        arguments_(kernel.parameters().size() + hidden_arguments),
        reached_(kernel.parameters().size() + shape.uses.size()) {}

  void check(std::span<const Argument> arguments) {
    const DeviceState& device = kernel_.program().device;
    if (&device != &queue_.device()) {
      throw Error(ErrorCode::invalid_argument,
                  fmt::format("{}: the kernel was built for {}, but the queue is on {}",
                              kernel_.name(), device.info().id, queue_.device().info().id));
    }
    check_grid(kernel_, shape_.grid);
    const std::vector<Parameter>& parameters = kernel_.parameters();
    check_argument_count(kernel_.name(), parameters, arguments.size());
    for (std::size_t index = 0; index < arguments.size(); ++index) {
      const CheckedArgument& checked = checked_.append([&] {
        return check_argument({kernel_.name(), index, parameters[index], &device},
                              arguments[index]);
      });
      has_offsets_ |= checked.allocation != nullptr && checked.word != 0;
      has_locals_ |= checked.kind == CheckedArgument::Kind::local;
      has_arrays_ |= checked.array != nullptr;
    }
  }

  /// These are the handles of the queue and of the kernel.
  void run(const Queue& queue_handle, const Kernel& handle) {
    const LoadedKernel& loaded = kernel_.load(shape_.block, has_offsets_);
    name_for_trace(*loaded.kernel, kernel_.name());
    place_local_memory(loaded);
    if (has_arrays_) acquire_arrays(queue_handle);
    if (loaded.uses_variables) add_hidden(kernel_.program().variable_buffer());
    if (loaded.uses_messages) add_hidden(queue_.message_buffer());

    queue_.submit([&](backend::Queue& queue) {
      queue_.hold(kernel_.program().uses, Access::owner(handle));
      for (const AnyBuffer& buffer : shape_.uses) reach(buffer);
      for (CheckedArgument& argument : checked_) {
        arguments_.append([&] { return bind(queue, argument); });
      }
      if (loaded.uses_messages) queue_.expect_messages();
      queue.launch(
          {*loaded.kernel, shape_.grid, shape_.block, shared_bytes_, arguments_, reached_});
    });
  }

 private:
  static constexpr std::size_t hidden_arguments = 2;

  /// Checks the total of shared memory. In compiled code, each local pointer becomes an offset.
  void place_local_memory(const LoadedKernel& loaded) {
    const DeviceState& device = queue_.device();
    const std::size_t most = device.limits().max_shared_bytes;
    std::size_t total = shared_bytes_;
    for (std::size_t index = 0; has_locals_ && index < checked_.size() && total <= most; ++index) {
      CheckedArgument& argument = checked_[index];
      if (argument.kind != CheckedArgument::Kind::local) continue;
      const std::size_t alignment =
          std::max<std::size_t>(kernel_.parameters()[index].type.alignment, 16);
      const std::size_t offset = (total + alignment - 1) / alignment * alignment;
      total = offset + argument.size;
      if (!loaded.passed_through)
        argument = {.word = offset, .size = sizeof(std::uint32_t), .extent = argument.size};
    }
    const std::size_t fixed = loaded.kernel->static_shared_bytes;
    if (total > most || fixed > most - total) {
      throw Error(ErrorCode::limit_exceeded,
                  fmt::format("{}: the block needs {} bytes of dynamic and {} of static shared "
                              "memory, but {} allows at most {} in all",
                              kernel_.name(), total, fixed, device.info().id, most));
    }
    shared_bytes_ = loaded.passed_through ? 0 : total;
  }

  void acquire_arrays(const Queue& handle) {
    for (std::size_t index = 0; index < checked_.size(); ++index) {
      if (checked_[index].array == nullptr) continue;
      checked_[index].array->acquire(
          handle, kernel_.parameters()[index].read_only ? Intent::read : Intent::modify);
    }
  }

  void add_hidden(const AnyBuffer& buffer) {
    checked_.append([&] {
      return CheckedArgument{.kind = CheckedArgument::Kind::pointer,
                             .allocation = Access::allocation(buffer),
                             .extent = buffer.size_bytes()};
    });
  }

  void reach(const AnyBuffer& buffer) {
    const backend::Place place = queue_.use(buffer, kernel_.name());
    if (place.memory != nullptr) reached_.append([&] { return place.memory; });
  }

  void attach(backend::Queue& queue, const TextureState& texture) {
    if (texture.texel_copy.empty()) return reach(texture.texels);
    queue.copy(queue_.use(texture.texels, kernel_.name()), place_of(texture.texel_copy),
               texture.texels.size_bytes());
  }

  backend::Argument bind(backend::Queue& queue, CheckedArgument& argument) {
    using Kind = backend::Argument::Kind;
    if (argument.kind == CheckedArgument::Kind::local) return {Kind::local, nullptr, argument.size};
    if (argument.kind == CheckedArgument::Kind::value) {
      return {Kind::value,
              argument.bytes != nullptr ? argument.bytes : &argument.word,
              argument.size,
              {},
              argument.extent};
    }
    backend::Place place;
    if (argument.allocation != nullptr) {
      queue_.hold(*argument.allocation);
      place = {&argument.allocation->memory(), argument.word};
      argument.word += place.memory->address;
    }
    if (argument.texture != nullptr) attach(queue, *argument.texture);
    return {Kind::pointer, &argument.word, sizeof argument.word, place, argument.extent};
  }

  QueueState& queue_;
  KernelState& kernel_;
  const Launch& shape_;
  std::size_t shared_bytes_;
  bool has_offsets_ = false;
  bool has_locals_ = false;
  bool has_arrays_ = false;

  BoundedList<CheckedArgument> checked_;  // The backend's arguments point into it.
  BoundedList<backend::Argument> arguments_;
  BoundedList<backend::Memory*> reached_;
};

}  // namespace
}  // namespace core

void Queue::launch_list(const Kernel& kernel, const Launch& shape,
                        std::span<const Argument> arguments) const {
  core::Launcher launcher(core::Access::state(*this, "queue"),
                          core::Access::state(kernel, "kernel"), shape);
  launcher.check(arguments);
  if (shape.grid.volume() != 0) launcher.run(*this, kernel);
}

}  // namespace crosswarp
