// A pipeline, beside the slowest of its stages when that runs alone.
#include <crosswarp/pipeline.hpp>
#include <crosswarp/program.hpp>

#include <fmt/core.h>

#include <algorithm>

#include "bench/suite.hpp"
#include "bench/turns.hpp"

namespace crosswarp::bench {
namespace {

constexpr std::string_view churn_source = R"(
    __global__ void churn(const unsigned* in, unsigned* out, int rounds) {
      const int i = blockIdx.x * blockDim.x + threadIdx.x;
      unsigned value = in[i];
      for (int round = 0; round < rounds; ++round) value = (value ^ value >> 7) * 2654435761u;
      out[i] = value;
    })";

unsigned churned(unsigned value, int rounds) {
  for (int round = 0; round < rounds; ++round) value = (value ^ value >> 7) * 2654435761U;
  return value;
}

class Streaming {
 public:
  explicit Streaming(const Device& device)
      : queue_(device),
        is_gpu_(device.info().kind == DeviceKind::gpu),
        size_(is_gpu_ ? 1 << 21 : 1 << 20),
        kernel_(Program::from_source(device, churn_source).kernel("churn")),
        data_(cli::random_values<unsigned>(size_, 0, 1)),
        pipeline_(queue_, {.input_size = size_, .depth = depth}) {
    for (std::size_t slot = 0; slot < depth; ++slot) {
      slots_.push_back({{device, size_}, {device, size_}, queue_.upload(data_), {device, size_}});
    }
    stream(true);  // Leaves the data in every slot.
  }

  /// The kernel is made to take `share` of an upload's time. Unless `host_copies`, the host changes
  /// and checks only the two ends of each batch.
  void compare(Table& table, const std::string& work, double share, bool host_copies) {
    const double upload =
        time_stage([&](const Slot& slot) { queue_.write_async(slot.in, slot.pinned); });
    const double download =
        time_stage([&](const Slot& slot) { queue_.read_async(slot.out, slot.pinned_result); });
    // A link may carry less each way when it carries both, whatever the program does.
    const double both_ways = time_stage([&](const Slot& slot) {
      queue_.write_async(slot.in, slot.pinned);
      beside_.read_async(slot.out, slot.pinned_result);
    });
    const auto time_kernel = [&] {
      return time_stage([&](const Slot& slot) { compute(queue_, slot.in, slot.out); });
    };
    rounds_ = 1;
    for (int step = 0; step < 4 && share > 0; ++step) {
      rounds_ = std::max(1, static_cast<int>(rounds_ * share * upload / time_kernel()));
    }
    const double kernel = time_kernel();

    std::vector<double> times;
    std::vector<double> host_times;
    right_ = true;
    for (int round = 0; round < (host_copies ? 3 : 7); ++round) {
      times.push_back(wall_milliseconds([&] { host_times.push_back(stream(host_copies)); }) /
                      batches);
    }
    const double host = median(host_times);
    for (std::size_t i = 1; host_copies && i + 1 < size_; i += 997) {
      right_ = right_ && results_[i] == churned(data_[i], rounds_);
    }
    // Only where transfers and the host take no cores from the kernel can the stages overlap.
    const bool overlaps = is_gpu_ || (queue_.device().capabilities().host_memory && !host_copies);
    const Milliseconds ours = right_ ? Milliseconds(median(times)) : std::nullopt;
    table.add({work, ours, "slowest stage", std::max({upload, kernel, download, host}),
               overlaps ? std::optional(1 / 1.2) : std::nullopt});
    if (is_gpu_ && !host_copies && both_ways > kernel) {
      table.add({"  the same", ours, "up and down", both_ways, 1 / 1.2});
    }
    table.note(
        fmt::format("a batch of {} MiB: upload {:.3f}, kernel {:.3f}, download {:.3f}, host "
                    "{:.3f} ms",
                    size_ >> 18, upload, kernel, download, host));
  }

 private:
  static constexpr unsigned batches = 64;
  static constexpr std::size_t depth = 4;

  /// A stage that runs alone goes through as many buffers as the pipeline, for the caches' sake.
  struct Slot {
    HostBuffer<unsigned> pinned;
    HostBuffer<unsigned> pinned_result;
    Buffer<unsigned> in;
    Buffer<unsigned> out;
  };

  void compute(const Queue& queue, const Buffer<unsigned>& in, const Buffer<unsigned>& out) const {
    queue.launch(kernel_, {size_ / 256, 256}, in, out, rounds_);
  }

  double time_stage(const std::function<void(const Slot&)>& stage) const {
    constexpr int count = 16;
    std::vector<double> times(5);
    for (double& time : times) {
      time = cli::host_milliseconds(queue_,
                                    [&] {
                                      for (int i = 0; i < count; ++i) stage(slots_[i % depth]);
                                      beside_.finish();
                                    }) /
             count;
    }
    return median(times);
  }

  /// Gives the host's own time for a batch. It is taken here, where the data comes from the device.
  double stream(bool host_copies) {
    double host = 0;
    unsigned produced = 0;
    unsigned consumed = 0;
    pipeline_.run(
        [&](std::span<unsigned> batch) -> std::size_t {
          if (produced == batches) return 0;
          if (host_copies)
            host += wall_milliseconds([&] { std::ranges::copy(data_, batch.begin()); });
          batch.front() = batch.back() = ++produced;
          return batch.size();
        },
        [&](const Queue& queue, const auto& in, const auto& out) { compute(queue, in, out); },
        [&](std::span<const unsigned> batch) {
          if (host_copies)
            host += wall_milliseconds([&] { std::ranges::copy(batch, results_.begin()); });
          const unsigned wanted = churned(++consumed, rounds_);
          right_ = right_ && batch.front() == wanted && batch.back() == wanted;
        });
    right_ = right_ && consumed == batches;
    return host / batches;
  }

  Queue queue_;
  Queue beside_{queue_.device()};
  bool is_gpu_;
  std::size_t size_;
  Kernel kernel_;
  std::vector<unsigned> data_;
  std::vector<unsigned> results_ = data_;
  std::vector<Slot> slots_;
  Pipeline<unsigned> pipeline_;
  int rounds_ = 1;
  bool right_ = true;
};

}  // namespace

void pipeline_suite(const Device& device, Table& table) {
  Streaming streaming(device);
  streaming.compare(table, "pipeline, a light kernel", 0, false);
  streaming.compare(table, "pipeline, equal stages", 1, false);
  streaming.compare(table, "pipeline, a heavy kernel", 3, false);
  streaming.compare(table, "pipeline, the host copies too", 1, true);
}

}  // namespace crosswarp::bench
