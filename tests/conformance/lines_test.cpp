// The reductions of each row or column of a matrix, and GEMV.
#include <crosswarp/gemv.hpp>
#include <crosswarp/reduce.hpp>

#include <cmath>

#include "tests/conformance/primitive_fixtures.hpp"

namespace crosswarp::conformance {
namespace {

struct Shape {
  std::size_t rows;
  std::size_t columns;
  std::size_t batch = 1;
  Storage storage{};
};

std::string describe(const Shape& shape) {
  return fmt::format("{} of {} x {}, transposed {}, padding {}", shape.batch, shape.rows,
                     shape.columns, shape.storage.transposed, shape.storage.padding);
}

/// Matrices of `exact_values`. What lies between their rows would spoil any result that read it.
template <typename T>
HostMatrices<T> test_matrices(const Shape& shape) {
  const T filler = Limits<T>::has_quiet_NaN ? Limits<T>::quiet_NaN() : Limits<T>::max();
  HostMatrices<T> matrices(shape.rows, shape.columns, shape.batch, shape.storage, filler);
  const auto values = exact_values<T>(shape.rows * shape.columns * shape.batch, shape.rows);
  matrices.assign([&, next = std::size_t{0}]() mutable { return values[next++]; });
  return matrices;
}

/// Reduces the rows, and the columns of the transposed view, which must give the same.
template <typename T>
void check_rows(Rig& rig, const Shape& shape, Reduction reduction) {
  INFO(fmt::format("reduction {} of {}", static_cast<int>(reduction), describe(shape)));
  auto host = test_matrices<T>(shape);
  const bool greatest = reduction == Reduction::max || reduction == Reduction::argmax;
  std::vector<T> values;
  std::vector<std::int64_t> indices;
  for (std::size_t line = 0; line < shape.batch * shape.rows; ++line) {
    const auto at = [&](std::size_t j) { return host.at(line / shape.rows, line % shape.rows, j); };
    std::conditional_t<std::is_integral_v<T>, std::uint64_t, double> sum = 0;
    std::size_t best = 0;
    for (std::size_t j = 0; j < shape.columns; ++j) {
      const decltype(sum) x = at(j);
      sum += reduction == Reduction::sumsq               ? x * x
             : reduction == Reduction::asum && at(j) < 0 ? -x
                                                         : x;
      if (greatest ? at(j) > at(best) : at(j) < at(best)) best = j;
    }
    values.push_back(reduction < Reduction::min ? static_cast<T>(sum) : at(best));
    indices.push_back(static_cast<std::int64_t>(best));
  }
  const Matrix<const T> in = host.view(rig.upload(host.values));
  const auto check = [&]<typename Result>(const std::vector<Result>& wanted) {
    const auto of_rows = rig.output<Result>(wanted.size());
    const auto of_columns = rig.output<Result>(wanted.size());
    reduce_rows(rig.queue, reduction, in, of_rows);
    expect_values(download_after_event(rig, of_rows), wanted);
    reduce_columns(rig.queue, reduction, in.transposed(), of_columns);
    rig.expect(of_columns, wanted);
  };
  reduction < Reduction::argmin ? check(values) : check(indices);
}

/// Lines that are cut into parts, and with `every_form` each other way in which blocks cover them.
std::vector<Shape> blockings(const Rig& rig, bool every_form) {
  const std::size_t many = sized(70'000, 17'000);
  std::vector<Shape> shapes{{4, 2 * many, 2}};
  if (goes_on(rig, every_form)) {
    shapes.insert(shapes.end(), {{many, 4}, {1000, 60, 2, {.padding = 4}}, {132, 1100}});
  }
  for (std::size_t i = 0, count = shapes.size(); i < count; ++i) {
    shapes.push_back(shapes[i]);
    shapes.back().storage.transposed = true;
  }
  return shapes;
}

PRIMITIVE_TEST("rows and columns of any length are summed, and the first of their ties wins") {
  for (const Shape& shape : blockings(rig, every_form)) {
    if (every_form) check_rows<float>(rig, shape, Reduction::sum);
    check_rows<float>(rig, shape, Reduction::argmax);
  }
}

PRIMITIVE_TEST("every reduction of rows and columns is right on views that are not aligned") {
  if (!goes_on(rig, every_form)) return;
  const Storage along{.padding = 2, .offset = 1};
  const Storage across{.transposed = true, .padding = 2, .offset = 1};
  check_rows<std::int32_t>(rig, {37, 301, 3, along}, Reduction::asum);
  check_rows<std::int64_t>(rig, {37, 301, 3, across}, Reduction::sumsq);
  check_rows<std::int64_t>(rig, {3, sized(150'001, 33'001), 1, along}, Reduction::min);
  check_rows<std::int32_t>(rig, {3, sized(150'001, 33'001), 1, across}, Reduction::max);
  check_rows<float>(rig, {3, 3, sized(70'000, 70), along}, Reduction::argmin);
}

PRIMITIVE_TEST("a NaN wins the search of its line alone, and lines of nothing give identities") {
  if (!goes_on(rig, every_form)) return;
  constexpr float nan = Limits<float>::quiet_NaN();
  constexpr float infinity = Limits<float>::infinity();
  const Matrix in(rig.upload<float>({1, nan, infinity, -nan, -0.0F, 0, 0, -1}), 2, 4);
  const auto sums = rig.output<float>(2);
  const auto indices = rig.output<std::int64_t>(2);
  reduce_rows(rig.queue, Reduction::sum, in, sums);
  reduce_rows(rig.queue, Reduction::argmax, in, indices);
  rig.expect(sums, {nan, -1});
  rig.expect(indices, {1, 1});

  const Matrix none(Buffer<float>(), 0, 2);
  reduce_rows(rig.queue, Reduction::sum, none, Buffer<float>());
  reduce_columns(rig.queue, Reduction::min, none, sums);
  reduce_columns(rig.queue, Reduction::argmin, none, indices);
  rig.expect(sums, {infinity, infinity});
  rig.expect(indices, {-1, -1});
}

PRIMITIVE_TEST("long sums of rows and columns are within 1e-6, in under 1 MiB of scratch memory") {
  if (!goes_on(rig, every_form)) return;
  const std::size_t count = sized(std::size_t{1} << 24, std::size_t{1} << 16);
  const Buffer<float> tenths(rig.device, count);
  rig.queue.fill(tenths, 0.1F);
  for (const std::size_t lines : {std::size_t{4}, std::size_t{4096}}) {
    const auto out = rig.output<float>(lines);
    const std::size_t length = count / lines;
    const Matrix stored_rows(tenths, lines, length);
    for (const auto& in : {stored_rows, Matrix(tenths, length, lines).transposed()}) {
      CHECK(scratch_of(rig, [&] { reduce_rows(rig.queue, Reduction::sum, in, out); }) < 1 << 20);
      rig.expect(out, std::vector(lines, 0.1F * static_cast<float>(length)), {.relative = 1e-6});
    }
  }
}

DEVICE_TEST("a line reaches elements past 2^31, and so does a leading dimension") {
  constexpr std::int64_t count = (std::int64_t{1} << 31) + 4;
  const auto zeros = VastZeros::make(rig, count * sizeof(float));
  if (!zeros) return;
  const auto all = zeros->as<float>();
  rig.queue.fill(all.slice(count - 1, 1), 7);
  const auto indices = rig.output<std::int64_t>(4);
  reduce_columns(rig.queue, Reduction::argmax, Matrix(all, 2, 4).ld(count - 4), indices);
  reduce_rows(rig.queue, Reduction::argmax, Matrix(all, 1, count), indices.slice(0, 1));
  rig.expect(indices, {count - 1, 0, 0, 1});
}

template <typename T>
void check_gemv(Rig& rig, const Shape& shape, GemvOptions options, bool one_x) {
  INFO(fmt::format("{}, alpha {}, beta {}", describe(shape), options.alpha, options.beta));
  auto a = test_matrices<T>(shape);
  const auto x = exact_values<T>(shape.columns * (one_x ? 1 : shape.batch), 5);
  auto y = exact_values<T>(shape.rows * shape.batch, 6);
  const auto y_buffer = rig.upload(y);
  if (options.beta == 0) rig.queue.fill(y_buffer, Limits<T>::quiet_NaN());
  for (std::size_t line = 0; line < y.size(); ++line) {
    const std::size_t matrix = line / shape.rows;
    double sum = 0;
    for (std::size_t j = 0; j < shape.columns; ++j) {
      sum += a.at(matrix, line % shape.rows, j) * x[one_x ? j : matrix * shape.columns + j];
    }
    y[line] = static_cast<T>(options.alpha * sum + options.beta * y[line]);
  }
  if (options.alpha == 0) a.assign([] { return Limits<T>::quiet_NaN(); });
  gemv(rig.queue, a.view(rig.upload(a.values)), rig.upload(x), y_buffer, options);
  // The least tolerance, since the sign of a zero is left open.
  expect_values(download_after_event(rig, y_buffer), y, {.absolute = Limits<T>::min()});
}

PRIMITIVE_TEST("GEMV is right for any shape and view, and reads nothing that it scales by zero") {
  for (const Shape& shape : blockings(rig, every_form))
    check_gemv<float>(rig, shape, {2, -0.5}, false);
  if (!goes_on(rig, every_form)) return;
  check_gemv<float>(rig, {132, 1100, 2}, {}, true);
  check_gemv<float>(rig, {132, 1100}, {0, 3}, true);
  check_gemv<float>(rig, {132, 0}, {1, 3}, true);
  check_gemv<float>(rig, {132, 0}, {}, true);
  check_gemv<float>(rig, {0, 5}, {}, true);
  if (!rig.has(rig.device.capabilities().fp64, "fp64")) return;
  check_gemv<double>(rig, {37, 301, 3, {.padding = 2, .offset = 1}}, {-1, 1}, false);
  check_gemv<double>(rig, {38, 302, 3, {.transposed = true}}, {}, true);
}

DEVICE_TEST("GEMV and the reductions of lines name what is wrong with their operands") {
  const auto all = rig.upload<float>({1, 2, 3, 4, 5, 6, 7, 8});
  const Matrix a(all, 2, 3);
  const auto two = all.slice(6, 2);
  const auto three = rig.output<float>(3);
  const Queue& queue = rig.queue;
  const auto refused = [](const std::function<void()>& call, const char* message) {
    CHECK_THROWS_WITH_AS(call(), doctest::Contains(message), Error);
  };
  refused([&] { reduce_rows(queue, Reduction::sum, a, three); },
          "reduce_rows: in is 2 x 3, so out must have an element for each row, but it has 3");
  refused([&] { reduce_columns(queue, Reduction::argmax, a, three); },
          "reduce_columns: argmax gives long, but out holds float");
  refused([&] { reduce_rows(queue, Reduction::max, a.ld(5), two); }, "out overlaps in");
  refused([&] { reduce_rows(queue, Reduction::max, a.ld(6), two); }, "spans 9 elements");
  refused([&] { gemv(queue, a, two, two); },
          "x must have an element for each column, but it has 2");
  refused([&] { gemv(queue, a, three, three); },
          "y must have an element for each row, but it has 3");
  refused([&] { gemv(queue, a, three, three.slice(1, 2)); }, "gemv: y overlaps x");
  rig.expect(all, {1, 2, 3, 4, 5, 6, 7, 8});
}

}  // namespace
}  // namespace crosswarp::conformance
