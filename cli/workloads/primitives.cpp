// The primitives that `crosswarp bench` and the comparisons time, each with its check.
#include "cli/workloads/primitives.hpp"

#include <crosswarp/gemv.hpp>
#include <crosswarp/histogram.hpp>
#include <crosswarp/reduce.hpp>
#include <crosswarp/scan.hpp>
#include <crosswarp/select.hpp>
#include <crosswarp/sort.hpp>
#include <crosswarp/transpose.hpp>

#include <algorithm>
#include <cstring>

namespace crosswarp::cli {
namespace {

using Measurements = std::vector<Measurement>;

/// Sums of integers wrap.
template <typename T>
using Total = std::conditional_t<std::is_integral_v<T>, std::uint64_t, Exact>;

/// The relative error that the library allows itself in a sum of numbers of one sign.
template <typename T>
constexpr double sum_tolerance = std::is_integral_v<T> ? 0
                                 : sizeof(T) == 4      ? 1e-6
                                                       : 1e-13;

Milliseconds if_right(bool right, double time) { return right ? Milliseconds(time) : std::nullopt; }

/// Adds to a measurement the memory that one more run takes from the driver, once the pool is
/// empty.
Measurement with_scratch(Measurement measurement, const Queue& queue,
                         const std::function<void()>& work) {
  const auto held = [device = queue.device()] {
    const MemoryUse use = device.memory_use();
    return static_cast<double>(use.live_bytes + use.pooled_bytes);
  };
  queue.finish();
  queue.device().trim_memory();
  const double before = held();
  work();
  queue.finish();
  measurement.scratch_bytes = held() - before;
  return measurement;
}

/// The same for every order of the same values.
template <typename T>
std::uint64_t fingerprint(const std::vector<T>& values) {
  std::uint64_t total = 0;
  for (const T value : values) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &value, sizeof value);
    total += Random(bits).bits();
  }
  return total;
}

template <typename T>
Measurements time_sum(const Queue& queue, std::size_t count) {
  return {SumWorkload<T>(queue, count).measure()};
}

template <typename T>
Measurements time_scan(const Queue& queue, std::size_t count) {
  return {ArrayWorkload<T>(queue, count).measure_scan()};
}

template <typename T>
Measurements time_sort(const Queue& queue, std::size_t count) {
  return {ArrayWorkload<T>(queue, count).measure_sort()};
}

/// Keeps about half of the elements.
Measurements time_select(const Queue& queue, std::size_t count) {
  const Buffer<float> in(queue.device(), count);
  const Buffer<float> out(queue.device(), count);
  const Buffer<std::uint64_t> kept(queue.device(), 1);
  std::vector<float> values = random_values<float>(count, -1, 7);
  queue.write(in, values);
  const auto run = [&] { select_if(queue, in, out, {"x < a", 0}, kept); };
  const double time = median_milliseconds(queue, out, run);
  std::erase_if(values, [](float value) { return value >= 0; });
  const bool right = queue.download(kept)[0] == values.size() &&
                     queue.download(out.slice(0, values.size())) == values;
  const auto bytes = static_cast<double>((count + values.size()) * sizeof(float));
  return {with_scratch({if_right(right, time), 0, bytes}, queue, run)};
}

Measurements time_histogram(const Queue& queue, std::size_t count) {
  constexpr std::size_t bins = 256;
  const Buffer<float> in(queue.device(), count);
  const Buffer<std::uint64_t> counts(queue.device(), bins);
  const std::vector<float> values = random_values<float>(count, 0, 8);
  queue.write(in, values);
  const auto run = [&] { histogram(queue, in, counts, {0, 1}); };
  const double time = median_milliseconds(queue, counts, run);
  std::vector<std::uint64_t> wanted(bins);
  for (const float value : values) {
    if (value < 1) ++wanted[static_cast<std::size_t>(value * bins)];
  }
  const bool right = queue.download(counts) == wanted;
  return {
      with_scratch({if_right(right, time), 0, static_cast<double>(in.size_bytes())}, queue, run)};
}

enum class LineWork : std::uint8_t { rows, columns, gemv };

template <typename T>
Measurements time_lines(const Queue& queue, std::size_t side, LineWork work) {
  const Matrix a(square_buffer<T>(queue, side), side, side);
  const std::vector<T> values = random_values<T>(side * side, 0, 9);
  const std::vector<T> factors =
      work == LineWork::gemv ? random_values<T>(side, 0, 10) : std::vector<T>(side, 1);
  queue.write(a.buffer(), values);
  const Buffer<T> x = queue.upload(factors);
  const Buffer<T> y(queue.device(), side);
  const auto run = [&] {
    if (work == LineWork::rows) reduce_rows(queue, Reduction::sum, a, y);
    if (work == LineWork::columns) reduce_columns(queue, Reduction::sum, a, y);
    if (work == LineWork::gemv) gemv(queue, a, x, y);
  };
  const double time = median_milliseconds(queue, y, run);
  std::vector<Exact> wanted(side);
  for (std::size_t i = 0; i < side; ++i) {
    for (std::size_t j = 0; j < side; ++j) {
      wanted[work == LineWork::columns ? j : i] += Exact{values[i * side + j]} * factors[j];
    }
  }
  const bool right = std::ranges::equal(queue.download(y), wanted, [](T got, Exact sum) {
    return is_near(got, sum, sum_tolerance<T> * sum);
  });
  const auto elements = static_cast<double>(values.size());
  const double operations = (work == LineWork::gemv ? 2 : 1) * elements;
  return {with_scratch({if_right(right, time), operations, sizeof(T) * elements}, queue, run)};
}

template <typename T, LineWork Work>
Measurements time_lines(const Queue& queue, std::size_t side) {
  return time_lines<T>(queue, side, Work);
}

/// A transpose moves bits, so one integer type of each size stands for all.
template <typename T>
Measurements time_transpose(const Queue& queue, std::size_t side) {
  const Matrix in(square_buffer<T>(queue, side), side, side);
  const Matrix out(square_buffer<T>(queue, side), side, side);
  const std::vector<T> before = random_values<T>(side * side, -1, 5);
  queue.write(in.buffer(), before);
  const double time = median_milliseconds(queue, out.buffer(), [&] { transpose(queue, in, out); });
  const std::vector<T> after = queue.download(out.buffer());
  // In bands, for the cache's sake.
  constexpr std::size_t band = 8;
  bool right = true;
  for (std::size_t first = 0; first < side; first += band) {
    for (std::size_t j = 0; j < side; ++j) {
      for (std::size_t i = first; i < std::min(first + band, side); ++i) {
        right &= after[j * side + i] == before[i * side + j];
      }
    }
  }
  return {{if_right(right, time), 0, 2.0 * static_cast<double>(in.buffer().size_bytes())}};
}

using Measure = decltype(Operation::measure);

constexpr Operation of_array(std::string_view name, std::string_view dtype, Measure measure) {
  return {name, dtype, measure, Rate::bytes, false, 1 << 28, 1 << 26, 1 << 24};
}

constexpr Operation of_keys(std::string_view dtype, Measure measure) {
  return {"sort", dtype, measure, Rate::elements, false, 1 << 28, 1 << 24, 1 << 22};
}

constexpr Operation of_matrix(std::string_view name, std::string_view dtype, Measure measure) {
  return {name, dtype, measure, Rate::bytes, true, 8192, 4096, 2048};
}

}  // namespace

template <typename T>
SumWorkload<T>::SumWorkload(const Queue& queue, std::size_t count)
    : queue_(queue), in_(queue.device(), count), out_(queue.device(), 1) {
  const std::vector<T> values = random_values<T>(count, 0, 4);
  queue.write(in_, values);
  Total<T> total = 0;
  for (const T value : values) total += value;
  reference_ = static_cast<std::conditional_t<std::is_integral_v<T>, T, Exact>>(total);
}

template <typename T>
Measurement SumWorkload<T>::measure() const {
  const auto ours = [&](const Buffer<T>& in, const Buffer<T>& out) { sum(queue_, in, out); };
  const auto elements = static_cast<double>(count());
  return with_scratch({measure(ours, sum_tolerance<T>), elements, sizeof(T) * elements}, queue_,
                      [&] { ours(in_, out_); });
}

template <typename T>
Milliseconds SumWorkload<T>::measure(const ArrayCall<T>& sum, double tolerance) const {
  const double time = median_milliseconds(queue_, out_, [&] { sum(in_, out_); });
  const bool right = is_near(queue_.download(out_)[0], reference_, tolerance * reference_);
  return if_right(right, time);
}

template <typename T>
ArrayWorkload<T>::ArrayWorkload(const Queue& queue, std::size_t count)
    : queue_(queue),
      in_(queue.device(), count),
      out_(queue.device(), count),
      values_(random_values<T>(count, 0, 6)) {
  queue.write(in_, values_);
}

template <typename T>
Measurement ArrayWorkload<T>::measure_scan() const {
  const auto ours = [&](const Buffer<T>& in, const Buffer<T>& out) {
    inclusive_scan(queue_, in, out);
  };
  const auto elements = static_cast<double>(count());
  return with_scratch({measure_scan(ours), elements, 2 * sizeof(T) * elements}, queue_,
                      [&] { ours(in_, out_); });
}

template <typename T>
Milliseconds ArrayWorkload<T>::measure_scan(const ArrayCall<T>& peer) const {
  const double time = median_milliseconds(queue_, out_, [&] { peer(in_, out_); });
  const std::vector<T> sums = queue_.download(out_);
  Total<T> total = 0;
  for (std::size_t i = 0; i < sums.size(); ++i) {
    total += values_[i];
    if constexpr (std::is_integral_v<T>) {
      if (sums[i] != static_cast<T>(total)) return std::nullopt;
    } else {
      if (!is_near(sums[i], total, sum_tolerance<T> * total)) return std::nullopt;
    }
  }
  return time;
}

template <typename T>
Measurement ArrayWorkload<T>::measure_sort() const {
  const auto ours = [&](const Buffer<T>& in, const Buffer<T>& out) { sort(queue_, in, out); };
  return with_scratch({measure_sort(ours), 0, 2 * static_cast<double>(in_.size_bytes())}, queue_,
                      [&] { ours(in_, out_); });
}

template <typename T>
Milliseconds ArrayWorkload<T>::measure_sort(const ArrayCall<T>& peer) const {
  const double time = median_milliseconds(queue_, out_, [&] { peer(in_, out_); });
  const std::vector<T> keys = queue_.download(out_);
  return if_right(std::ranges::is_sorted(keys) && fingerprint(keys) == fingerprint(values_), time);
}

template class SumWorkload<float>;
template class ArrayWorkload<std::int32_t>;

std::span<const Operation> primitive_operations() {
  static constexpr Operation operations[] = {
      of_array("reduce", "f32", time_sum<float>),
      of_array("reduce", "f64", time_sum<double>),
      of_array("reduce", "i32", time_sum<std::int32_t>),
      of_array("reduce", "i64", time_sum<std::int64_t>),
      of_matrix("transpose", "f32", time_transpose<std::int32_t>),
      of_matrix("transpose", "f64", time_transpose<std::int64_t>),
      of_matrix("transpose", "i32", time_transpose<std::int32_t>),
      of_matrix("transpose", "i64", time_transpose<std::int64_t>),
      of_array("scan", "f32", time_scan<float>),
      of_array("scan", "f64", time_scan<double>),
      of_array("scan", "i32", time_scan<std::int32_t>),
      of_array("scan", "i64", time_scan<std::int64_t>),
      of_keys("f32", time_sort<float>),
      of_keys("f64", time_sort<double>),
      of_keys("i32", time_sort<std::int32_t>),
      of_keys("i64", time_sort<std::int64_t>),
      of_array("select", "f32", time_select),
      of_array("histogram", "f32", time_histogram),
      of_matrix("rows", "f32", time_lines<float, LineWork::rows>),
      of_matrix("rows", "f64", time_lines<double, LineWork::rows>),
      of_matrix("columns", "f32", time_lines<float, LineWork::columns>),
      of_matrix("columns", "f64", time_lines<double, LineWork::columns>),
      of_matrix("gemv", "f32", time_lines<float, LineWork::gemv>),
      of_matrix("gemv", "f64", time_lines<double, LineWork::gemv>),
  };
  return operations;
}

}  // namespace crosswarp::cli
