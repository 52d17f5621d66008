// What crosswarp_embed put into this program, run with no compiler.
#include <algorithm>
#include <numeric>

#include "embedded/stored_bundles.hpp"
#include "tests/bundle/setting.hpp"

namespace crosswarp::tests {
namespace {

struct Embedded : WithoutCompiler {
  Device device = tested_device();
  Queue queue{device};
  Program shapes = Program::from_bundle(device, "shapes.cu");
};

void check_product(const Queue& queue, std::size_t m, std::size_t n, std::size_t k, bool flip_a,
                   bool flip_b) {
  INFO(m, " x ", n, " x ", k, ", transposed: ", flip_a, " ", flip_b);
  const std::vector<float> a = small_numbers(m * k, 1);
  const std::vector<float> b = small_numbers(k * n, 2);
  std::vector<float> c = small_numbers(m * n, 3);
  const auto view = [&](const auto& values, std::size_t rows, std::size_t columns, bool flip) {
    const Buffer<float> buffer = queue.upload(values);
    return flip ? Matrix(buffer, columns, rows).transposed() : Matrix(buffer, rows, columns);
  };
  const Matrix out = view(c, m, n, false);
  gemm(queue, view(a, m, k, flip_a), view(b, k, n, flip_b), out,
       {.beta = 1, .provider = Provider::shared, .allow_tf32 = true});
  for (std::size_t i = 0; i < m * n; ++i) {
    for (std::size_t j = 0, row = i / n, column = i % n; j < k; ++j) {
      c[i] += a[flip_a ? j * m + row : row * k + j] * b[flip_b ? column * k + j : j * n + column];
    }
  }
  CHECK(queue.download(out.buffer()) == c);
}

TEST_SUITE_BEGIN("embedded");

TEST_CASE_FIXTURE(Embedded, "a kernel takes any block, with its defines, headers and variables") {
  const Kernel places = shapes.kernel("places");
  queue.fill(shapes.variable<int>("offset"), 9);
  // The shape that has code of its own comes after one that has none.
  for (const Dim3 block : {Dim3(33), Dim3(16, 4), Dim3(5, 7, 3), Dim3(1), Dim3(2, 128)}) {
    std::vector<int> expected;
    for (std::uint32_t i = 0; i < 2 * block.volume(); ++i) {
      const std::uint32_t z = i / block.x / block.y % block.z;
      expected.push_back(int(7 * (i % block.x + 100 * (i / block.x % block.y) + 10000 * z) + 9));
    }
    const Buffer<int> out(device, expected.size());
    queue.launch(places, {.grid = 2, .block = block}, out);
    CHECK(queue.download(out) == expected);
  }
}

TEST_CASE_FIXTURE(Embedded, "the threads of any block meet at barriers, shuffles and locks") {
  for (const Dim3 block : {Dim3(7, 5, 2), Dim3(256)}) {
    const int count = int(block.volume());
    std::vector<int> expected;
    for (int i = 0; i < count; ++i) {
      expected.insert(expected.end(), {count - 1 - i, i / 32 * 32, count / 2});
    }
    const Buffer<int> out(device, expected.size());
    queue.launch(shapes.kernel("meetings"),
                 {.grid = 1, .block = block, .shared_bytes = sizeof(int) * count}, out);
    CHECK(queue.download(out) == expected);
  }
  const Buffer<int> words = queue.upload(std::vector{0, 0});
  queue.launch(shapes.kernel("count_under_lock"), {.grid = 1, .block = {9, 5}}, words,
               words.slice(1, 1));
  CHECK(queue.download(words) == std::vector{0, 45});
}

TEST_CASE_FIXTURE(Embedded, "an instance is found whatever its spaces, and checks its arguments") {
  const Buffer<int> out(device, 3);
  queue.launch(shapes.kernel("fill< int,3 >"), {.grid = 1, .block = 3}, out);
  CHECK(queue.download(out) == std::vector{0, 3, 6});
  expect_error(ErrorCode::invalid_argument, {"out", "int*"}, [&] {
    queue.launch(shapes.kernel("fill<int, 3>"), {.grid = 1, .block = 1}, Buffer<float>(device, 1));
  });
  CHECK(shapes.kernel_names() ==
        std::vector<std::string>{"places", "meetings", "count_under_lock"});
}

TEST_CASE_FIXTURE(Embedded, "OpenCL C runs on whole buffers and on slices") {
  const Kernel reverse = Program::from_bundle(device, "reverse.cl").kernel("reverse");
  const Buffer<int> values = queue.upload(std::vector{1, 2, 3, 4, 5, 6});
  queue.launch(reverse, {.grid = 2, .block = 3}, values, local<int>(3));
  queue.launch(reverse, {.grid = 1, .block = 2}, values.slice(1, 2), local<int>(2));
  CHECK(queue.download(values) == std::vector{3, 1, 2, 6, 5, 4});
}

TEST_CASE_FIXTURE(Embedded, "gemm takes every layout and shape") {
  for (const bool flip_a : {false, true}) {
    for (const bool flip_b : {false, true}) {
      check_product(queue, 37, 41, 19, flip_a, flip_b);
      check_product(queue, 64, 32, 16, flip_a, flip_b);
    }
  }
  check_product(queue, 4, 4, 20000, false, false);
  check_product(queue, 1100, 1100, 3, false, false);
  check_product(queue, 5, 3, 0, false, false);
}

TEST_CASE_FIXTURE(Embedded, "the reductions take any length and alignment") {
  for (const std::size_t skipped : {0, 1}) {
    for (const std::size_t count : {100, 300'000}) {
      const std::vector<float> host = small_numbers(count, 4);
      const Buffer<float> values = upload_at(queue, host, skipped);
      const float squares = std::inner_product(host.begin(), host.end(), host.begin(), 0.0F);
      const auto add_magnitude = [](float total, float value) { return total + std::abs(value); };
      CHECK(sum(queue, values) == std::accumulate(host.begin(), host.end(), 0.0F));
      CHECK(asum(queue, values) == std::accumulate(host.begin(), host.end(), 0.0F, add_magnitude));
      CHECK(sumsq(queue, values) == squares);
      CHECK(dot(queue, values, values) == squares);
      CHECK(min(queue, values) == -5);
      CHECK(argmax(queue, values) == std::ranges::max_element(host) - host.begin());
    }
  }
}

TEST_CASE_FIXTURE(Embedded, "whatever is not bundled is named, with the way to add it") {
  expect_error(ErrorCode::not_found, {"'other.cu'", "shapes.cu"},
               [&] { Program::from_bundle(device, "other.cu"); });
  expect_error(ErrorCode::not_found, {"'place'", "places"}, [&] { shapes.kernel("place"); });
  expect_error(ErrorCode::not_found, {"fill<int, 3>", "INSTANCES \"fill<int, 5>\""},
               [&] { shapes.kernel("fill<int, 5>"); });
  const Buffer<std::int64_t> keys = queue.upload(std::vector<std::int64_t>{2, 1});
  expect_error(ErrorCode::not_found, {"reduce:i64", "LIBRARY"}, [&] { max(queue, keys); });
  expect_error(ErrorCode::not_found, {"sort:i64", "LIBRARY"}, [&] { sort(queue, keys); });
  const Matrix bytes(Buffer<std::int8_t>(device, 1), 1, 1);
  expect_error(ErrorCode::not_found, {"gemm:i8", "LIBRARY"}, [&] {
    gemm(queue, bytes, bytes, Matrix(Buffer<int>(device, 1), 1, 1), {.provider = Provider::shared});
  });
  expect_error(ErrorCode::compiler_unavailable, {"crosswarp-cc"},
               [&] { Program::from_source(device, "__global__ void k() {}"); });
}

TEST_CASE_FIXTURE(Embedded, "a bundle of version 1 still runs") {
  const Bundle bundle =
      Bundle::from_bytes(std::as_bytes(std::span(embedded::stored_bundles().at("stored_v1.cwb"))));
  const Kernel mix = Program::from_bundle(device, bundle).kernel("mix<int>");
  const struct {
    char sign;
    long long size;
  } step{-1, 40};
  for (const Dim3 block : {Dim3(64), Dim3(8, 4)}) {
    const int count = int(block.volume());
    std::vector<int> in(std::size_t{4} * block.volume());
    std::iota(in.begin(), in.end(), 0);
    std::vector<int> expected;
    for (const int i : in) {
      const int own = i % count;
      const int last = i - own + count - 1;
      expected.push_back(3 * (last - own) + (own ^ 1) + last + 1000 * (1 + own % 2) - 40);
    }
    const Buffer<int> out = Buffer<int>(device, in.size() + 1).slice(1, in.size());
    const Launch launch{.grid = {2, 2}, .block = block, .shared_bytes = sizeof(int) * count};
    queue.launch(mix, launch, queue.upload(in), out, 3, step);
    CHECK(queue.download(out) == expected);
    expect_error(ErrorCode::kernel_failed, {"stored.cu", "factor != 0"}, [&] {
      queue.launch(mix, launch, out, out, 0, step);
      queue.finish();
    });
  }
}

TEST_SUITE_END();

}  // namespace
}  // namespace crosswarp::tests
