// Writing commands down with their own copies of all arguments, and replaying them.
#include "core/recording.hpp"

#include <fmt/core.h>

#include <cstring>
#include <utility>

#include "core/allocation.hpp"
#include "core/device_state.hpp"

namespace crosswarp::core {
namespace {

thread_local const Recording::Scope* innermost_capture = nullptr;

/// A launch that owns what a backend::Launch only refers to.
class StoredLaunch final : backend::Object {
 public:
  explicit StoredLaunch(const backend::Launch& launch)
      : arguments_(launch.arguments.begin(), launch.arguments.end()),
        uses_(launch.uses.begin(), launch.uses.end()),
        launch_{launch.kernel, launch.grid, launch.block, launch.shared_bytes, arguments_, uses_} {
    values_.reserve(arguments_.size());
    for (backend::Argument& argument : arguments_) {
      if (argument.bytes == nullptr) continue;
      const auto* bytes = static_cast<const std::byte*>(argument.bytes);
      argument.bytes = values_.emplace_back(bytes, bytes + argument.size).data();
    }
  }

  void send(backend::Queue& queue) const { queue.launch(launch_); }

  void send_with_last_argument(backend::Queue& queue, backend::Place place) const {
    const std::uint64_t address = place.memory->address + place.offset;
    std::vector arguments = arguments_;
    arguments.back() = {backend::Argument::Kind::pointer, &address, sizeof address, place};
    backend::Launch changed = launch_;
    changed.arguments = arguments;
    queue.launch(changed);
  }

 private:
  std::vector<std::vector<std::byte>> values_;
  std::vector<backend::Argument> arguments_;
  std::vector<backend::Memory*> uses_;
  backend::Launch launch_;
};

}  // namespace

void refuse_capture(std::string_view operation) {
  throw Error(
      ErrorCode::invalid_argument,
      fmt::format("{} cannot be part of a graph: nothing runs during a capture, so there is "
                  "nothing to wait for. Call it before or after Queue::run",
                  operation));
}

Recording::Scope::Scope(const QueueState& queue, Recording& recording)
    : queue_(queue), recording_(recording), outer_(std::exchange(innermost_capture, this)) {}

Recording::Scope::~Scope() { innermost_capture = outer_; }

Recording* Recording::of(const QueueState& queue) {
  const Scope* scope = innermost_capture;
  while (scope != nullptr && &scope->queue_ != &queue) scope = scope->outer_;
  return scope != nullptr ? &scope->recording_ : nullptr;
}

void Recording::keep(std::shared_ptr<const void> object) {
  const void* const address = object.get();
  kept_.try_emplace(address, std::move(object));
}

AnyBuffer Recording::scratch(std::size_t count, std::size_t element_size) {
  const AnyBuffer* smallest = nullptr;
  for (const AnyBuffer& buffer : scratch_) {
    const Allocation* allocation = Access::allocation(buffer);
    const long own_holders = kept_.contains(allocation) ? 2 : 1;
    if (allocation->weak_from_this().use_count() != own_holders) continue;
    if (count > buffer.size_bytes() / element_size) continue;
    if (smallest == nullptr || buffer.size_bytes() < smallest->size_bytes()) smallest = &buffer;
  }
  if (smallest != nullptr) return Access::slice(*smallest, 0, count * element_size);
  return scratch_.emplace_back(allocate_buffer(device_, count, element_size));
}

void Recording::replay(backend::Queue& queue, const AnyBuffer& messages) const {
  const Replay replay{queue, place_of(messages)};
  for (const auto& command : commands_) command(replay);
}

void Recording::launch(const backend::Launch& launch) {
  const bool has_messages = !messages_.empty() && !launch.arguments.empty() &&
                            launch.arguments.back().place.memory == place_of(messages_).memory;
  commands_.emplace_back(
      [stored = std::make_shared<StoredLaunch>(launch), has_messages](const Replay& replay) {
        if (has_messages) return stored->send_with_last_argument(replay.queue, replay.messages);
        stored->send(replay.queue);
      });
}

void Recording::write(backend::Place to, const void* from, std::size_t bytes,
                      backend::Transfer transfer) {
  if (transfer == backend::Transfer::blocking) {
    std::shared_ptr<backend::Memory> taken = device_.backend().allocate_pinned(bytes);
    from = std::memcpy(taken->native, from, bytes);
    keep(std::move(taken));
  }
  commands_.emplace_back([=](const Replay& replay) {
    replay.queue.write(to, from, bytes, backend::Transfer::asynchronous);
  });
}

void Recording::read(backend::Place from, void* to, std::size_t bytes, backend::Transfer transfer) {
  if (transfer == backend::Transfer::blocking) refuse_capture("read");
  commands_.emplace_back(
      [=](const Replay& replay) { replay.queue.read(from, to, bytes, transfer); });
}

void Recording::copy(backend::Place from, backend::Place to, std::size_t bytes) {
  commands_.emplace_back([=](const Replay& replay) { replay.queue.copy(from, to, bytes); });
}

void Recording::fill(backend::Place to, std::size_t bytes, std::span<const std::byte> pattern) {
  commands_.emplace_back([=, kept = std::vector(pattern.begin(), pattern.end())](
                             const Replay& replay) { replay.queue.fill(to, bytes, kept); });
}

void Recording::gemm(const backend::Gemm& gemm) {
  commands_.emplace_back([=](const Replay& replay) { replay.queue.gemm(gemm); });
  uses_blas_ = true;
}

}  // namespace crosswarp::core
