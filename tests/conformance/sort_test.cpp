// The sorts of keys and of pairs.
#include <crosswarp/sort.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "tests/conformance/primitive_fixtures.hpp"

namespace crosswarp::conformance {
namespace {

/// Holds every key exactly.
using AnyKey = long double;

bool is_less(AnyKey a, AnyKey b) {
  if (std::isnan(a) || std::isnan(b)) return !std::isnan(a);
  return a < b || (a == b && std::signbit(a) && !std::signbit(b));
}

/// Where each element of the sorted array comes from.
std::vector<std::uint32_t> sources_of(const std::vector<AnyKey>& keys, SortOrder order) {
  std::vector<std::uint32_t> sources(keys.size());
  std::iota(sources.begin(), sources.end(), 0);
  const auto precedes = [&](std::uint32_t a, std::uint32_t b) {
    return order == SortOrder::ascending ? is_less(keys[a], keys[b]) : is_less(keys[b], keys[a]);
  };
  std::sort(sources.begin(), sources.end(), [&](std::uint32_t a, std::uint32_t b) {
    return a < b ? !precedes(b, a) : precedes(a, b);
  });
  return sources;
}

/// Compares bits, so that each NaN must be the very one.
template <typename T>
void expect_gathered(const Rig& rig, const Buffer<T>& got, const std::vector<T>& before,
                     const std::vector<std::uint32_t>& sources) {
  std::vector<T> wanted(before.size());
  for (std::size_t i = 0; i < before.size(); ++i) wanted[i] = before[sources[i]];
  compare_elements(std::as_bytes(std::span<const T>(download_after_event(rig, got))),
                   std::as_bytes(std::span(wanted)), Scalar::none, sizeof(T), {}, Place::current());
}

/// Any bits, with many repeats, and the type's special values.
template <typename Key>
std::vector<Key> test_keys(std::size_t count) {
  const Key specials[] = {Key(0),
                          Key(-Key(0)),
                          Limits<Key>::lowest(),
                          Limits<Key>::max(),
                          Limits<Key>::infinity(),
                          Key(-Limits<Key>::infinity()),
                          Limits<Key>::quiet_NaN(),
                          Key(-Limits<Key>::quiet_NaN()),
                          Limits<Key>::denorm_min()};
  std::vector<Key> keys(count);
  std::uint64_t state = count;
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint64_t bits = next_random(state);
    const std::uint64_t choice = next_random(state);
    std::memcpy(&keys[i], &bits, sizeof(Key));
    if (choice % 8 == 0) keys[i] = specials[choice / 8 % std::size(specials)];
    if (choice % 8 == 1) keys[i] = keys[choice / 8 % (i + 1)];
  }
  return keys;
}

template <typename Key>
void check_keys(Rig& rig, const std::vector<Key>& keys, SortOrder order) {
  INFO(fmt::format("{} keys of {}", keys.size(), name_of(scalar_of<Key>())));
  const auto in = rig.upload(keys);
  const auto out = rig.output<Key>(keys.size());
  sort(rig.queue, in, out, order);
  expect_gathered(rig, out, keys, sources_of({keys.begin(), keys.end()}, order));
  rig.expect(in, keys);
}

template <typename Key, typename Value>
void check_pairs_in_place(Rig& rig, SortOrder order) {
  INFO(fmt::format("{} with values of {} bytes", name_of(scalar_of<Key>()), sizeof(Value)));
  const auto keys = test_keys<Key>(sized(70'001, 9001));
  std::vector<Value> values(keys.size());
  for (std::uint64_t i = 0, state = 1; i < values.size(); ++i) {
    const std::uint64_t bits = next_random(state);
    std::memcpy(&values[i], &bits, sizeof(Value));
  }
  const auto key_buffer = upload_unaligned(rig, keys);
  const auto value_buffer = upload_unaligned(rig, values);
  sort_pairs(rig.queue, key_buffer, value_buffer, order);
  const auto sources = sources_of({keys.begin(), keys.end()}, order);
  expect_gathered(rig, key_buffer, keys, sources);
  expect_gathered(rig, value_buffer, values, sources);
}

PRIMITIVE_TEST("keys are sorted at any size and in either order, and the input stays") {
  for (const std::size_t count : {0, 1, 2, 33, 6144, 8192, 8193}) {
    check_keys(rig, test_keys<std::uint32_t>(count), SortOrder::ascending);
    check_keys(rig, test_keys<std::int32_t>(count), SortOrder::descending);
  }
  const std::size_t count = sized(70'001, 9001);
  check_keys(rig, test_keys<std::int32_t>(count), SortOrder::ascending);
  check_keys(rig, std::vector<std::uint32_t>(count, 0xffffffff), SortOrder::ascending);
  if (!goes_on(rig, every_form)) return;
  check_keys(rig, test_keys<std::uint64_t>(count), SortOrder::descending);
  check_keys(rig, test_keys<std::int64_t>(count), SortOrder::ascending);
}

PRIMITIVE_TEST("-0 sorts below +0, and NaNs above infinity, in their order and with their bits") {
  if (!goes_on(rig, every_form)) return;
  check_keys(rig, test_keys<float>(sized(70'001, 9001)), SortOrder::ascending);
  check_keys(rig, test_keys<float>(1001), SortOrder::descending);
}

PRIMITIVE_TEST("a sort of pairs is stable in either order, in place and on slices") {
  struct TwoInts {
    std::int32_t first, second;
  };
  check_pairs_in_place<double, TwoInts>(rig, SortOrder::descending);
  if (!goes_on(rig, every_form)) return;
  check_pairs_in_place<std::int32_t, std::uint32_t>(rig, SortOrder::descending);
  check_pairs_in_place<std::uint32_t, std::uint8_t>(rig, SortOrder::ascending);
}

DEVICE_TEST("a long sort of pairs is right, and takes about one more copy of its data") {
  // More tiles than chunks.
  const bool is_gpu = rig.device.info().kind == DeviceKind::gpu;
  const std::size_t count = sized(is_gpu ? 8'700'003 : 4'300'003, 20'003);
  const auto keys = random_values<std::uint32_t>(count, 0, 0x00ffffff);
  const auto in = rig.upload(keys);
  const auto indices = rig.upload(tabulate<std::uint32_t>(count, [](int i) { return i; }));
  const auto out = rig.output<std::uint32_t>(count);
  const std::size_t scratch =
      scratch_of(rig, [&] { sort_pairs(rig.queue, in, indices, out, indices); });
  CHECK(scratch < 1.25 * 2 * in.size_bytes() + (1 << 20));
  const auto sorted = rig.queue.download(out);
  const auto sources = rig.queue.download(indices);
  std::size_t wrong = 0;
  for (std::size_t i = 0; i < count; ++i) {
    wrong +=
        sources[i] >= count || keys[sources[i]] != sorted[i] ||
        (i > 0 && std::pair(sorted[i - 1], sources[i - 1]) >= std::pair(sorted[i], sources[i]));
  }
  CHECK(wrong == 0);
}

DEVICE_TEST("a sort's scratch memory is not handed to another queue before the sort is done") {
  const auto keys = test_keys<std::uint32_t>(sized(70'001, 9001));
  const auto buffer = rig.upload(keys);
  const Queue other(rig.device);
  sort(rig.queue, buffer);
  for (int i = 0; i < 8; ++i) other.fill(other.scratch<std::uint32_t>(keys.size()), 0);
  expect_gathered(rig, buffer, keys, sources_of({keys.begin(), keys.end()}, SortOrder::ascending));
}

DEVICE_TEST("sorts name what is wrong with their buffers") {
  const auto x = rig.upload<int>({4, 3, 2, 1});
  const auto front = x.slice(0, 2);
  const auto back = x.slice(2, 2);
  CHECK_THROWS_WITH_AS(sort(rig.queue, x, back), "sort: in has 4 elements, but out has 2", Error);
  CHECK_THROWS_WITH_AS(sort(rig.queue, front, x.slice(1, 2)), "sort: out overlaps in", Error);
  CHECK_THROWS_WITH_AS(sort_pairs(rig.queue, x, back),
                       "sort_pairs: keys has 4 elements, but values has 2", Error);
  CHECK_THROWS_WITH_AS(sort_pairs(rig.queue, x, x), "sort_pairs: values_out overlaps keys", Error);
  sort(rig.queue, back);
  rig.expect(x, {4, 3, 1, 2});
}

}  // namespace
}  // namespace crosswarp::conformance
