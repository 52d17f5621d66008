// cw::sort and cw::sort_pairs: checks, and a pass for each byte of the keys, lowest first.
//
// A pass counts, places and scatters in separate launches, so no block ever waits for another.
#include <crosswarp/sort.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "core/library_support.hpp"
#include "kernels/families.hpp"
#include "kernels/launching.hpp"
#include "kernels/operands.hpp"
#include "kernels/rows.hpp"
#include "kernels/sort/tuning.hpp"

namespace crosswarp::kernels {
namespace {

using detail::SortArray;

constexpr std::size_t radix = 256;

std::size_t items_for(const SortTuning& tuning, std::size_t pair_bytes) {
  return tuning.items[std::bit_width(pair_bytes - 1) - 2];
}

/// The kernels of a pass: they count, place and scatter. `value_size` is zero for keys alone.
std::array<Instance, 3> pass_instances(const SortTuning& tuning, Scalar key,
                                       std::size_t key_alignment, std::size_t value_size,
                                       std::size_t value_alignment) {
  const std::size_t key_size = size_of(key);
  const std::size_t items = items_for(tuning, key_size + value_size);
  const std::string bits = fmt::format("{}, {}", key_size == 4 ? "unsigned" : "unsigned long long",
                                       key == Scalar::f32 || key == Scalar::f64);

  const std::size_t counted = tuning.threads * items / tuning.count_threads;
  const bool wide = tuning.count_threads > 32 && key_alignment >= 16;
  const std::size_t width = wide ? 16 / key_size : 1;
  const std::size_t at_once = tuning.count_threads > 32 ? counted : 8;
  const bool pairs = value_size != 0;
  return {{{tuning.device, "sort", "count_digits",
            fmt::format("{}, {}, {}, {}, {}", bits, tuning.count_threads, counted / at_once,
                        at_once / width, width),
            tuning.count_threads},
           {tuning.device, "sort", "place_chunks", fmt::format("{}", tuning.count_threads),
            tuning.count_threads},
           {tuning.device, "sort", tuning.scatter,
            fmt::format("{}, {}, {}, {}, {}, {}", bits,
                        pairs ? words_type(value_size, value_alignment) : "char", pairs,
                        tuning.threads, items, tuning.resident),
            tuning.threads}}};
}

void add_sort_passes(Instances& all, Scalar key, std::size_t value_size,
                     std::size_t value_alignment) {
  const auto needs = [](const SortTuning& row) { return row.shared_bytes; };
  for (const SortTuning& row : default_rows(sort_tunings, needs)) {
    for (const std::size_t key_alignment : {size_of(key), std::size_t{16}}) {
      const auto pass = pass_instances(row, key, key_alignment, value_size, value_alignment);
      all.insert(all.end(), pass.begin(), pass.end());
    }
  }
}

/// One sort of at least one key. Making it compiles and allocates, and queues nothing.
class RadixSort {
 public:
  RadixSort(const Queue& queue, const SortTuning& tuning, Scalar key, const SortArray& keys,
            const SortArray& values)
      : queue_(queue),
        tuning_(tuning),
        keys_(keys),
        values_(values),
        is_signed_(key == Scalar::i32 || key == Scalar::i64),
        count_(keys.in.size() / keys.element_size) {
    const std::size_t tile =
        tuning.threads * items_for(tuning, keys.element_size + values.element_size);
    tiles_ = divide_up(count_, tile);
    chunk_bits_ = std::bit_width(divide_up(tiles_, tuning.most_chunks) - 1);
    chunks_ = divide_up(tiles_, std::size_t{1} << chunk_bits_);
    compile(key);
    spare_keys_ = queue.scratch<std::byte>(keys.in.size());
    spare_values_ = queue.scratch<std::byte>(values.in.size());
    in_chunks_ = queue.scratch<std::uint32_t>(tiles_ * radix);
    up_to_digit_ = queue.scratch<std::uint32_t>(chunks_ * radix);
    of_chunks_ = queue.scratch<std::uint64_t>(chunks_ * radix);
  }

  /// The number of passes is even, so the last ends in the outputs.
  void run(SortOrder order) const {
    const unsigned flip = order == SortOrder::descending ? radix - 1 : 0;
    const Arrays spare{spare_keys_, spare_values_};
    const Arrays out{keys_.out, values_.out};
    Arrays from{keys_.in, values_.in};
    for (unsigned byte = 0; byte < keys_.element_size; ++byte) {
      const bool has_sign = is_signed_ && byte + 1 == keys_.element_size;
      const Arrays& to = byte % 2 == 0 ? spare : out;
      pass(8 * byte, has_sign ? flip ^ radix / 2 : flip, from, to);
      from = to;
    }
  }

 private:
  struct Arrays {
    AnyBuffer keys;
    AnyBuffer values;
  };

  void compile(Scalar key) {
    const auto kernel = [&](const Instance& instance) {
      return embedded_kernel(queue_.device(), instance.family, instance.name, instance.arguments);
    };
    const auto alignment = [](const SortArray& array) {
      return std::min(core::alignment_of(array.in), core::alignment_of(array.out));
    };
    const bool pairs = values_.element_size != 0;
    const auto [count, place, scatter] = pass_instances(
        tuning_, key, alignment(keys_), values_.element_size, pairs ? alignment(values_) : 0);
    count_digits_ = kernel(count);
    place_chunks_ = kernel(place);
    scatter_ = kernel(scatter);
  }

  void pass(unsigned shift, unsigned flip, const Arrays& from, const Arrays& to) const {
    queue_.launch(count_digits_, {.grid = chunks_, .block = tuning_.count_threads}, count_,
                  chunk_bits_, shift, flip, pointer_to(from.keys), in_chunks_, up_to_digit_);
    queue_.launch(place_chunks_, {.grid = radix, .block = tuning_.count_threads}, chunks_,
                  up_to_digit_, of_chunks_);
    // clang-format off
    Argument arguments[] = {
        0, count_, chunk_bits_, shift, flip, of_chunks_, in_chunks_,
        pointer_to(from.keys), pointer_to(to.keys), pointer_to(from.values), pointer_to(to.values)};
    // clang-format on
    launch_tiles(queue_, scatter_, tiles_, tuning_.threads, arguments);
  }

  const Queue& queue_;
  const SortTuning& tuning_;
  const SortArray& keys_;
  const SortArray& values_;
  bool is_signed_;
  std::size_t count_;
  std::size_t tiles_;
  std::size_t chunk_bits_;
  std::size_t chunks_;
  Kernel count_digits_, place_chunks_, scatter_;
  Buffer<std::byte> spare_keys_, spare_values_;
  Buffer<std::uint32_t> in_chunks_, up_to_digit_;
  Buffer<std::uint64_t> of_chunks_;
};

void check_arrays(const Device& device, const SortArray& keys, const SortArray& values) {
  const auto count = [](const AnyBuffer& buffer, const SortArray& array) {
    return buffer.size_bytes() / array.element_size;
  };
  if (values.element_size == 0) {
    const OperandChecks checks("sort", device);
    checks.same_count("in", count(keys.in, keys), "out", count(keys.out, keys));
    checks.apart_or_same("in", keys.in, "out", keys.out);
    return;
  }
  const OperandChecks checks("sort_pairs", device);
  checks.same_count("keys", count(keys.in, keys), "values", count(values.in, values));
  checks.same_count("keys", count(keys.in, keys), "keys_out", count(keys.out, keys));
  checks.same_count("keys", count(keys.in, keys), "values_out", count(values.out, values));
  checks.apart_or_same("keys", keys.in, "keys_out", keys.out);
  checks.apart_or_same("values", values.in, "values_out", values.out);
  checks.apart("keys", keys.in, "values_out", values.out);
  checks.apart("values", values.in, "keys_out", keys.out);
  checks.apart("keys_out", keys.out, "values_out", values.out);
}

Trial sort_trial(const Queue& queue) {
  const std::size_t count = trial_length(queue.device()) / 4;
  const auto in = random_elements(queue, Scalar::u32, count, 1).as<std::uint32_t>();
  const SortArray keys(in, Buffer<std::uint32_t>(queue.device(), count));
  const auto run = [=](std::size_t row) {
    RadixSort(queue, sort_tunings[row], Scalar::u32, keys, {}).run(SortOrder::ascending);
  };
  return {run, keys.out};
}

}  // namespace

void add_sort_instances(Instances& all, Scalar key) { add_sort_passes(all, key, 0, 0); }

void add_sort_pairs_instances(Instances& all, Scalar key) {
  for (const std::size_t size : {1, 2, 4, 8}) add_sort_passes(all, key, size, size);
}

std::vector<Tunable> sort_tunables(const Device& device) {
  return {tunable_rows(device, "sort", sort_tunings, sort_trial)};
}

}  // namespace crosswarp::kernels

namespace crosswarp::inline v0 {

void detail::sort(const Queue& queue, Scalar key, const SortArray& keys, const SortArray& values,
                  SortOrder order) {
  using namespace kernels;
  check_arrays(queue.device(), keys, values);
  if (keys.in.empty()) return;
  RadixSort(queue, row_for(queue.device(), "sort", sort_tunings), key, keys, values).run(order);
}

}  // namespace crosswarp::inline v0
