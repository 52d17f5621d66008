// cw::transpose, every row of its tuning table, and the overlap check that it shares with GEMM.
#include <fmt/core.h>

#include <crosswarp/transpose.hpp>

#include <array>
#include <set>

#include "kernels/sources.hpp"
#include "kernels/transpose/tuning.hpp"
#include "tests/conformance/library_fixtures.hpp"

namespace crosswarp::conformance {
namespace {

constexpr Storage off_by_some{.padding = 3, .offset = 1};
constexpr Storage ragged_transposed{.transposed = true, .padding = 2, .offset = 3};

struct TransposeCase {
  std::size_t rows, columns;
  Storage in, out;
  std::size_t batch = 1;
};

template <typename T>
using Transpose = std::function<void(const Matrix<T>& in, const Matrix<T>& out)>;

template <typename T>
void check_transpose(Rig& rig, const TransposeCase& test, const Transpose<T>& run) {
  INFO(fmt::format("{} x {} of {} bytes, batch {}, transposed {:d}{:d}", test.rows, test.columns,
                   sizeof(T), test.batch, test.in.transposed, test.out.transposed));
  std::uint64_t state = 1;
  HostMatrices<T> in(test.rows, test.columns, test.batch, test.in, T{});
  HostMatrices<T> out(test.columns, test.rows, test.batch, test.out, poison<T>());
  in.assign([&] {
    const std::uint64_t bits[] = {next_random(state), next_random(state)};
    T value;
    std::memcpy(&value, bits, sizeof value);
    return value;
  });
  const Buffer<T> result = rig.upload(out.values);
  run(in.view(rig.upload(in.values)), out.view(result));
  for (std::size_t matrix = 0; matrix < test.batch; ++matrix) {
    for (std::size_t i = 0; i < test.rows; ++i) {
      for (std::size_t j = 0; j < test.columns; ++j) out.at(matrix, j, i) = in.at(matrix, i, j);
    }
  }
  rig.expect(result, out.values);
}

template <typename T = std::uint32_t>
void check_cases(Rig& rig, std::initializer_list<TransposeCase> cases) {
  for (const TransposeCase& test : cases) {
    check_transpose<T>(rig, test, [&](const Matrix<const T>& in, const Matrix<T>& out) {
      transpose(rig.queue, in, out);
    });
  }
}

DEVICE_TEST("transpose is right at any size, offset and leading dimension") {
  check_cases(rig, {{0, 5},
                    {5, 0},
                    {1, 1},
                    {1, 70},
                    {70, 1},
                    {64, 128},
                    {sized(601, 67), 131, off_by_some, off_by_some},
                    {67, 35, off_by_some, off_by_some, 3},
                    {67, 35, {.single = true}, off_by_some, 3},
                    {.rows = 3, .columns = 3, .batch = 0}});
}

DEVICE_TEST("transpose takes long matrices of a few rows or columns") {
  check_cases(rig, {{2051, 4}, {3, 2051, off_by_some, off_by_some, 2}, {16, 531}, {531, 7}});
}

DEVICE_TEST("transpose takes views that are transposed themselves") {
  check_cases(rig, {{67, 130, ragged_transposed, off_by_some},
                    {67, 130, off_by_some, ragged_transposed, 2},
                    {67, 130, ragged_transposed, ragged_transposed}});
}

DEVICE_TEST("transpose moves elements of 1 to 16 bytes, however they are aligned") {
  check_cases<std::uint8_t>(rig, {{67, 70, off_by_some, off_by_some}});
  check_cases<std::array<double, 2>>(rig, {{35, 70, off_by_some, off_by_some}});

  using Pair = std::array<float, 2>;
  const auto in = rig.upload<float>({0, 1, 2, 3, 4, 5, 6, 7, 8});
  const auto out = rig.output<float>(8);
  transpose(rig.queue, Matrix(in.slice(1, 8).as<Pair>(), 2, 2), Matrix(out.as<Pair>(), 2, 2));
  rig.expect(out, {1, 2, 5, 6, 3, 4, 7, 8});
}

DEVICE_TEST("transpose takes more tiles than one launch holds") {
  check_cases(rig, {{.rows = 1, .columns = 2, .batch = sized((1 << 21) + 5, 9)}});
}

DEVICE_TEST("transpose reaches elements past 2^32") {
  constexpr std::size_t far = (std::size_t{1} << 32) + 3;
  const auto zeros = VastZeros::make(rig, far + 5);
  if (!zeros) return;
  const auto all = zeros->as<std::uint8_t>();
  rig.queue.write(all.slice(0, 2), std::vector<std::uint8_t>{1, 2});
  rig.queue.write(all.slice(far, 2), std::vector<std::uint8_t>{3, 4});
  transpose(rig.queue, Matrix(all, 2, 2).ld(far), Matrix(all.slice(2, far + 2), 2, 2).ld(far));
  rig.expect(all.slice(0, 5), {1, 2, 1, 3, 0});
  rig.expect(all.slice(far, 5), {3, 4, 2, 4, 0});
}

DEVICE_TEST("transpose names what is wrong with its operands") {
  const Matrix in(rig.upload(std::vector<int>(6, 1)), 2, 3);
  const auto out = rig.output<int>(6);
  CHECK_THROWS_WITH_AS(transpose(rig.queue, in, Matrix(out, 2, 3)),
                       "transpose: in is 2 x 3, so out must be 3 x 2, but it is 2 x 3", Error);
  CHECK_THROWS_WITH_AS(transpose(rig.queue, in, Matrix(out.slice(0, 5), 3, 2)),
                       doctest::Contains("spans 6 elements, but its buffer has 5"), Error);
  CHECK_THROWS_WITH_AS(transpose(rig.queue, Matrix(out, 2, 2), Matrix(out, 2, 2)),
                       "transpose: out overlaps in", Error);
  rig.expect(out, std::vector(6, poison<int>()));
}

DEVICE_TEST("two views of one buffer are refused exactly when they share an element") {
  const auto all = rig.output<std::uint32_t>(200);
  std::uint64_t state = 7;
  const auto below = [&](std::size_t limit) { return next_random(state) % limit; };
  int refused = 0;
  constexpr int trials = 400;
  for (int trial = 0; trial < trials; ++trial) {
    const std::size_t rows = 1 + below(3), columns = 1 + below(3), batch = 1 + below(3);
    const auto random_view = [&](std::size_t height, std::size_t width,
                                 std::multiset<std::size_t>& used) {
      const std::size_t offset = below(30), ld = width + below(12), stride = below(25);
      for (std::size_t i = 0; i < batch * height * width; ++i) {
        used.insert(offset + i / (height * width) * stride + i / width % height * ld + i % width);
      }
      return Matrix(all.slice(offset, 150), height, width).ld(ld).batched(batch, stride);
    };
    std::multiset<std::size_t> read, written;
    const auto in = random_view(rows, columns, read);
    const auto out = random_view(columns, rows, written);
    const auto is_shared = [&](std::size_t i) { return written.count(i) + read.count(i) > 1; };
    if (std::ranges::any_of(written, is_shared)) {
      CHECK_THROWS_WITH_AS(transpose(rig.queue, in, out), doctest::Contains("overlap"), Error);
      ++refused;
    } else {
      CHECK_NOTHROW(transpose(rig.queue, in, out));
    }
  }
  CHECK(refused > trials / 4);
  CHECK(refused < trials * 3 / 4);
}

DEVICE_TEST("every row of the transpose table is right on its class of device, and on cpu") {
  for (const kernels::TransposeTuning& row : kernels::transpose_tunings) {
    if (!tries_rows_of(rig, row.device)) continue;
    const std::string name =
        fmt::format("move_tiles<unsigned, true, {0}, {0}, {1}>", row.tile, row.threads);
    INFO(name);
    const Kernel kernel =
        kernels::embedded_program(rig.device, "transpose", "move_tiles").kernel(name);
    if (!can_run(rig, kernel, row.threads)) continue;
    const TransposeCase test{row.tile + 3, row.tile + 5, off_by_some, off_by_some};
    check_transpose<unsigned>(rig, test, [&](const auto& in, const auto& out) {
      rig.launch(kernel, {.grid = 4, .block = row.threads}, 0, test.rows, test.columns, in.buffer(),
                 in.layout().ld, 0, out.buffer(), out.layout().ld, 0);
    });
  }
}

}  // namespace
}  // namespace crosswarp::conformance
