// cw::gemm with both providers, and every row of its tuning table.
#include <fmt/core.h>

#include <crosswarp/gemm.hpp>

#include <cmath>
#include <future>
#include <latch>
#include <limits>
#include <memory>
#include <semaphore>
#include <thread>

#include "kernels/gemm/tuning.hpp"
#include "kernels/sources.hpp"
#include "tests/conformance/library_fixtures.hpp"

namespace crosswarp::conformance {
namespace {

constexpr Storage transposed{.transposed = true};
constexpr Storage ragged{.padding = 3, .offset = 1};

/// Equal, but for the sign of a zero.
constexpr Tolerance exactly{.absolute = 1e-30};

struct Case {
  std::size_t m, n, k;
  Storage a, b, c;
  std::size_t batch = 1;
  double alpha = 1, beta = 0;
};

template <typename In, typename Out>
using Gemm = std::function<void(const Matrix<In>& a, const Matrix<In>& b, const Matrix<Out>& c)>;

/// NaN, or for an integer a value that would spoil any sum.
template <typename T>
T spoiler() {
  return std::is_integral_v<T> ? T(111) : T(std::numeric_limits<float>::quiet_NaN());
}

/// Small whole numbers make the product exact in any order, so a 16-bit C has one right rounding.
/// NaN surrounds the inputs, and fills whatever must not be read.
template <typename In, typename Out = In>
void check_product(Rig& rig, const Case& test, const Gemm<In, Out>& run) {
  INFO(fmt::format("{} x {} x {} of {}, batch {}, transposed {:d}{:d}{:d}, padded {}", test.m,
                   test.n, test.k, name_of(scalar_of<In>()), test.batch, test.a.transposed,
                   test.b.transposed, test.c.transposed, test.a.padding));
  std::uint64_t state = 1;
  const auto small = [&] { return static_cast<float>(next_random(state) % 9) - 4; };
  HostMatrices<In> a(test.m, test.k, test.batch, test.a, spoiler<In>());
  HostMatrices<In> b(test.k, test.n, test.batch, test.b, spoiler<In>());
  HostMatrices<Out> c(test.m, test.n, test.batch, test.c, poison<Out>());
  if (test.alpha != 0) {
    a.assign([&] { return In(small()); });
    b.assign([&] { return In(small()); });
  }
  c.assign([&] { return test.beta == 0 ? spoiler<Out>() : Out(small()); });

  const Buffer<Out> result = rig.upload(c.values);
  run(a.view(rig.upload(a.values)), b.view(rig.upload(b.values)), c.view(result));

  const std::size_t depth = test.alpha == 0 ? 0 : test.k;
  std::vector<int> rows(test.m * depth), columns(test.n * depth);
  const auto whole = [](In value) { return static_cast<int>(static_cast<float>(value)); };
  for (std::size_t matrix = 0; matrix < test.batch; ++matrix) {
    for (std::size_t p = 0; p < depth; ++p) {
      for (std::size_t i = 0; i < test.m; ++i) rows[i * depth + p] = whole(a.at(matrix, i, p));
      for (std::size_t j = 0; j < test.n; ++j) columns[j * depth + p] = whole(b.at(matrix, p, j));
    }
    for (std::size_t i = 0; i < test.m; ++i) {
      for (std::size_t j = 0; j < test.n; ++j) {
        const double kept = test.beta == 0 ? 0 : test.beta * c.at(matrix, i, j);
        const int *row = rows.data() + i * depth, *column = columns.data() + j * depth;
        int sum = 0;
        for (std::size_t p = 0; p < depth; ++p) sum += row[p] * column[p];
        c.at(matrix, i, j) = static_cast<Out>(depth == 0 ? kept : test.alpha * sum + kept);
      }
    }
  }
  if constexpr (sizeof(Out) == 2) {
    const std::vector<Out> got = rig.queue.download(result);
    expect_values(std::vector<float>(got.begin(), got.end()), {c.values.begin(), c.values.end()},
                  exactly);
  } else {
    rig.expect(result, c.values, exactly);
  }
}

/// Only cuBLAS has the types of matrix units.
std::vector<Provider> providers(const Rig& rig, Scalar input = Scalar::f32) {
  const std::string library = vendor_blas_name(rig.device);
  const bool has_type = size_of(input) >= 4 ? !library.empty() : library == "cuBLAS";
  if (!rig.has(has_type, "a vendor's BLAS for the type")) return {Provider::shared};
  return {Provider::shared, Provider::vendor};
}

template <typename In = float, typename Out = In>
void check_cases(Rig& rig, const std::vector<Provider>& providers,
                 std::initializer_list<Case> cases) {
  for (const Provider provider : providers) {
    INFO("provider ", static_cast<int>(provider));
    for (const Case& test : cases) {
      check_product<In, Out>(rig, test, [&](const auto& a, const auto& b, const auto& c) {
        gemm(rig.queue, a, b, c, {.alpha = test.alpha, .beta = test.beta, .provider = provider});
      });
    }
  }
}

template <typename In = float, typename Out = In>
void check_cases(Rig& rig, std::initializer_list<Case> cases) {
  check_cases<In, Out>(rig, providers(rig, scalar_of<In>()), cases);
}

// This comes first, while nothing has been compiled or loaded.
TEST_CASE("eight threads start their first gemm together, on all devices") {
  const std::vector<Device>& all = tested_devices();
  std::latch start(8);
  std::vector<std::future<std::vector<float>>> products;
  for (std::size_t thread = 0; thread < 8; ++thread) {
    products.push_back(std::async(std::launch::async, [&, thread] {
      start.arrive_and_wait();
      const Queue queue(all[thread / 2 % all.size()]);
      const Matrix a(queue.upload(std::vector<float>{1, 2, 3, 4}), 2, 2);
      const Buffer<float> c(queue.device(), 4);
      const bool vendor = thread % 2 == 1 && !vendor_blas_name(queue.device()).empty();
      gemm(queue, a, a, Matrix(c, 2, 2),
           {.provider = vendor ? Provider::vendor : Provider::shared});
      return queue.download(c);
    }));
  }
  for (auto& product : products) expect_values(product.get(), {7, 10, 15, 22});
}

DEVICE_TEST("gemm is right at any size, and with beta = 0 no NaN of C survives") {
  check_cases(rig, {{1, 1, 1},
                    {1, 67, 5},
                    {67, 1, 5},
                    {3, 5, 1},
                    {31, 33, 17},
                    {64, 128, 32},
                    {sized(261, 35), sized(259, 33), sized(300, 20)}});
}

DEVICE_TEST("gemm takes transposes, offsets and leading dimensions, and leaves padding alone") {
  constexpr Storage ragged_transposed{true, 5, 3};
  constexpr Storage in_fours{false, 4, 8};
  check_cases(rig, {{37, 45, 19, ragged, ragged, ragged, 1, 2, -3},
                    {37, 45, 19, ragged_transposed, ragged, ragged},
                    {37, 45, 19, ragged, ragged_transposed, ragged, 1, -1, 1},
                    {37, 45, 19, ragged, ragged, ragged_transposed, 1, 0.5, 0.25},
                    {37, 45, 19, transposed, ragged, transposed},
                    {36, 44, 20, in_fours, in_fours, in_fours, 1, 2, 1},
                    {36, 44, 20, transposed, transposed, in_fours},
                    {36, 44, 20, in_fours, in_fours, {.offset = 2}}});
}

DEVICE_TEST("gemm of doubles is right") {
  if (!rig.has(rig.device.capabilities().fp64, "fp64")) return;
  check_cases<double>(rig, {{67, 35, 150, ragged, ragged, ragged, 1, 1 + 0x1p-30, -2}});
}

DEVICE_TEST("gemm runs a batch, in which one A or B may serve all") {
  check_cases(rig, {{9, 35, 7, ragged, ragged, ragged, 5, 2, 1},
                    {9, 35, 7, {.single = true}, ragged, {}, 3},
                    {9, 35, 7, ragged, {.single = true}, transposed, 3}});
}

DEVICE_TEST("gemm takes a batch of 70,000, and matrices with millions of rows or columns") {
  const std::size_t many = sized(2'200'001, 301);
  for (const Case& test : {Case{.m = 2, .n = 3, .k = 2, .batch = sized(70'000, 7)},
                           Case{many, 1, 1}, Case{1, many, 1}}) {
    check_product<float, float>(rig, test, [&](const auto& a, const auto& b, const auto& c) {
      gemm(rig.queue, a, b, c, {.provider = Provider::shared});
    });
  }
}

DEVICE_TEST("gemm is right when k is long and C is small") {
  check_cases(rig, {{3, 5, 4096},
                    {7, 9, sized(50'021, 1031), ragged, ragged, ragged, 1, 2, -1},
                    {7, 9, 2051, ragged, ragged, transposed}});
}

DEVICE_TEST("gemm with k = 0 or alpha = 0 scales C, and with an empty C does nothing") {
  check_cases(rig, {{5, 70, 0, {}, {}, ragged, 3, 1, 2},
                    {5, 70, 0, {}, {}, transposed, 1, INFINITY, 0},
                    {5, 70, 0, {}, {}, ragged, 1, 1, 1},
                    {5, 70, 9, {}, {}, ragged, 1, 0, -2},
                    {0, 4, 4},
                    {4, 0, 4},
                    {0, 0, 0},
                    {.m = 4, .n = 4, .k = 4, .batch = 0}});
}

DEVICE_TEST("gemm keeps all of a float's precision") {
  // With an identity, any narrower multiplication would drop the low bits.
  constexpr std::size_t side = 65;
  const auto values = random_values<float>(side * side, 1, 2);
  const Buffer<const float> a = rig.upload(values);
  const auto identity =
      rig.upload(tabulate<float>(side * side, [](int i) { return i % (side + 1) == 0; }));
  for (const Provider provider : providers(rig)) {
    const auto c = rig.output<float>(side * side);
    gemm(rig.queue, Matrix(a, side, side), Matrix(identity, side, side), Matrix(c, side, side),
         {.provider = provider});
    rig.expect(c, values);
  }
}

DEVICE_TEST("gemm updates one block of a matrix from its other blocks") {
  // The lower right element of each 2 x 2 matrix loses the product of its two neighbours.
  const auto all = rig.upload<float>({9, 2, 3, 10, 9, 4, 5, 30});
  const auto block = [&](std::size_t first) {
    return Matrix(all.slice(first, 8 - first), 1, 1).ld(2).batched(2, 4);
  };
  gemm(rig.queue, block(2), block(1), block(3),
       {.alpha = -1, .beta = 1, .provider = Provider::shared});
  rig.expect(all, {9, 2, 3, 4, 9, 4, 5, 10});
}

DEVICE_TEST("gemm reaches elements past 2^31") {
  constexpr std::size_t far = (std::size_t{1} << 31) + 3;
  const auto zeros = VastZeros::make(rig, (far + 7) * sizeof(float));
  if (!zeros) return;
  const auto all = zeros->as<float>();
  const auto block = [&](std::size_t first) {
    return Matrix(all.slice(first, far + 2), 2, 2).ld(far);
  };
  rig.queue.write(all.slice(0, 4), std::vector<float>{1, 2, 5, 6});
  rig.queue.write(all.slice(far, 4), std::vector<float>{3, 4, 7, 8});
  gemm(rig.queue, block(0), block(2), block(4), {.provider = Provider::shared});
  rig.expect(all.slice(4, 3), {19, 22, 0});
  rig.expect(all.slice(far + 4, 3), {43, 50, 0});
}

DEVICE_TEST("gemm names what is wrong with its operands, and writes nothing") {
  const Matrix a(rig.upload(std::vector<float>(12, 1)), 3, 4);
  const Matrix b(rig.upload(std::vector<float>(20, 1)), 4, 5);
  const auto out = rig.output<float>(30);
  const Matrix c(out, 3, 5);
  const auto refuses = [&](const auto& x, const auto& y, const auto& z, const char* message) {
    CHECK_THROWS_WITH_AS(gemm(rig.queue, x, y, z), doctest::Contains(message), Error);
  };
  refuses(a, b.transposed(), c, "gemm: A is 3 x 4, so B must have 4 rows, but it is 5 x 4");
  refuses(a, b, c.transposed(), "C must be 3 x 5, but it is 5 x 3");
  refuses(a.ld(3), b, c, "A has stored rows of 4 elements, but a leading dimension of 3");
  refuses(a, b.ld(6), c, "B (4 x 5, leading dimension 6) spans 23 elements, but its buffer has 20");
  refuses(a, b, c.batched(3, 15), "spans 45 elements, but its buffer has 30");
  refuses(a, b, c.ld(std::size_t{1} << 63), "spans more than 2^64 elements");
  refuses(a.batched(3, 0), b, c.batched(2, 15), "A is a batch of 3, but C is a batch of 2");
  refuses(a, b, c.batched(2, 14), "the matrices of C (3 x 5, leading dimension 5) overlap");
  refuses(a, Matrix(out.slice(10, 20), 4, 5), c, "C overlaps B");
  rig.expect(out, std::vector(30, poison<float>()));
}

DEVICE_TEST("gemm of halves takes any size, transposes, batches and a long k") {
  constexpr Storage in_eights{false, 8, 16};
  check_cases<Half, float>(rig, {{1, 1, 1},
                                 {sized(261, 35), sized(259, 33), sized(300, 20)},
                                 {37, 45, 19, ragged, ragged, ragged, 3, 2, -3},
                                 {37, 45, 19, {.single = true}, ragged, ragged, 2},
                                 {7, 9, sized(20'021, 1031), ragged, ragged, ragged, 1, 2, -1},
                                 {37, 45, 19, ragged, ragged, transposed, 1, 0.5, 0.25},
                                 {40, 72, 88, in_eights, in_eights, in_eights, 2, 2, 1}});
}

DEVICE_TEST("gemm is right where a GPU first copies its operands into a better layout") {
  if (!rig.has(rig.device.info().kind == DeviceKind::gpu, "a GPU's speed")) return;
  const std::vector shared{Provider::shared};
  check_cases<Half, float>(rig, shared,
                           {{515, 261, 1027, ragged, {.single = true}, ragged, 2, 2, -1},
                            {257, 264, 4099, transposed, {}, {}}});
  check_cases<std::int8_t, std::int32_t>(rig, shared, {{515, 261, 2051, ragged, ragged, ragged}});
}

DEVICE_TEST("gemm rounds a 16-bit C once, after summing and scaling in float") {
  check_cases<Half>(rig, {{33, 35, 500, {}, transposed, ragged, 1, 37, 3},
                          {3, 5, 4099, {}, transposed, ragged, 1, 7, 1},
                          {5, 70, 0, {}, {}, ragged, 2, 1, 2}});
  check_cases<BFloat16>(rig, {{33, 35, 500, transposed, {}, ragged, 1, 3, -1}});
}

DEVICE_TEST("gemm of bytes is exact over their whole range, and wraps around") {
  // Unlike cuBLAS, the automatic choice takes rows that start anywhere.
  check_cases<std::int8_t, std::int32_t>(rig, {Provider::automatic},
                                         {{37, 45, 70, ragged, ragged, ragged, 2, 2, -3},
                                          {37, 45, 80, {}, transposed, ragged, 2, 1'000'003, -3},
                                          {48, 64, 80, {}, transposed, {}, 1, 1'000'003, -3}});
  constexpr std::size_t k = 256;
  const auto a = tabulate<std::int8_t>(4 * k, [](int i) { return i * 7; });
  const auto b = tabulate<std::int8_t>(k * 4, [](int i) { return i / 4 * 7 + i % 4; });
  const auto check = [&](Provider provider, std::uint32_t alpha) {
    const auto c = rig.output<std::int32_t>(16);
    gemm(rig.queue, Matrix(rig.upload(a), 4, k), Matrix(rig.upload(b), k, 4), Matrix(c, 4, 4),
         {.alpha = 1.0 * alpha, .provider = provider});
    rig.expect(c, tabulate<std::int32_t>(16, [&](int i) {
                 std::int32_t sum = 0;
                 for (std::size_t p = 0; p < k; ++p) sum += a[i / 4 * k + p] * b[p * 4 + i % 4];
                 return alpha * sum;
               }));
  };
  for (const Provider provider : providers(rig, Scalar::i8)) check(provider, 1);
  check(Provider::shared, 1'000'003);

  // A float could not hold this sum.
  const Matrix row(rig.upload(std::vector<std::int8_t>(2051, 127)), 1, 2051);
  const auto c = rig.output<std::int32_t>(2);
  gemm(rig.queue, row, Matrix(row.buffer(), 2051, 1), Matrix(c, 1, 1).batched(2, 1),
       {.provider = Provider::shared});
  rig.expect(c, {2051 * 127 * 127, 2051 * 127 * 127});
}

DEVICE_TEST("gemm refuses a fractional factor for integers, and a type that the vendor lacks") {
  const Matrix bytes(rig.upload(std::vector<std::int8_t>(9, 1)), 3, 3);
  const auto out = rig.output<std::int32_t>(9);
  const auto refuses = [&](const GemmOptions& options, const char* message) {
    CHECK_THROWS_WITH_AS(gemm(rig.queue, bytes, bytes, Matrix(out, 3, 3), options),
                         doctest::Contains(message), Error);
  };
  refuses({.alpha = 0.5}, "alpha and beta must be 32-bit integers, but they are 0.5 and 0");
  refuses({.beta = 0x1p31}, "must be 32-bit integers");
  refuses({.provider = Provider::vendor}, "Provider::shared");
  rig.expect(out, std::vector(9, poison<std::int32_t>()));
}

DEVICE_TEST("gemm keeps 11 bits or more of each float if TF32 is allowed") {
  constexpr std::size_t side = 65;
  const auto values = random_values<float>(side * side, 1, 2);
  const Matrix a(rig.upload(values), side, side);
  const Matrix identity(
      rig.upload(tabulate<float>(side * side, [](int i) { return i % (side + 1) == 0; })), side,
      side);
  for (const Provider provider : providers(rig)) {
    const auto c = rig.output<float>(side * side);
    gemm(rig.queue, a, identity, Matrix(c, side, side), {.provider = provider, .allow_tf32 = true});
    // The shared kernel rounds to nearest, which the vendor does not promise.
    rig.expect(c, values, {.absolute = provider == Provider::shared ? 0x1p-11 : 0x1p-10});
  }
}

using Check = std::function<void()>;

/// Compiles a row's kernel. The check launches it as the table describes it, on a tile and a bit
/// each way.
template <typename In, typename Out = In>
Check prepare_row(Rig& rig, const kernels::GemmTiling& row, std::size_t variant) {
  const bool aligned = row.alignment != 0 && (variant & 4) == 0;
  const auto storage = [&](bool flipped) { return Storage{flipped, aligned ? 16u : 3u}; };
  const std::size_t bit = aligned ? 16 : 13;
  // Deep enough to go round a ring of stages or to take a second panel, and to end inside a slab.
  const std::size_t depth = row.uses_matrix_units() ? sized(640, 128) / sizeof(In)
                            : row.device == kernels::DeviceClass::vector_cpu ? sized(256, 32)
                                                                             : 32;
  Case test{row.tile_m + bit,
            row.tile_n + bit,
            depth + (aligned ? 16 / sizeof(In) : bit),
            storage(variant & 1),
            storage(variant & 2),
            storage(false),
            2,
            2};
  const std::string name =
      fmt::format("{}<{}>", row.kernel,
                  kernels::arguments_of(row, scalar_of<In>(), scalar_of<Out>(), test.a.transposed,
                                        test.b.transposed, aligned, aligned));
  const Kernel kernel = kernels::embedded_program(rig.device, "gemm", row.kernel).kernel(name);
  const std::size_t blocks =
      ((test.m - 1) / row.tile_m + 1) * ((test.n - 1) / row.tile_n + 1) * test.batch;
  try {
    kernel.prepare(row.block);
  } catch (const Error& error) {
    // The check meets this again, on the thread that may count a skip.
    if (error.code() != ErrorCode::limit_exceeded) throw;
  }
  return [=, &rig]() mutable {
    INFO(name);
    if (!can_run(rig, kernel, row.block)) return;
    for (const double beta : {0, -1}) {
      test.beta = beta;
      check_product<In, Out>(rig, test, [&](const auto& a, const auto& b, const auto& c) {
        rig.launch(kernel, {.grid = blocks, .block = row.block}, 0, test.m, test.n, test.k, 0,
                   test.alpha, a.buffer(), a.layout().ld, a.layout().stride, b.buffer(),
                   b.layout().ld, b.layout().stride, test.beta, c.buffer(), c.layout().ld,
                   c.layout().stride);
      });
    }
  };
}

Check prepare_row_of_any_type(Rig& rig, const kernels::GemmTiling& row, std::size_t variant) {
  if (row.scalar == Scalar::f32) return prepare_row<float>(rig, row, variant);
  if (row.scalar == Scalar::f64) return prepare_row<double>(rig, row, variant);
  if (row.scalar == Scalar::i8) return prepare_row<std::int8_t, std::int32_t>(rig, row, variant);
  if ((variant & 4) != 0) return prepare_row<Half, float>(rig, row, variant);
  return prepare_row<BFloat16>(rig, row, variant);
}

/// `cpu` runs all rows, so that a machine without a GPU does. Other devices compile more slowly:
/// they run their own class's, and the last that they can of each other kernel.
bool is_rows_turn(const Rig& rig, const kernels::GemmTiling& row) {
  using kernels::DeviceClass;
  const DeviceClass own = kernels::class_of(rig.device);
  if (own == DeviceClass::vector_cpu || own == row.device) return true;
  if (row.device != DeviceClass::gpu) return false;
  return std::none_of(&row + 1, std::to_address(kernels::gemm_tilings.end()),
                      [&](const auto& next) {
                        return next.kernel == row.kernel && kernels::can_run(rig.device, next);
                      });
}

DEVICE_TEST("the rows of the GEMM table are right, whichever device they are tuned for") {
  // Compiling takes nearly all of the time, so several rows do it at once.
  std::counting_semaphore compilers(std::clamp(std::thread::hardware_concurrency(), 1U, 6U));
  std::vector<std::future<Check>> checks;
  const auto add = [&](const kernels::GemmTiling& row, std::size_t variant) {
    checks.push_back(std::async(std::launch::async, [&, row, variant] {
      compilers.acquire();
      const std::shared_ptr<void> release(nullptr, [&](void*) { compilers.release(); });
      return prepare_row_of_any_type(rig, row, variant);
    }));
  };

  // The rows take turns at the eight combinations of transposes and alignment.
  std::size_t turn = 0;
  for (const kernels::GemmTiling& row : kernels::gemm_tilings) {
    if (!is_rows_turn(rig, row)) continue;
    const bool has_type = row.scalar != Scalar::f64 || rig.device.capabilities().fp64;
    if (!rig.has(has_type && kernels::can_run(rig.device, row), "what a row needs")) continue;
    const std::size_t variant = turn++ * 3 % 8;
    add(row, variant);
    // Matrix units load each layout in a way of its own.
    if (row.uses_matrix_units() && rig.device.info().kind == DeviceKind::gpu) {
      add(row, (variant ^ 3) & 3);
    }
  }
  for (std::future<Check>& check : checks) check.get()();
}

}  // namespace
}  // namespace crosswarp::conformance
