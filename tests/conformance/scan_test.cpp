// The scans, select_if and histogram.
#include <crosswarp/graph.hpp>
#include <crosswarp/histogram.hpp>
#include <crosswarp/scan.hpp>
#include <crosswarp/select.hpp>
#include <crosswarp/sort.hpp>

#include <algorithm>
#include <cmath>

#include "tests/conformance/primitive_fixtures.hpp"

namespace crosswarp::conformance {
namespace {

template <typename T>
std::vector<T> running_sums(const std::vector<T>& values, bool inclusive) {
  std::conditional_t<std::is_integral_v<T>, std::uint64_t, double> sum = 0;
  std::vector<T> sums(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    sums[i] = static_cast<T>(inclusive ? sum + values[i] : sum);
    sum += values[i];
  }
  return sums;
}

template <typename T>
void check_scan(Rig& rig, std::size_t count, bool inclusive) {
  INFO(fmt::format("{} of {}", count, name_of(scalar_of<T>())));
  const auto values = exact_values<T>(count, count);
  const auto out = rig.output<T>(count);
  (inclusive ? inclusive_scan<T> : exclusive_scan<T>)(rig.queue, rig.upload(values), out);
  expect_values(download_after_event(rig, out), running_sums(values, inclusive));
}

PRIMITIVE_TEST("scans are right at any size, integers wrap, and an event covers all passes") {
  for (const std::size_t count : {0, 1, 31, 33, 6144, 8192, 8193, 32'768, 32'769}) {
    check_scan<std::int64_t>(rig, count, false);
  }
  check_scan<std::uint64_t>(rig, several_blocks(), false);
  if (!goes_on(rig, every_form)) return;
  check_scan<std::int32_t>(rig, several_blocks(), true);
  check_scan<float>(rig, several_blocks(), true);
  if (rig.has(rig.device.capabilities().fp64, "fp64")) {
    check_scan<double>(rig, several_blocks(), false);
  }
}

PRIMITIVE_TEST("a long float scan is accurate, has the same bits every time, and works in place") {
  // More than 1,024 tiles of a GPU, so that every level of the tree of posts has siblings.
  const auto values = random_values<float>(sized(8'700'003, 40'003), 0, 1);
  const auto out = rig.output<float>(values.size());
  const auto in = rig.upload(values);
  CHECK(scratch_of(rig, [&] { inclusive_scan(rig.queue, in, out); }) < 1 << 20);
  const auto first = rig.queue.download(out);
  expect_values(first, running_sums(values, true), {.relative = 1e-6});
  if (!goes_on(rig, every_form)) return;
  const auto shifted = upload_unaligned(rig, values);
  inclusive_scan(rig.queue, shifted, shifted);
  rig.expect(shifted, first);
}

PRIMITIVE_TEST("an infinity or a NaN in a scan reaches the later elements and no others") {
  std::vector<float> values(several_blocks(), 1);
  values[values.size() / 3] = Limits<float>::infinity();
  values[values.size() - 9] = Limits<float>::quiet_NaN();
  const auto buffer = rig.upload(values);
  inclusive_scan(rig.queue, buffer, buffer);
  rig.expect(buffer, running_sums(values, true));
}

template <typename T, typename Test>
std::vector<T> matches_of(const std::vector<T>& values, const Test& test) {
  std::vector<T> kept;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (test(values[i], i)) kept.push_back(values[i]);
  }
  return kept;
}

/// Only the first `room` elements of `out` are offered.
template <typename T>
void check_select(Rig& rig, const Buffer<T>& in, const Condition<T>& condition, std::size_t room,
                  std::vector<T> wanted) {
  INFO(fmt::format("{} of {} elements, with room for {}", wanted.size(), in.size(), room));
  const auto out = rig.output<T>(room);
  const auto count = rig.output<std::uint64_t>(2);
  select_if(rig.queue, in, out, condition, count);
  expect_values(download_after_event(rig, count), {wanted.size(), poison<std::uint64_t>()});
  wanted.resize(room, poison<T>());
  rig.expect(out, wanted);
}

PRIMITIVE_TEST("select_if keeps none, some or all in order, and only counts what does not fit") {
  for (const std::size_t count :
       {std::size_t{0}, std::size_t{1}, std::size_t{4097}, several_blocks()}) {
    const auto values = random_values<int>(count, 0, 999);
    const auto in = rig.upload(values);
    for (const int high : {0, 2, 500, 1000}) {
      const auto wanted = matches_of(values, [&](int x, std::size_t) { return x < high; });
      for (const std::size_t room : {count, wanted.size() / 2, std::size_t{0}}) {
        check_select(rig, in, {"x >= a && x < b", 0, high}, room, wanted);
      }
    }
  }
}

PRIMITIVE_TEST("a condition may use the index, math and NaN, on narrow and wide elements") {
  if (!goes_on(rig, every_form)) return;
  const auto bytes = exact_values<std::int8_t>(several_blocks(), 1);
  check_select(rig, upload_unaligned(rig, bytes), {"x < a && i % 3 == 1", -5}, bytes.size(),
               matches_of(bytes, [](int x, std::size_t i) { return x < -5 && i % 3 == 1; }));
  if (!rig.has(rig.device.capabilities().fp64, "fp64")) return;
  auto values = random_values<double>(several_blocks(), -1, 1);
  values[7] = values.back() = Limits<double>::quiet_NaN();
  const auto wanted =
      matches_of(values, [](double x, std::size_t) { return !(std::abs(x) < 0.9); });
  const auto out = rig.output<double>(wanted.size());
  CHECK(select_if(rig.queue, rig.upload(values), out, {"isnan(x) || fabs(x) >= a", 0.9}) ==
        wanted.size());
  rig.expect(out, wanted);
}

template <typename Count, typename T>
void check_histogram(Rig& rig, const std::vector<T>& values, std::size_t bins, double low,
                     double high) {
  INFO(fmt::format("{} in {} bins from {} to {}", name_of(scalar_of<T>()), bins, low, high));
  std::vector<Count> wanted(bins);
  for (const long double x : values) {
    // Exact for the tests' values: a quotient that is not whole is not rounded to a whole one.
    if (x >= low && x < high) ++wanted[static_cast<std::size_t>((x - low) * bins / (high - low))];
  }
  const auto counts = rig.output<Count>(bins);
  histogram(rig.queue, rig.upload(values), counts, {low, high});
  expect_values(download_after_event(rig, counts), wanted);
}

PRIMITIVE_TEST("a histogram of integers is exact for any range and any number of bins") {
  const auto bytes = exact_values<std::uint8_t>(several_blocks(), 1);
  check_histogram<std::uint32_t>(rig, bytes, 256, 0, 256);
  check_histogram<std::int64_t>(rig, bytes, 7, -10, 200);
  check_histogram<std::int32_t>(rig, bytes, 1000, 3, 10);
  check_histogram<std::uint32_t>(rig, std::vector<std::uint8_t>(several_blocks(), 9), 2, 9, 10);
  check_histogram<std::uint64_t>(rig, std::vector<std::uint8_t>(), 3, 0, 3);

  if (!goes_on(rig, every_form)) return;
  auto words = exact_values<std::int32_t>(several_blocks(), 2);
  for (int i = 0; i < 4000; ++i) words[i] = 715'827'883 * (i % 5 - 2) + i / 5 - 400;
  words.insert(words.end(), {Limits<int>::min(), Limits<int>::max()});
  check_histogram<std::uint32_t>(rig, words, 6, -0x1p31, 0x1p31);
  check_histogram<std::uint64_t>(rig, words, 999, -3e9, 1e9 + 7);
  check_histogram<std::uint32_t>(rig, words, 5, 3e9, 4e9);
  // More bins than shared memory holds.
  check_histogram<std::uint64_t>(rig, words, sized(1'100'003, 20'003), -2e9, 2e9);
}

PRIMITIVE_TEST("a float on an edge is in the upper bin, and NaN and the range's end are in none") {
  const auto whole = random_values<int>(several_blocks(), -20, 4 * 49 * 5 + 20);
  auto values = tabulate<float>(whole.size(), [&](int i) { return 0.25 * whole[i]; });
  values.insert(values.end(), {Limits<float>::quiet_NaN(), Limits<float>::infinity(), -0.0F,
                               -Limits<float>::infinity(), std::nextafter(245.0F, 0.0F)});
  check_histogram<std::uint32_t>(rig, values, 5, 0, 245);
  check_histogram<std::uint64_t>(rig, values, 1000, -5, 245);
  if (!goes_on(rig, every_form) || !rig.has(rig.device.capabilities().fp64, "fp64")) return;
  check_histogram<std::uint32_t>(rig, std::vector<double>(values.begin(), values.end()), 5, 0, 245);
}

DEVICE_TEST("a graph of a sort, a selection, a scan and a histogram starts afresh on each run") {
  const auto in = rig.output<int>(several_blocks());
  const auto kept = rig.output<int>(in.size());
  const auto count = rig.output<std::uint64_t>(1);
  const auto bins = rig.output<std::int64_t>(4);
  const auto terms = rig.output<std::int64_t>(in.size());
  const Graph graph = rig.queue.capture([&] {
    sort(rig.queue, in);
    select_if(rig.queue, in, kept, {"x >= a && x < b", 0, 1000}, count);
    histogram(rig.queue, in, bins, {0, 1000});
    exclusive_scan(rig.queue, terms, terms);
  });
  for (const std::uint64_t seed : {1, 2}) {
    auto values = random_values<int>(in.size(), -999, 999, seed);
    const auto wide = exact_values<std::int64_t>(in.size(), seed);
    rig.queue.write(in, values);
    rig.queue.write(terms, wide);
    rig.queue.run(graph);
    std::erase_if(values, [](int x) { return x < 0; });
    std::ranges::sort(values);
    std::vector<std::int64_t> wanted(4);
    for (const int x : values) ++wanted[x / 250];
    rig.expect(count, {values.size()});
    rig.expect(kept.slice(0, values.size()), values);
    rig.expect(bins, wanted);
    rig.expect(terms, running_sums(wide, false));
  }
}

DEVICE_TEST("select_if and histogram count past 2^32, and a scan reaches past 2^32 bytes") {
  constexpr std::size_t count = (std::size_t{1} << 32) + 3;
  const auto zeros = VastZeros::make(rig, count + 13);
  if (!zeros) return;
  const auto bytes = zeros->as<std::uint8_t>().slice(0, count);
  rig.queue.fill(bytes.slice(count - 1, 1), 7);
  const auto counts = rig.output<std::uint64_t>(2);
  CHECK_THROWS_WITH_AS(histogram(rig.queue, bytes, counts.as<std::uint32_t>(), {0, 8}),
                       "histogram: in has 4294967299 elements, so counts must have 64 bits", Error);
  // On two cores these would take ten seconds, and the scan would write to every page.
  if (!rig.has(rig.device.info().compute_units >= 8, "eight compute units")) return;
  const auto out = rig.output<std::uint8_t>(2);
  CHECK(select_if(rig.queue, bytes, out, {"x == 0 || i > 0xffffffff"}) == count);
  histogram(rig.queue, bytes, counts, {0, 8});
  rig.expect(counts, {count - 1, 1});
  const auto words = zeros->as<std::uint32_t>();
  rig.queue.fill(words.slice(5, 1), 4);
  inclusive_scan(rig.queue, words, words);
  rig.expect(words.slice(count / 4 - 1, 3), {4, 4 + (7 << 16), 4 + (7 << 16)});
}

DEVICE_TEST("scans, select_if and histogram name what is wrong, and write nothing") {
  const auto x = rig.upload<int>({1, 2, 3, 4});
  const auto out = rig.output<int>(4);
  const Queue& queue = rig.queue;
  const auto refused = [](const std::function<void()>& call, const char* message) {
    CHECK_THROWS_WITH_AS(call(), doctest::Contains(message), Error);
  };
  refused([&] { inclusive_scan(queue, x, out.slice(0, 3)); },
          "inclusive_scan: in has 4 elements, but out has 3");
  refused([&] { exclusive_scan(queue, x.slice(0, 3), x.slice(1, 3)); },
          "exclusive_scan: out overlaps in");
  refused([&] { select_if(queue, x, x, {"x > 1"}); }, "select_if: out overlaps in");
  refused([&] { select_if(queue, x, out, {}); }, "the condition has no expression");
  refused([&] { select_if(queue, x, out, {"x > 1"}, {}); }, "count must have room");
  refused([&] { select_if(queue, x, out, {"x > limit"}); }, "condition:1: use of undeclared");
  refused([&] { histogram(queue, x, out, {4, 4}); }, "the range from 4 to 4 is empty");
  refused([&] { histogram(queue, x, out, {0, std::nan("")}); }, "is empty");
  refused([&] { histogram(queue, x, out, {0, 4.5}); }, "must have whole ends");
  refused([&] { histogram(queue, x, out, {-1, 0x1p32}); }, "is too wide");
  refused([&] { histogram(queue, x.as<float>(), out, {0, 1e39}); },
          "cannot be cut into 4 bins in float");
  refused([&] { histogram(queue, x, x, {0, 4}); }, "histogram: counts overlaps in");
  rig.expect(x, {1, 2, 3, 4});
  rig.expect(out, std::vector(4, poison<int>()));
}

}  // namespace
}  // namespace crosswarp::conformance
