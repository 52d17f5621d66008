// The instances that each operation lists for bundles must serve every input.
#include <algorithm>
#include <numeric>

#include "tests/bundle/setting.hpp"

namespace crosswarp::tests {
namespace {

/// Takes the file of --bundle, or else compiles the operations for the tested CPU.
struct BundledLibrary {
  BundledLibrary() {
    static const Bundle bundle =
        !given_bundle().empty()
            ? Bundle::from_file(given_bundle())
            : compile_bundle(
                  {}, {.targets = {device.info().architecture},
                       .library = {"gemm:i8", "gemv:f32", "reduce_lines:f32", "scan:f32",
                                   "sort:f32", "histogram:f32", "transpose:f32", "random:f32"}})
                  .bundle;
    add_bundle(bundle);
    setting.emplace();
  }

  Device device = tested_device();
  Queue queue{device};
  std::optional<WithoutCompiler> setting;
};

constexpr std::pair<std::size_t, std::size_t> matrix_shapes[] = {
    {1, 1}, {300, 3}, {64, 128}, {129, 67}, {2, 140'000}, {140'000, 2}};

TEST_SUITE_BEGIN("library");

TEST_CASE_FIXTURE(BundledLibrary, "bytes are multiplied, also where they are repacked first") {
  for (const std::size_t side : {33, 64, 651}) {
    const Matrix twos(queue.upload(std::vector<std::int8_t>(side * side, 2)), side, side);
    const Matrix c(Buffer<int>(device, side * side), side, side);
    for (const auto& b : {twos, twos.transposed()}) {
      queue.fill(c.buffer(), 0);
      gemm(queue, twos, b, c, {.provider = Provider::shared});
      CHECK(queue.download(c.buffer()) == std::vector<int>(side * side, int(4 * side)));
    }
  }
}

TEST_CASE_FIXTURE(BundledLibrary, "the lines of any matrix are reduced") {
  for (const auto& [rows, columns] : matrix_shapes) {
    INFO("rows: ", std::size_t(rows));
    const std::vector<float> host = small_numbers(rows * columns, 1);
    const std::vector<float> x = small_numbers(columns, 2);
    std::vector<float> row_sums(rows), column_squares(columns), y(rows, 1);
    std::vector<std::int64_t> row_best(rows), column_best(columns);
    for (std::size_t i = 0; i < host.size(); ++i) {
      const std::size_t row = i / columns, column = i % columns;
      row_sums[row] += host[i];
      column_squares[column] += host[i] * host[i];
      y[row] += 2 * host[i] * x[column];
      if (host[i] > host[row * columns + row_best[row]]) row_best[row] = std::int64_t(column);
      if (host[i] < host[column_best[column] * columns + column]) {
        column_best[column] = std::int64_t(row);
      }
    }

    const Matrix matrix(queue.upload(host), rows, columns);
    const auto reduced = [&]<typename T>(Reduction how, const Matrix<float>& in,
                                         const std::vector<T>& like) {
      const Buffer<T> out(device, like.size());
      reduce_rows(queue, how, in, out);
      return queue.download(out);
    };
    CHECK(reduced(Reduction::sum, matrix, row_sums) == row_sums);
    CHECK(reduced(Reduction::argmax, matrix, row_best) == row_best);
    CHECK(reduced(Reduction::sumsq, matrix.transposed(), column_squares) == column_squares);
    CHECK(reduced(Reduction::argmin, matrix.transposed(), column_best) == column_best);

    const Matrix flipped(Buffer<float>(device, host.size()), columns, rows);
    transpose(queue, matrix, flipped);
    for (const Matrix<float>& a : {matrix, flipped.transposed()}) {
      const Buffer<float> out = queue.upload(std::vector<float>(rows, 1));
      gemv(queue, a, queue.upload(x), out, {.alpha = 2, .beta = 1});
      CHECK(queue.download(out) == y);
    }
  }
}

TEST_CASE_FIXTURE(BundledLibrary, "a buffer of any length and alignment is scanned and sorted") {
  for (const std::size_t skipped : {0, 1}) {
    for (const std::size_t count : {10, 100'000}) {
      std::vector<float> host = small_numbers(count, 3);
      const Buffer<float> in = upload_at(queue, host, skipped);
      const Buffer<float> out(device, count);
      std::vector<float> expected(count);
      inclusive_scan(queue, in, out);
      std::inclusive_scan(host.begin(), host.end(), expected.begin());
      CHECK(queue.download(out) == expected);
      exclusive_scan(queue, in, out);
      std::exclusive_scan(host.begin(), host.end(), expected.begin(), 0.0F);
      CHECK(queue.download(out) == expected);
      sort(queue, in, out);
      std::ranges::sort(host);
      CHECK(queue.download(out) == host);
    }
  }
}

TEST_CASE_FIXTURE(BundledLibrary, "any number of bins is counted") {
  const std::vector<float> host = small_numbers(5000, 4);
  for (const std::size_t skipped : {0, 1}) {
    for (const std::size_t bins : {16, 2048, 1 << 22}) {
      const Buffer<unsigned> counts(device, bins);
      histogram(queue, upload_at(queue, host, skipped), counts, {-8, 8});
      std::vector<unsigned> expected(bins);
      for (const float value : host) ++expected[std::size_t(value + 8) * bins / 16];
      CHECK(queue.download(counts) == expected);
    }
  }
}

TEST_CASE_FIXTURE(BundledLibrary, "each distribution is drawn") {
  const Buffer<float> values(device, 6400);
  fill_uniform(queue, values, 2, 4, 1);
  CHECK(sum(queue, values) / 6400 == doctest::Approx(3).epsilon(0.02));
  fill_gaussian(queue, values, 0, 3, 1);
  CHECK(sumsq(queue, values) / 6400 == doctest::Approx(9).epsilon(0.1));
  for (const std::size_t length : {4, 64}) {
    fill_positive_unit_ball(queue, values, length, 1);
    CHECK(sum(queue, values.slice(0, length)) == doctest::Approx(1));
  }
}

TEST_SUITE_END();

}  // namespace
}  // namespace crosswarp::tests
