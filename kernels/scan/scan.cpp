// The scans and cw::select_if: checks, and one chained pass or two plain ones.
#include <crosswarp/scan.hpp>
#include <crosswarp/select.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>

#include "core/library_support.hpp"
#include "kernels/families.hpp"
#include "kernels/launching.hpp"
#include "kernels/operands.hpp"
#include "kernels/reduce/operations.hpp"
#include "kernels/rows.hpp"
#include "kernels/scan/tuning.hpp"
#include "kernels/sources.hpp"

namespace crosswarp::kernels {
namespace {

/// How blocks share some elements, as `walk_tiles` wants it.
struct Walk {
  Walk(const ScanTuning& tuning, std::size_t element_size, std::size_t count, std::size_t alignment)
      : threads(tuning.threads) {
    const std::size_t width = tuning.width_for(element_size);
    const std::size_t rows = tuning.rows_for(element_size);
    const std::size_t tile = tuning.threads * rows * width;
    chained = tuning.chained && count > tile;
    chunk = chained
                ? tile
                : tile * std::max(tuning.least_tiles, divide_up(count, tuning.most_blocks * tile));
    blocks = divide_up(count, chunk);
    tile_arguments = fmt::format("{}, {}, {}, {}", tuning.threads, rows, width,
                                 width > 1 && alignment >= width * element_size);
  }

  Launch launch(std::size_t grid) const { return {.grid = grid, .block = threads}; }

  /// What the blocks share, for sums of `sum_size` bytes. Unless they are chained, the caller puts
  /// the sum of each chunk there.
  Buffer<std::byte> make_shared(const Queue& queue, std::size_t sum_size) const {
    if (!chained) return queue.scratch<std::byte>(blocks * sum_size);
    const std::size_t posts = blocks + blocks / 32 + blocks / 1024;
    const auto words = queue.scratch<std::uint32_t>(8 + posts * sum_size / 2);
    queue.fill(words, 0);
    return words.as<std::byte>();
  }

  std::size_t threads;
  bool chained;
  std::size_t chunk;
  std::size_t blocks;
  std::string tile_arguments;  ///< Those of the template Tile.
};

std::string scan_arguments(const ScanTuning& tuning, const Walk& walk, bool inclusive,
                           Scalar scalar) {
  return fmt::format("{}, {}, {}, {}, {}", element_for(scalar).added_as, inclusive, walk.chained,
                     tuning.resident, walk.tile_arguments);
}

void run_scan(const Queue& queue, const ScanTuning& tuning, bool inclusive, Scalar scalar,
              const Buffer<const std::byte>& in, const Buffer<std::byte>& out) {
  const std::size_t size = size_of(scalar);
  const std::size_t count = in.size() / size;
  const Walk walk(tuning, size, count, std::min(core::alignment_of(in), core::alignment_of(out)));
  const Kernel& kernel = embedded_kernel(queue.device(), "scan", "prefix_sums",
                                         scan_arguments(tuning, walk, inclusive, scalar));
  const auto shared = walk.make_shared(queue, size);
  if (!walk.chained && walk.blocks > 1) {
    add_up_chunks(queue, scalar, in.slice(0, (walk.blocks - 1) * walk.chunk * size), walk.chunk,
                  shared);
  }
  queue.launch(kernel, walk.launch(walk.blocks), count, walk.chunk, pointer_to(shared),
               pointer_to(in), pointer_to(out));
}

struct Selection {
  Scalar scalar;
  std::string_view expression;
  Argument a;
  Argument b;
};

const Kernel& select_kernel(const Device& device, const Selection& selection, std::string_view name,
                            std::string_view arguments) {
  const std::string instance =
      fmt::format("{}<{}, {}>", name, name_of(selection.scalar), arguments);
  return core::library_kernel(device, fmt::format("{} {}", instance, selection.expression), [&] {
    return embedded_program(device, "scan", name,
                            {{"condition", std::string(selection.expression)}})
        .kernel(instance);
  });
}

void run_select(const Queue& queue, const ScanTuning& tuning, const Selection& selection,
                const Buffer<const std::byte>& in, const Buffer<std::byte>& out,
                const Buffer<std::uint64_t>& matched) {
  const std::size_t size = size_of(selection.scalar);
  const std::size_t count = in.size() / size;
  const Walk walk(tuning, size, count, in.empty() ? size : core::alignment_of(in));
  const auto kernel = [&](std::string_view name, std::string_view arguments) -> const Kernel& {
    return select_kernel(queue.device(), selection, name, arguments);
  };
  const bool serial = tuning.device != DeviceClass::gpu;
  // Even for no elements, so that a wrong expression is always refused.
  const Kernel& copy =
      serial ? kernel("copy_matches_serial", "8")
             : kernel("copy_matches", fmt::format("{}, {}, {}", walk.chained, tuning.resident,
                                                  walk.tile_arguments));
  if (count == 0) return queue.fill(matched, 0);
  const auto shared = walk.make_shared(queue, sizeof(std::uint64_t));
  if (const std::size_t counted = serial ? walk.blocks : walk.blocks - 1;
      !walk.chained && counted > 0) {
    queue.launch(kernel("count_matches", walk.tile_arguments), walk.launch(counted), count,
                 walk.chunk, selection.a, selection.b, pointer_to(in), pointer_to(shared));
  }
  queue.launch(copy, {.grid = walk.blocks, .block = serial ? 1 : tuning.threads}, count, walk.chunk,
               pointer_to(shared), selection.a, selection.b, pointer_to(in), pointer_to(out),
               out.size() / size, pointer_to(matched));
}

Trial scan_trial(const Queue& queue) {
  const auto in = random_elements(queue, Scalar::u32, trial_length(queue.device()), 1);
  const Buffer<std::byte> out(queue.device(), in.size());
  return {[=](std::size_t row) { run_scan(queue, scan_tunings[row], true, Scalar::u32, in, out); },
          out};
}

Trial select_trial(const Queue& queue) {
  const auto in = random_elements(queue, Scalar::i32, trial_length(queue.device()), 1);
  // Half of the elements match, which is enough to fill it.
  const Buffer<std::byte> out(queue.device(), in.size() / 64 * 28);
  const Buffer<std::uint64_t> matched(queue.device(), 1);
  const auto run = [=](std::size_t row) {
    run_select(queue, select_tunings[row], {Scalar::i32, "x < a", 0, 0}, in, out, matched);
  };
  return {run, out};
}

}  // namespace

void add_scan_instances(Instances& all, Scalar scalar) {
  const auto needs = [](const ScanTuning& row) -> std::size_t { return row.chained ? 1 : 0; };
  for (const ScanTuning& row : default_rows(scan_tunings, needs)) {
    for (const std::size_t count : {std::size_t{1}, std::size_t{1} << 30}) {
      for (const std::size_t alignment : {size_of(scalar), std::size_t{256}}) {
        const Walk walk(row, size_of(scalar), count, alignment);
        for (const bool inclusive : {false, true}) {
          all.push_back({row.device, "scan", "prefix_sums",
                         scan_arguments(row, walk, inclusive, scalar), row.threads});
        }
      }
    }
  }
  add_chunk_sum_instances(all, scalar);
}

std::vector<Tunable> scan_tunables(const Device& device) {
  return {tunable_rows(device, "scan", scan_tunings, scan_trial),
          tunable_rows(device, "select", select_tunings, select_trial)};
}

}  // namespace crosswarp::kernels

namespace crosswarp::inline v0 {

void detail::scan(const Queue& queue, bool inclusive, Scalar scalar,
                  const Buffer<const std::byte>& in, const Buffer<std::byte>& out) {
  using namespace kernels;
  const OperandChecks checks(inclusive ? "inclusive_scan" : "exclusive_scan", queue.device());
  checks.scalar(scalar);
  checks.same_count("in", in.size() / size_of(scalar), "out", out.size() / size_of(scalar));
  checks.apart_or_same("in", in, "out", out);
  if (in.empty()) return;
  run_scan(queue, row_for(queue.device(), "scan", scan_tunings), inclusive, scalar, in, out);
}

void detail::select_if(const Queue& queue, Scalar scalar, const Buffer<const std::byte>& in,
                       const Buffer<std::byte>& out, std::string_view expression, const Argument& a,
                       const Argument& b, const Buffer<std::uint64_t>& count) {
  using namespace kernels;
  const OperandChecks checks("select_if", queue.device());
  checks.scalar(scalar);
  if (expression.empty()) checks.fail("the condition has no expression, such as \"x > a\"");
  if (count.empty()) checks.fail("count must have room for the result, but it is empty");
  const auto matched = count.slice(0, 1);
  checks.apart("in", in, "out", out);
  checks.apart("in", in, "count", matched.as<std::byte>());
  checks.apart("out", out, "count", matched.as<std::byte>());
  run_select(queue, row_for(queue.device(), "select", select_tunings), {scalar, expression, a, b},
             in, out, matched);
}

}  // namespace crosswarp::inline v0
