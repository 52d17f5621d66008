// The reductions, and every row of their tuning table.
#include <crosswarp/reduce.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "kernels/reduce/tuning.hpp"
#include "kernels/sources.hpp"
#include "tests/conformance/primitive_fixtures.hpp"

namespace crosswarp::conformance {
namespace {

template <typename T>
void check_all_reductions(Rig& rig, std::size_t count) {
  INFO(fmt::format("{} of {}", count, name_of(scalar_of<T>())));
  const auto xs = exact_values<T>(count, 1);
  const auto ys = exact_values<T>(count, 2);
  using Wide = std::conditional_t<std::is_integral_v<T>, std::uint64_t, double>;
  Wide values = 0, magnitudes = 0, squares = 0, products = 0;
  for (std::size_t i = 0; i < count; ++i) {
    values += Wide(xs[i]);
    magnitudes += xs[i] < 0 ? -Wide(xs[i]) : Wide(xs[i]);
    squares += Wide(xs[i]) * Wide(xs[i]);
    products += Wide(xs[i]) * Wide(ys[i]);
  }
  const auto least = std::min_element(xs.begin(), xs.end());
  const auto greatest = std::max_element(xs.begin(), xs.end());

  const Buffer<const T> x = rig.upload(xs);
  const Buffer<T> y = rig.upload(ys);
  const auto out = rig.output<T>(7);
  const auto indices = rig.output<std::int64_t>(2);
  sum(rig.queue, x, out.slice(0, 1));
  asum(rig.queue, x, out.slice(1, 1));
  sumsq(rig.queue, x, out.slice(2, 1));
  dot(rig.queue, x, y, out.slice(3, 1));
  min(rig.queue, x, out.slice(4, 1));
  max(rig.queue, x, out.slice(5, 2));
  argmin(rig.queue, x, indices.slice(0, 1));
  argmax(rig.queue, x, indices.slice(1, 1));
  rig.expect(out,
             {T(values), T(magnitudes), T(squares), T(products), *least, *greatest, poison<T>()});
  rig.expect(indices, {least - xs.begin(), greatest - xs.begin()});
  CHECK(dot(rig.queue, y, x) == T(products));
}

/// Calls `test` with a zero of each type that the device can reduce.
template <typename Test>
void for_each_float(const Rig& rig, const Test& test) {
  test(float{});
  if (rig.has(rig.device.capabilities().fp64, "fp64")) test(double{});
}

template <typename Test>
void for_each_type(const Rig& rig, const Test& test) {
  for_each_float(rig, test);
  test(std::int32_t{});
  test(std::int64_t{});
}

DEVICE_TEST("every reduction of every type is right at any size, and integer sums wrap") {
  for_each_type(rig, [&]<typename T>(T) {
    for (const std::size_t count :
         {std::size_t{1}, std::size_t{33}, std::size_t{8192}, several_blocks()}) {
      check_all_reductions<T>(rig, count);
    }
  });
}

DEVICE_TEST("reductions of nothing give their identities") {
  for_each_type(rig, [&]<typename T>(T) {
    const Buffer<T> none;
    const T top = Limits<T>::has_infinity ? Limits<T>::infinity() : Limits<T>::max();
    const T bottom = Limits<T>::has_infinity ? -top : Limits<T>::min();
    expect_values<T>({sum(rig.queue, none), asum(rig.queue, none), sumsq(rig.queue, none),
                      dot(rig.queue, none, none), min(rig.queue, none), max(rig.queue, none)},
                     {0, 0, 0, 0, top, bottom});
    CHECK(argmin(rig.queue, none) == -1);
    CHECK(argmax(rig.queue, none) == -1);
  });
}

/// `background` everywhere but at two places in different blocks' chunks, which have `special`.
template <typename T>
struct TwoPlaces {
  TwoPlaces(Rig& rig, T background, T special) {
    std::vector<T> values(several_blocks(), background);
    values[first] = values[values.size() - 2] = special;
    buffer = rig.upload(values);
  }

  std::int64_t first = static_cast<std::int64_t>(several_blocks() / 3);
  Buffer<T> buffer;
};

DEVICE_TEST("the first of equal extremes wins, even if all elements are the type's limit") {
  for_each_type(rig, [&]<typename T>(T) {
    const TwoPlaces<T> peaks(rig, Limits<T>::lowest(), Limits<T>::max());
    CHECK(argmax(rig.queue, peaks.buffer) == peaks.first);
    CHECK(argmin(rig.queue, peaks.buffer) == 0);
    const auto plain = peaks.buffer.slice(0, peaks.first);
    CHECK(argmax(rig.queue, plain) == 0);
    CHECK(max(rig.queue, plain) == Limits<T>::lowest());
  });
}

DEVICE_TEST("a NaN of either sign wins every search, -0 is less than +0, and infinities add up") {
  for_each_float(rig, [&]<typename T>(T) {
    constexpr T nan = Limits<T>::quiet_NaN();
    constexpr T infinity = Limits<T>::infinity();
    for (const T sign : {T(1), T(-1)}) {
      const TwoPlaces<T> nans(rig, sign * infinity, std::copysign(nan, sign));
      expect_values<T>(
          {min(rig.queue, nans.buffer), max(rig.queue, nans.buffer), sum(rig.queue, nans.buffer)},
          {nan, nan, nan});
      CHECK(argmin(rig.queue, nans.buffer) == nans.first);
      CHECK(argmax(rig.queue, nans.buffer) == nans.first);
      CHECK(sum(rig.queue, TwoPlaces<T>(rig, 1, sign * infinity).buffer) == sign * infinity);
    }
    const TwoPlaces<T> zeros(rig, T(0), -T(0));
    expect_values<T>({min(rig.queue, zeros.buffer), max(rig.queue, zeros.buffer),
                      sum(rig.queue, rig.upload<T>({-T(0), -T(0)})),
                      sum(rig.queue, rig.upload<T>({infinity, -infinity})),
                      sum(rig.queue, TwoPlaces<T>(rig, Limits<T>::max(), 0).buffer)},
                     {-T(0), T(0), T(0), nan, infinity});
    CHECK(argmin(rig.queue, zeros.buffer) == zeros.first);
  });
}

DEVICE_TEST("a float sum has the same bits every time, wherever its slice starts") {
  const auto values = random_values<float>(several_blocks(), -1, 1);
  const auto room = rig.output<float>(values.size() + 3);
  const float first = sum(rig.queue, rig.upload(values));
  CHECK(first == doctest::Approx(std::accumulate(values.begin(), values.end(), 0.0)).epsilon(1e-4));
  for (std::size_t offset = 0; offset < 4; ++offset) {
    const auto slice = room.slice(offset, values.size());
    rig.queue.write(slice, values);
    CHECK(sum(rig.queue, slice) == first);
    CHECK(argmax(rig.queue, slice) == std::ranges::max_element(values) - values.begin());
  }
}

DEVICE_TEST("the sum of 2^28 floats is within 1e-6, in under 1 MiB of scratch memory") {
  const std::size_t count = sized(std::size_t{1} << 28, std::size_t{1} << 16);
  if (!rig.has(count * sizeof(float) <= rig.device.limits().max_allocation_bytes, "1 GiB")) return;
  const Buffer<float> all(rig.device, count);
  const auto start = random_values<float>(count >> 8, 0, 1);
  rig.queue.write(all.slice(0, start.size()), start);
  for (std::size_t done = start.size(); done < count; done *= 2) {
    rig.queue.copy(all.slice(0, done), all.slice(done, done));
  }
  rig.queue.finish();
  const auto memory = [&] {
    const MemoryUse use = rig.device.memory_use();
    return use.live_bytes + use.pooled_bytes;
  };
  rig.device.trim_memory();
  const std::size_t before = memory();
  const double wanted = 256 * std::accumulate(start.begin(), start.end(), 0.0);
  CHECK(std::abs(sum(rig.queue, all) / wanted - 1) < 1e-6);
  CHECK(argmax(rig.queue, all) == std::ranges::max_element(start) - start.begin());
  CHECK(memory() < before + (1 << 20));

  // Equal terms round the same way every time, which is the worst case for a running sum.
  rig.queue.fill(all, 0.1f);
  CHECK(std::abs(sum(rig.queue, all) / (double{0.1f} * count) - 1) < 1e-6);
}

DEVICE_TEST("reductions reach elements past 2^31") {
  constexpr std::int64_t count = (std::int64_t{1} << 31) + 3;
  const auto zeros = VastZeros::make(rig, count * sizeof(int));
  if (!zeros) return;
  const auto all = zeros->as<int>();
  rig.queue.fill(all.slice(5, 1), 4);
  rig.queue.fill(all.slice(count - 1, 1), 7);
  CHECK(sum(rig.queue, all) == 11);
  CHECK(argmax(rig.queue, all) == count - 1);
}

DEVICE_TEST("an event after a reduction covers both of its passes") {
  const auto ones = rig.upload(std::vector<float>(several_blocks(), 1));
  const auto out = rig.output<float>(1);
  const Queue other(rig.device);
  sum(rig.queue, ones, out);
  other.wait(rig.queue.record());
  CHECK(other.download(out)[0] == static_cast<float>(several_blocks()));
}

DEVICE_TEST("reductions name what is wrong with their buffers") {
  const auto x = rig.upload<float>({1, 2, 3});
  CHECK_THROWS_WITH_AS(dot(rig.queue, x, x.slice(0, 2)), "dot: x has 3 elements, but y has 2",
                       Error);
  CHECK_THROWS_WITH_AS(sum(rig.queue, x, x.slice(0, 0)),
                       "sum: out must have room for the result, but it is empty", Error);
  CHECK_THROWS_WITH_AS(max(rig.queue, x, x.slice(2, 1)), "max: out overlaps the input", Error);
  for (const Device& other : tested_devices()) {
    if (other == rig.device) continue;
    CHECK_THROWS_WITH_AS(min(Queue(other), x), doctest::Contains("but the queue is on"), Error);
  }
  sum(rig.queue, x.slice(0, 2), x.slice(2, 1));
  rig.expect(x, {1, 2, 3});
}

DEVICE_TEST("every row of the reduction table is right on its class of device, and on cpu") {
  for (const kernels::ReduceTuning& row : kernels::reduce_tunings) {
    if (!tries_rows_of(rig, row.device)) continue;
    const std::size_t width = std::max<std::size_t>(1, row.load_bytes / sizeof(float));
    const std::string shape =
        fmt::format("{}, {}, {}, {}", row.threads, row.loads, width, width > 1);
    INFO(shape);
    const Kernel add_up = kernels::embedded_program(rig.device, "reduce", "add_up")
                              .kernel(fmt::format("add_up<float, Term::value, {}>", shape));
    const Kernel find = kernels::embedded_program(rig.device, "reduce", "find_extreme")
                            .kernel(fmt::format("find_extreme<int, true, {}>", shape));
    if (!can_run(rig, add_up, row.threads) || !can_run(rig, find, row.threads)) continue;

    // The second block has a round and a bit.
    const std::size_t chunk = 2 * row.threads * row.loads * width;
    auto values = exact_values<float>(chunk + chunk / 2 + 5, 3);
    values.back() = 8;
    const auto in = rig.upload(values);
    const auto totals = rig.output<float>(2);
    const auto indices = rig.output<long long>(2);
    const Launch launch{.grid = 2, .block = row.threads};
    rig.launch(add_up, launch, values.size(), chunk, in, nullptr, totals);
    rig.launch(find, launch, values.size(), chunk, 1, in.as<int>(), nullptr, nullptr, indices);
    const auto middle = values.begin() + static_cast<std::ptrdiff_t>(chunk);
    rig.expect(totals, {std::accumulate(values.begin(), middle, 0.0f),
                        std::accumulate(middle, values.end(), 0.0f)});
    rig.expect(indices,
               {std::max_element(values.begin(), middle) - values.begin(), std::ssize(values) - 1});
  }
}

}  // namespace
}  // namespace crosswarp::conformance
