// Streaming batches through a device, with transfers and computation overlapped.
#pragma once

#include <crosswarp/queue.hpp>

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>

namespace crosswarp::inline v0 {

/// The sizes that a pipeline's memory is allocated for.
struct PipelineOptions {
  std::size_t input_size = 0;                ///< The elements of a full batch.
  std::optional<std::size_t> output_size{};  ///< Those of its result; by default as many.
  std::size_t depth = 4;                     ///< The batches that may be under way at once.
  /// Whether a full batch replays a graph of `compute`, which is then called once for each of the
  /// `depth` sets of buffers.
  bool capture = false;
};

namespace detail {

/// What all pipelines have in common, whatever they carry.
class CROSSWARP_API AnyPipeline {
 public:
  AnyPipeline(AnyPipeline&&) noexcept;
  AnyPipeline& operator=(AnyPipeline&&) noexcept;
  ~AnyPipeline();

 protected:
  /// A run's stages, on bytes. Counts are of elements.
  struct Stages {
    std::function<std::size_t(void* input, std::size_t count)> produce;
    std::function<void(const Queue&, const Buffer<std::byte>&, const Buffer<std::byte>&)> compute;
    std::function<void(const void* output, std::size_t count)> consume;
  };

  AnyPipeline(const Queue& queue, const PipelineOptions& options, std::size_t input_element_size,
              std::size_t output_element_size);
  std::size_t run_stages(const Stages& stages);

 private:
  friend core::PipelineState;

  std::unique_ptr<core::PipelineState> state_;
};

}  // namespace detail

/// Uploads some batches, and downloads others, while one is computed. It owns all the memory for
/// that: `depth` inputs and outputs on the device, and as many pinned on the host.
template <typename In, typename Out = In>
class Pipeline : public detail::AnyPipeline {
 public:
  /// Works on the queue's device. Each run computes after the work that is on `queue` by then.
  Pipeline(const Queue& queue, const PipelineOptions& options)
      : AnyPipeline(queue, options, sizeof(In), sizeof(Out)) {}

  /// Streams until `produce` gives zero, and gives the number of batches. All three are called on
  /// this thread, in the order of the batches.
  ///
  /// - `produce` fills the start of a batch, and gives the number of its elements.
  /// - `compute` puts the batch's work on the queue that it is given, behind that of the last one.
  ///   A short batch's output is shorter in proportion, rounded up.
  /// - `consume` sees the result, until it returns.
  ///
  /// If a batch fails, those before it are still delivered, and no later one is. The error is
  /// thrown once the device is idle, and the pipeline can run again.
  std::size_t run(
      const std::function<std::size_t(std::span<In>)>& produce,
      const std::function<void(const Queue&, const Buffer<In>&, const Buffer<Out>&)>& compute,
      const std::function<void(std::span<const Out>)>& consume) {
    if (!produce || !compute || !consume) {
      throw Error(ErrorCode::invalid_argument, "Pipeline::run: a stage's function is empty");
    }
    return run_stages(
        {[&](void* input, std::size_t count) { return produce({static_cast<In*>(input), count}); },
         [&](const Queue& queue, const Buffer<std::byte>& input, const Buffer<std::byte>& output) {
           compute(queue, input.as<In>(), output.as<Out>());
         },
         [&](const void* output, std::size_t count) {
           consume({static_cast<const Out*>(output), count});
         }});
  }
};

}  // namespace crosswarp::inline v0
