// cw::histogram: checks, the arithmetic of its bins, and a launch.
#include <crosswarp/histogram.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

#include "core/library_support.hpp"
#include "kernels/families.hpp"
#include "kernels/histogram/tuning.hpp"
#include "kernels/launching.hpp"
#include "kernels/operands.hpp"
#include "kernels/rows.hpp"

namespace crosswarp::kernels {
namespace {

constexpr std::size_t most_bins = std::size_t{1} << 30;
constexpr std::size_t bin_copies = 4;
/// So many copies of more would not stay in the nearest cache of a CPU.
constexpr std::size_t most_copied_bins = 1024;
/// A block counts in 32 bits.
constexpr std::size_t longest_chunk = std::size_t{1} << 31;

/// bins.cuh has these two as well, and explains them.
template <typename T>
struct FloatBins {
  T low, high, scale;
};
struct IntegerBins {
  std::uint32_t first, span, skipped, whole, fraction_high, fraction_low;
};

std::size_t bin_load_width(const HistogramTuning& tuning, Scalar scalar) {
  return std::max<std::size_t>(1, tuning.load_bytes / size_of(scalar));
}

/// `own_counts` says that a block counts in shared memory, where a CPU has `copies` of each bin.
Instance counting_instance(const HistogramTuning& tuning, Scalar scalar, bool own_counts,
                           std::size_t copies, std::size_t alignment) {
  const bool is_float = scalar == Scalar::f32 || scalar == Scalar::f64;
  const std::string types =
      fmt::format("{}, {}", name_of(scalar),
                  is_float ? fmt::format("FloatBins<{}>", name_of(scalar)) : "IntegerBins");
  const bool is_cpu = tuning.device != DeviceClass::gpu;
  if (is_cpu && own_counts) {
    return {tuning.device, "histogram", "count_bins_staged",
            fmt::format("{}, {}, {}, {}", types, copies, tuning.threads, tuning.loads),
            tuning.threads};
  }
  const std::size_t width = bin_load_width(tuning, scalar);
  return {
      tuning.device, "histogram", "count_bins",
      fmt::format("{}, {}, {}, {}, {}, {}", types, own_counts, tuning.threads,
                  is_cpu ? 1 : tuning.loads, width, width > 1 && alignment >= tuning.load_bytes),
      tuning.threads};
}

struct Histogram {
  const Queue& queue;
  const HistogramTuning& tuning;
  const OperandChecks& checks;
  Scalar scalar;
  const Buffer<const std::byte>& in;
  Buffer<std::uint32_t> counts;
  std::size_t bins;
  HistogramRange range;

  [[noreturn]] void refuse_range(std::string_view fault) const {
    checks.fail(fmt::format("the range from {} to {} {}", range.low, range.high, fault));
  }

  template <typename T>
  void count_floats() const {
    const T low = static_cast<T>(range.low);
    const T high = static_cast<T>(range.high);
    const long double exact = bins / (static_cast<long double>(high) - low);
    const T nearest = static_cast<T>(exact);
    const T scale = nearest < exact ? std::nextafter(nearest, 2 * nearest) : nearest;
    if (!std::isfinite(high - low) || !std::isnormal(scale)) {
      refuse_range(fmt::format("cannot be cut into {} bins in {}", bins, name_of(scalar)));
    }
    count(FloatBins<T>{low, high, scale});
  }

  void count_integers() const {
    if (range.low != std::floor(range.low) || range.high != std::floor(range.high)) {
      refuse_range("must have whole ends, since the elements are integers");
    }
    if (range.high - range.low > 0x1p32 || std::abs(range.low) > 0x1p33) {
      refuse_range("is too wide or too far out for integers of 32 bits");
    }
    // Narrower elements are widened to 32 bits.
    const std::int64_t least = scalar == Scalar::u32 ? 0 : std::numeric_limits<std::int32_t>::min();
    const auto low = static_cast<std::int64_t>(range.low);
    const auto high = static_cast<std::int64_t>(range.high);
    const std::int64_t first = std::max(low, least);
    const std::int64_t last = std::min(high - 1, least + 0xffffffff);
    if (last < first) return queue.fill(counts, 0);

    // Long division, 32 bits at a time.
    const auto width = static_cast<std::uint64_t>(high - low);
    const std::uint64_t upper = bins % width << 32;
    const std::uint64_t fraction = (upper / width << 32) + divide_up(upper % width << 32, width);
    const auto word = [](auto value) { return static_cast<std::uint32_t>(value); };
    count(IntegerBins{word(first), word(last - first), word(first - low), word(bins / width),
                      word(fraction >> 32), word(fraction)});
  }

  void count(const Argument& arithmetic) const {
    if (in.empty()) return queue.fill(counts, 0);
    const Device device = queue.device();
    const std::size_t length = in.size() / size_of(scalar);
    const std::size_t round = tuning.threads * tuning.loads * bin_load_width(tuning, scalar);
    const bool is_cpu = tuning.device != DeviceClass::gpu;
    const std::size_t copies = bins <= most_copied_bins ? bin_copies : 1;
    const std::size_t own_bytes = (is_cpu ? (bins + 1) * copies : bins) * sizeof(std::uint32_t);
    // A CPU stages a round there too, and some drivers keep a little for themselves.
    const std::size_t other_bytes = 1024 + (is_cpu ? round * sizeof(std::uint32_t) : 0);
    const bool own_counts = own_bytes + other_bytes <= device.limits().max_shared_bytes;

    // A block that has its own counts must see enough elements to pay for adding them up.
    const std::size_t share =
        divide_up(length, tuning.blocks_per_unit * device.info().compute_units);
    const std::size_t wanted = std::min(std::max(share, own_counts ? 4 * bins : 0), longest_chunk);
    const std::size_t chunk = round * std::max(tuning.least_rounds, divide_up(wanted, round));

    const Instance instance =
        counting_instance(tuning, scalar, own_counts, copies, core::alignment_of(in));
    const Kernel& kernel =
        embedded_kernel(device, instance.family, instance.name, instance.arguments);
    queue.fill(counts, 0);
    queue.launch(kernel,
                 {.grid = divide_up(length, chunk),
                  .block = tuning.threads,
                  .shared_bytes = own_counts ? own_bytes : 0},
                 length, chunk, arithmetic, bins, pointer_to(in), counts, counts.size() / bins);
  }
};

void run_histogram(const Queue& queue, const HistogramTuning& tuning, Scalar scalar,
                   const Buffer<const std::byte>& in, Scalar count, const Buffer<std::byte>& counts,
                   HistogramRange range) {
  const OperandChecks checks("histogram", queue.device());
  const std::size_t bins = counts.size() / size_of(count);
  const Histogram histogram{queue, tuning, checks, scalar, in, counts.as<std::uint32_t>(),
                            bins,  range};
  checks.scalar(scalar);
  checks.apart("in", in, "counts", counts);
  if (std::isnan(range.high - range.low) || range.high <= range.low) {
    histogram.refuse_range("is empty");
  }
  if (bins > most_bins) checks.fail(fmt::format("counts has {} bins, but 2^30 are the most", bins));
  const std::size_t length = in.size() / size_of(scalar);
  if (size_of(count) == 4 && length >> (count == Scalar::i32 ? 31 : 32) != 0) {
    checks.fail(fmt::format("in has {} elements, so counts must have 64 bits", length));
  }
  if (bins == 0) return;
  if (scalar == Scalar::f32) return histogram.count_floats<float>();
  if (scalar == Scalar::f64) return histogram.count_floats<double>();
  histogram.count_integers();
}

Trial histogram_trial(const Queue& queue) {
  const auto in = random_elements(queue, Scalar::f32, trial_length(queue.device()), 1);
  const Buffer<std::byte> counts(queue.device(), 256 * sizeof(std::uint32_t));
  const auto run = [=](std::size_t row) {
    run_histogram(queue, histogram_tunings[row], Scalar::f32, in, Scalar::u32, counts, {-1, 1});
  };
  return {run, counts};
}

}  // namespace

void add_histogram_instances(Instances& all, Scalar scalar) {
  for (const HistogramTuning& row : default_rows(histogram_tunings)) {
    for (const std::size_t alignment : {size_of(scalar), row.load_bytes}) {
      all.push_back(counting_instance(row, scalar, false, 1, alignment));
      all.push_back(counting_instance(row, scalar, true, 1, alignment));
      all.push_back(counting_instance(row, scalar, true, bin_copies, alignment));
    }
  }
}

std::vector<Tunable> histogram_tunables(const Device& device) {
  return {tunable_rows(device, "histogram", histogram_tunings, histogram_trial)};
}

}  // namespace crosswarp::kernels

namespace crosswarp::inline v0 {

void detail::histogram(const Queue& queue, Scalar scalar, const Buffer<const std::byte>& in,
                       Scalar count, const Buffer<std::byte>& counts, HistogramRange range) {
  using namespace kernels;
  run_histogram(queue, row_for(queue.device(), "histogram", histogram_tunings), scalar, in, count,
                counts, range);
}

}  // namespace crosswarp::inline v0
