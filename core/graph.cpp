// Capturing and running graphs.
#include <crosswarp/queue.hpp>

#include <fmt/core.h>

#include "core/queue_state.hpp"
#include "core/recording.hpp"

namespace crosswarp {
namespace core {

/// Lives until its last handle and its last run are gone, and with it all that the commands use. A
/// run therefore notes one use, however many buffers it touches.
struct GraphState {
  explicit GraphState(DeviceState& device) : device(device), recording(device) {}

  DeviceState& device;
  Recording recording;
  std::unique_ptr<backend::Graph> native;  ///< Null where the backend has no graphs.
  PendingUses uses;
};

bool before_each_run(const Queue& queue, std::function<void(const Queue&)> prelude) {
  Recording* const recording = Recording::of(Access::state(queue, "queue"));
  if (recording != nullptr) recording->preludes.push_back(std::move(prelude));
  return recording != nullptr;
}

}  // namespace core

Graph Queue::capture(const std::function<void()>& work) const {
  const Queue held = *this;  // `work` may assign to this handle.
  core::QueueState& queue = core::Access::state(held, "queue");
  if (!work) throw Error(ErrorCode::invalid_argument, "capture: the function is empty");
  core::DeviceState& device = queue.device();
  auto owner = std::make_shared<core::GraphState>(device);
  std::shared_ptr<core::GraphState> graph(owner.get(), [owner](core::GraphState* state) mutable {
    state->device.pool().retire(std::move(owner), state->uses.take());
  });
  owner = nullptr;

  core::Recording& recording = graph->recording;
  {
    const core::Recording::Scope scope(queue, recording);
    work();
  }
  device.guarded([&] {
    device.pool().poll();
    if (recording.size() == 0) return;
    graph->native = device.backend().make_graph(
        [&](backend::Queue& source) { recording.replay(source, recording.messages()); },
        recording.uses_blas());
  });
  return core::Access::handle<Graph>(std::move(graph));
}

void Queue::run(const Graph& graph) const {
  core::QueueState& queue = core::Access::state(*this, "queue");
  core::GraphState& state = core::Access::state(graph, "graph");
  if (&state.device != &queue.device()) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("run: the graph was captured on {}, but the queue is on {}",
                            state.device.info().id, queue.device().info().id));
  }
  const core::Recording& recording = state.recording;
  for (const auto& prelude : recording.preludes) prelude(*this);

  const bool has_messages = !recording.messages().empty();
  const AnyBuffer messages = has_messages ? queue.message_buffer() : AnyBuffer();
  // The driver's graph writes to the message buffer of the queue that captured it.
  const bool runs_natively =
      state.native && core::Recording::of(queue) == nullptr &&
      (!has_messages || core::share_allocation(messages, recording.messages()));
  queue.submit([&](backend::Queue& backend_queue) {
    queue.hold(state.uses, core::Access::owner(graph));
    if (has_messages) queue.expect_messages();
    if (runs_natively) return backend_queue.run(*state.native);
    recording.replay(backend_queue, messages);
  });
}

Device Graph::device() const {
  return core::Access::handle(core::Access::state(*this, "graph").device);
}

std::size_t Graph::size() const { return core::Access::state(*this, "graph").recording.size(); }

void* Graph::native() const {
  const core::GraphState& state = core::Access::state(*this, "graph");
  return state.native ? state.native->native : nullptr;
}

}  // namespace crosswarp
