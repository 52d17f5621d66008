// Streaming batches through a device.
#include <crosswarp/pipeline.hpp>
#include <crosswarp/reduce.hpp>

#include <algorithm>
#include <numeric>

#include "tests/conformance/harness.hpp"
#include "tests/expect_error.hpp"

namespace crosswarp::conformance {
namespace {

using tests::expect_error;

/// Produces 0, 1, 2 and so on, and keeps all that it is given to consume.
template <typename T>
struct Stream {
  std::size_t length;
  std::size_t produced = 0;
  std::vector<T> results{};

  std::size_t through(Pipeline<T>& pipeline, const auto& compute) {
    return pipeline.run(
        [&](std::span<T> batch) {
          batch = batch.first(std::min(batch.size(), length - produced));
          std::iota(batch.begin(), batch.end(), static_cast<T>(produced));
          produced += batch.size();
          return batch.size();
        },
        compute,
        [&](std::span<const T> batch) {
          results.insert(results.end(), batch.begin(), batch.end());
        });
  }
};

void pass_on(const Queue& queue, const Buffer<int>& in, const Buffer<int>& out) {
  queue.copy(in, out);
}

DEVICE_TEST(
    "results come in order at any depth, with or without graphs, and the last may be short") {
  const Kernel saxpy = rig.kernel("runtime.cu", "saxpy");
  for (const std::size_t depth : {1, 2, 5}) {
    for (const bool capture : {false, true}) {
      Pipeline<float> pipeline(rig.queue, {.input_size = 64, .depth = depth, .capture = capture});
      for (const std::size_t length : {0, 3, 64, 1000}) {
        Stream<float> stream{length};
        std::size_t calls = 0;
        const std::size_t batches = stream.through(
            pipeline, [&](const Queue& queue, const Buffer<float>& in, const Buffer<float>& out) {
              queue.fill(out, float(length));
              queue.launch(saxpy, {1, 64}, in.size(), 2, in, out);
              ++calls;
            });
        CHECK(batches == (length + 63) / 64);
        CHECK(calls == (capture && length == 1000 ? depth + 1 : batches));
        expect_values(stream.results,
                      tabulate<float>(length, [&](int i) { return length + 2 * i; }));
      }
    }
  }
}

DEVICE_TEST("each batch is computed after the last, and the first after the queue's own work") {
  const Kernel increment = rig.kernel("runtime.cu", "slow_increment");
  const auto counters = rig.upload(std::vector(64, 10));
  Pipeline<int> pipeline(rig.queue, {.input_size = 64});
  rig.launch(increment, {1, 64}, counters, sized(100'000, 10));
  Stream<int> stream{64 * 12};
  stream.through(pipeline, [&](const Queue& queue, const Buffer<int>&, const Buffer<int>& out) {
    queue.launch(increment, {1, 64}, counters, sized(10'000, 10));
    queue.copy(counters, out);
  });
  expect_values(stream.results, tabulate<int>(64 * 12, [](int i) { return 12 + i / 64; }));
}

DEVICE_TEST("a result may have another size than its batch") {
  Pipeline<float> pipeline(rig.queue, {.input_size = 100, .output_size = 1, .capture = true});
  Stream<float> stream{203};
  stream.through(pipeline, [](const Queue& queue, const Buffer<float>& in,
                              const Buffer<float>& out) { sum(queue, in, out); });
  expect_values(stream.results, {4950, 14950, 603});
}

DEVICE_TEST("a pipeline's memory, and the batches under way, are bounded by its depth") {
  constexpr std::size_t size = 4096;
  constexpr std::size_t depth = 3;
  const std::size_t before = rig.device.memory_use().live_bytes;
  Pipeline<int> pipeline(rig.queue, {.input_size = size, .depth = depth});
  Stream<int> stream{size * 40};
  std::size_t most_bytes = 0;
  std::size_t most_under_way = 0;
  stream.through(pipeline, [&](const Queue& queue, const Buffer<int>& in, const Buffer<int>& out) {
    pass_on(queue, in, out);
    most_bytes = std::max(most_bytes, rig.device.memory_use().live_bytes);
    most_under_way = std::max(most_under_way, stream.produced - stream.results.size());
  });
  CHECK(most_bytes < before + (2 * depth + 1) * size * sizeof(int));
  CHECK(most_under_way <= depth * size);
  expect_values(stream.results, tabulate<int>(size * 40, [](int i) { return i; }));
}

DEVICE_TEST("an error in any stage ends the results at its batch, and the pipeline runs again") {
  const Kernel require_positive = rig.kernel("runtime.cu", "require_positive");
  Pipeline<int> pipeline(rig.queue, {.input_size = 1});
  for (const std::string stage : {"produce", "compute", "value > 0", "consume"}) {
    const auto reach = [&](std::string_view reached, int batch) {
      if (reached == stage && batch == 6) throw Error(ErrorCode::kernel_failed, stage);
    };
    int next = 0;
    std::vector<int> results;
    expect_error(ErrorCode::kernel_failed, {stage}, [&] {
      pipeline.run(
          [&](std::span<int> batch) {
            reach("produce", batch[0] = next++);
            return next <= 100 ? 1 : 0;
          },
          [&](const Queue& queue, const Buffer<int>& in, const Buffer<int>& out) {
            pass_on(queue, in, out);
            reach("compute", next - 1);
            if (stage == "value > 0") queue.launch(require_positive, {1, 1}, 7 - next);
          },
          [&](std::span<const int> batch) {
            reach("consume", batch[0]);
            results.push_back(batch[0]);
          });
    });
    expect_values(results, {0, 1, 2, 3, 4, 5});
    CHECK(next <= 6 + 4);

    Stream<int> stream{5};
    stream.through(pipeline, pass_on);
    expect_values(stream.results, {0, 1, 2, 3, 4});
  }
}

DEVICE_TEST("a pipeline refuses no depth, too long a batch, and a run within a run") {
  const auto invalid = ErrorCode::invalid_argument;
  expect_error(invalid, {"depth", "got 0"},
               [&] { Pipeline<int>(rig.queue, {.input_size = 4, .depth = 0}); });
  Pipeline<int> pipeline(rig.queue, {.input_size = 4});
  expect_error(invalid, {"5 elements", "holds 4"}, [&] {
    pipeline.run([](std::span<int>) { return 5; }, pass_on, [](std::span<const int>) {});
  });
  expect_error(invalid, {"running already"}, [&] {
    Stream<int>{1}.through(pipeline, [&](auto&&...) { Stream<int>{1}.through(pipeline, pass_on); });
  });
  Pipeline<int> empty(rig.queue, {.input_size = 0});
  CHECK(Stream<int>{3}.through(empty, pass_on) == 0);
}

}  // namespace
}  // namespace crosswarp::conformance
