// The shared primitives beside each device's best-known peer, and beside themselves on a tenth of
// the data.
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <numeric>

#include "bench/peer_primitives.hpp"
#include "bench/suite.hpp"
#include "bench/turns.hpp"
#include "cli/workloads/operation.hpp"

namespace crosswarp::bench {
namespace {

using cli::Measurement;

constexpr double mebibyte = 1 << 20;

template <typename T>
struct ArrayPeer {
  std::string name;
  cli::ArrayCall<T> (*make_call)(const Queue&) = nullptr;
  std::optional<double> target{};
};

/// The standard library's algorithms, on one thread, for a device whose memory is the host's.
std::span<std::int32_t> on_host(const Buffer<std::int32_t>& buffer) {
  return {static_cast<std::int32_t*>(buffer.native()), buffer.size()};
}

cli::ArrayCall<std::int32_t> standard_scan(const Queue&) {
  return [](const Buffer<std::int32_t>& in, const Buffer<std::int32_t>& out) {
    std::inclusive_scan(on_host(in).begin(), on_host(in).end(), on_host(out).begin(),
                        std::plus<std::uint32_t>());
  };
}

cli::ArrayCall<std::int32_t> standard_sort(const Queue&) {
  return [](const Buffer<std::int32_t>& in, const Buffer<std::int32_t>& out) {
    std::ranges::copy(on_host(in), on_host(out).begin());
    std::ranges::sort(on_host(out));
  };
}

class Primitives {
 public:
  Primitives(const Device& device, Table& table) : queue_(device), table_(table) {}

  void compare_sum(int exponent, const ArrayPeer<float>& peer) {
    const std::string name = fmt::format("f32 sum, 2^{}", exponent);
    table_.attempt(name, [&] {
      const Sum sum = peer.make_call(queue_);
      const cli::SumWorkload<float> work(queue_, std::size_t{1} << exponent);
      const double bytes = work.measure().bytes;
      // The peers promise no accuracy, so their check only shows that they added everything.
      const auto [ours, theirs] = measure_in_turns([&] { return work.measure().time; },
                                                   [&] { return work.measure(sum, 1e-4); });
      table_.add({name, ours, peer.name, theirs, peer.target, bytes, "GB/s"});
      const cli::SumWorkload<float> tenth(queue_, work.count() / 10);
      const cli::ColdCaches cold(queue_);
      add_growth(work.measure(), tenth.measure(), mebibyte);
    });
  }

  /// A peer without a call stands for a copy.
  void compare_scan(const cli::ArrayWorkload<std::int32_t>& work,
                    const ArrayPeer<std::int32_t>& peer) {
    const std::string name = fmt::format("i32 scan, 2^{}", std::countr_zero(work.count()));
    table_.attempt(name, [&] {
      const Measurement ours = work.measure_scan();
      const Milliseconds theirs =
          peer.make_call ? work.measure_scan(peer.make_call(queue_)) : copy_time(ours.bytes);
      table_.add({name, ours.time, peer.name, theirs, peer.target, ours.bytes, "GB/s"});
      const cli::ColdCaches cold(queue_);
      add_growth(work.measure_scan(), tenth_of(work).measure_scan(), mebibyte);
    });
  }

  /// A peer without a call stands for a copy for each byte of a key.
  void compare_sort(const cli::ArrayWorkload<std::int32_t>& work,
                    const ArrayPeer<std::int32_t>& peer) {
    const std::string name = fmt::format("i32 sort, 2^{}", std::countr_zero(work.count()));
    table_.attempt(name, [&] {
      const Measurement ours = work.measure_sort();
      const Milliseconds theirs =
          peer.make_call ? work.measure_sort(peer.make_call(queue_)) : copy_time(4 * ours.bytes);
      table_.add({name, ours.time, peer.name, theirs, peer.target,
                  1e3 * static_cast<double>(work.count()), "Mkeys/s"});
      const double copy = ours.bytes / 2;
      const cli::ColdCaches cold(queue_);
      add_growth(work.measure_sort(), tenth_of(work).measure_sort(), 1.25 * copy);
    });
  }

  /// The primitives that have no peer, beside a copy that moves as many bytes.
  void compare_others() {
    const cli::ColdCaches cold(queue_);
    for (const std::string_view name :
         {"select", "histogram", "rows", "columns", "gemv", "transpose"}) {
      const auto& operation =
          *std::ranges::find(cli::primitive_operations(), name, &cli::Operation::name);
      const std::size_t small = operation.square ? 4096 : 1 << 24;
      const std::size_t large = operation.square ? 12'960 : 10 * small;
      const std::string work = operation.square ? fmt::format("f32 {}, {} x {}", name, large, large)
                                                : fmt::format("f32 {}, 10 x 2^24", name);
      table_.attempt(work, [&] {
        const Measurement ours = operation.measure(queue_, large).front();
        table_.add({work, ours.time, "a copy", copy_time(ours.bytes), {}, ours.bytes, "GB/s"});
        add_growth(ours, operation.measure(queue_, small).front(), mebibyte);
      });
    }
  }

  cli::ArrayWorkload<std::int32_t> integers(int exponent) const {
    return {queue_, std::size_t{1} << exponent};
  }

 private:
  cli::ArrayWorkload<std::int32_t> tenth_of(const cli::ArrayWorkload<std::int32_t>& work) const {
    return {queue_, work.count() / 10};
  }

  /// For reading and writing so many bytes in all, at the rate of a long copy.
  double copy_time(double bytes) {
    if (copy_milliseconds_per_byte_ == 0) {
      const std::vector<std::uint64_t> values = cli::random_values<std::uint64_t>(1 << 25, 0, 3);
      const auto from = queue_.upload(values);
      const Buffer<std::uint64_t> to(queue_.device(), from.size());
      copy_milliseconds_per_byte_ =
          cli::median_milliseconds(queue_, to, [&] { queue_.copy(from, to); }) /
          static_cast<double>(2 * from.size_bytes());
    }
    return bytes * copy_milliseconds_per_byte_;
  }

  void add_growth(const Measurement& whole, const Measurement& tenth, double most_scratch) {
    const double growth = whole.bytes / tenth.bytes;
    table_.add({"  time", whole.time, "10 x a tenth's",
                tenth.time ? Milliseconds(growth * *tenth.time) : std::nullopt, 0.9});
    if (whole.scratch_bytes == 0) return;
    table_.add_memory("  scratch", whole.scratch_bytes, "10 x a tenth's",
                      growth * tenth.scratch_bytes, std::nullopt);
    table_.add_memory("  scratch", whole.scratch_bytes, "the limit", most_scratch, 1);
  }

  Queue queue_;
  Table& table_;
  double copy_milliseconds_per_byte_ = 0;
};

}  // namespace

void primitives_suite(const Device& device, Table& table) {
  const DeviceInfo& info = device.info();
  const bool is_gpu = info.kind == DeviceKind::gpu;
  Primitives primitives(device, table);
  if (info.backend == "cuda") {
    primitives.compare_sum(28, {"CUB", cub_sum, 0.97});
    const auto work = primitives.integers(28);
    primitives.compare_scan(work, {"CUB", cub_scan, 0.85});
    primitives.compare_sort(work, {"CUB", cub_sort, 0.6});
  } else if (info.backend == "cpu") {
    primitives.compare_sum(26, {"vector loop", loop_sum, 0.8});
    primitives.compare_scan(primitives.integers(26), {"std, one thread", standard_scan});
    primitives.compare_sort(primitives.integers(23), {"std, one thread", standard_sort});
  } else {
    const bool is_nvidia = is_gpu && info.vendor == Vendor::nvidia;
    primitives.compare_sum(is_gpu ? 28 : 26,
                           {"CLBlast", clblast_sum, is_nvidia ? std::optional(1.5) : std::nullopt});
    const auto work = primitives.integers(is_gpu ? 28 : 24);
    primitives.compare_scan(work, {"a copy"});
    primitives.compare_sort(work, {"four copies"});
  }
  primitives.compare_others();
}

}  // namespace crosswarp::bench
