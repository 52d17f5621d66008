// A pipeline's ring of slots.
//
// Each slot has a queue of its own, on which its batch goes up, is computed and comes down, so a
// wait for that queue reports that batch's output and errors and no other's. An event holds each
// computation back until the last one has ended.
#include <crosswarp/pipeline.hpp>

#include <fmt/core.h>

#include <exception>
#include <utility>
#include <vector>

#include "core/allocation.hpp"
#include "core/device_state.hpp"
#include "core/wording.hpp"

namespace crosswarp {
namespace core {
namespace {

/// One side of a batch, on the device and where the host sees it.
class BatchMemory {
 public:
  BatchMemory(const Device& device, std::size_t count, std::size_t element_size)
      : element_size_(element_size),
        buffer_(
            Access::typed<std::byte>(allocate_buffer(Access::state(device), count, element_size))) {
    if (!device.capabilities().host_memory) pinned_ = {device, buffer_.size()};
  }

  void* on_host() const { return pinned_.empty() ? buffer_.native() : pinned_.data(); }
  Buffer<std::byte> on_device(std::size_t count) const {
    return buffer_.slice(0, count * element_size_);
  }

  void upload(const Queue& queue, std::size_t count) const {
    if (pinned_.empty()) return;
    queue.write_async(on_device(count), pinned_.slice(0, count * element_size_));
  }
  void download(const Queue& queue, std::size_t count) const {
    if (pinned_.empty()) return;
    queue.read_async(on_device(count), pinned_.slice(0, count * element_size_));
  }

 private:
  std::size_t element_size_;
  Buffer<std::byte> buffer_;
  HostBuffer<std::byte> pinned_;  // Empty if the host can use the buffer itself.
};

struct BatchSlot {
  Queue queue;
  BatchMemory input;
  BatchMemory output;
  std::optional<Graph> graph{};
  Event arrived{};
  std::size_t output_count = 0;
};

}  // namespace

struct PipelineState {
  using Stages = detail::AnyPipeline::Stages;

  std::size_t run(const Stages& stages) {
    if (running) throw Error(ErrorCode::invalid_argument, "Pipeline::run: it is running already");
    computed = origin.record();
    running = true;
    sent = delivered = 0;
    try {
      stream(stages);
    } catch (...) {
      stop();
      throw;
    }
    stop();
    return delivered;
  }

  void stream(const Stages& stages) {
    std::exception_ptr failure;
    for (bool has_more = true; has_more && !failure;) {
      // Results leave as soon as they can, in case the next batch is long in coming.
      while (delivered < sent &&
             (sent - delivered == slots.size() || slot_of(delivered).arrived.done())) {
        deliver(stages);
      }
      try {
        has_more = send(stages);
      } catch (...) {
        failure = std::current_exception();
      }
    }
    while (delivered < sent) deliver(stages);
    if (failure) std::rethrow_exception(failure);
  }

  /// Gives false at the end of the input.
  bool send(const Stages& stages) {
    BatchSlot& slot = slot_of(sent);
    const std::size_t count = stages.produce(slot.input.on_host(), input_size);
    if (count == 0) return false;
    if (count > input_size) {
      throw Error(ErrorCode::invalid_argument,
                  fmt::format("Pipeline::run: produce gave {}, but a batch holds {}",
                              spell_count(count, "element"), input_size));
    }
    __extension__ using Wide = unsigned __int128;
    slot.output_count = (Wide{count} * output_size + input_size - 1) / input_size;

    const Queue& queue = slot.queue;
    const auto compute = [&] {
      stages.compute(queue, slot.input.on_device(count), slot.output.on_device(slot.output_count));
    };
    slot.input.upload(queue, count);
    queue.wait(computed);
    if (captures && count == input_size) {
      if (!slot.graph) slot.graph = queue.capture(compute);
      queue.run(*slot.graph);
    } else {
      compute();
    }
    computed = queue.record();
    slot.output.download(queue, slot.output_count);
    slot.arrived = queue.record();
    ++sent;
    return true;
  }

  void deliver(const Stages& stages) {
    const BatchSlot& slot = slot_of(delivered);
    slot.queue.finish();
    stages.consume(slot.output.on_host(), slot.output_count);
    ++delivered;
  }

  /// Leaves every slot idle, and with nothing of this run.
  void stop() noexcept {
    for (BatchSlot& slot : slots) {
      try {
        slot.queue.finish();
      } catch (const std::exception&) {
        // Only the first batch to fail is reported.
      }
      slot.graph.reset();
    }
    running = false;
  }

  BatchSlot& slot_of(std::size_t batch) { return slots[batch % slots.size()]; }

  Queue origin;
  std::size_t input_size;
  std::size_t output_size;
  bool captures;
  std::vector<BatchSlot> slots{};

  bool running = false;
  Event computed{};
  std::size_t sent = 0;
  std::size_t delivered = 0;
};

}  // namespace core

using detail::AnyPipeline;

AnyPipeline::AnyPipeline(const Queue& queue, const PipelineOptions& options,
                         std::size_t input_element_size, std::size_t output_element_size)
    : state_(new core::PipelineState{queue, options.input_size,
                                     options.output_size.value_or(options.input_size),
                                     options.capture}) {
  constexpr std::size_t deepest = 256;
  if (options.depth == 0 || options.depth > deepest) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("Pipeline: the depth must be from 1 to {}, but got {}", deepest,
                            options.depth));
  }
  const Device device = queue.device();
  for (std::size_t slot = 0; slot < options.depth; ++slot) {
    state_->slots.push_back({Queue(device),
                             {device, state_->input_size, input_element_size},
                             {device, state_->output_size, output_element_size}});
  }
}

AnyPipeline::AnyPipeline(AnyPipeline&&) noexcept = default;
AnyPipeline& AnyPipeline::operator=(AnyPipeline&&) noexcept = default;
AnyPipeline::~AnyPipeline() = default;

std::size_t AnyPipeline::run_stages(const Stages& stages) {
  if (!state_) throw Error(ErrorCode::invalid_argument, "the pipeline is empty: it was moved from");
  return state_->run(stages);
}

}  // namespace crosswarp
