// The data, launch shape and right answer of each everyday kernel.
#include "bench/everyday/workloads.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <utility>

namespace crosswarp::bench::everyday {
namespace {

/// Random values from `low` up to `high`, which the input and the reference share.
template <typename T>
class Values {
 public:
  Values(int count, double low, double high) : values_(std::make_shared<std::vector<T>>(count)) {
    static std::uint64_t state = 1;
    for (T& value : *values_) {
      state = state * 6364136223846793005U + 1442695040888963407U;
      value = static_cast<T>(low + (high - low) * 0x1p-24 * static_cast<int>(state >> 40));
    }
  }

  T& operator[](std::size_t index) const { return (*values_)[index]; }
  T* data() const { return values_->data(); }
  operator Input() const { return {values_, std::as_bytes(std::span(*values_))}; }

 private:
  std::shared_ptr<std::vector<T>> values_;
};

using Floats = Values<float>;
using Ints = Values<int>;
using Bytes = Values<std::uint8_t>;
using Expected = std::function<double(std::size_t)>;

Output floats(std::size_t count, Expected expected, double tolerance = 1e-5) {
  return {Scalar::f32, count, std::move(expected), tolerance};
}
Output ints(std::size_t count, Expected expected, double outliers = 0) {
  return {Scalar::i32, count, std::move(expected), 0, outliers};
}

/// A thread for each of `n` elements.
Workload line(int n, decltype(Workload::operands) operands, Output output) {
  return {n / 256, 256, std::move(operands), std::move(output)};
}
/// A thread for each element of an `n` by `n` matrix.
Workload square(int n, decltype(Workload::operands) operands, Output output) {
  return {{n / 16, n / 16}, {16, 16}, std::move(operands), std::move(output)};
}

int elements(int scale, int exponent) { return scale * scale << exponent; }

Workload saxpy(int scale) {
  const int n = elements(scale, 22);
  const Floats x(n, -1, 1), y(n, -1, 1);
  return line(n, {n, 2.5F, x, y}, floats(n, [=](auto i) { return 2.5 * x[i] + y[i]; }));
}

Workload polynomial(int scale) {
  const int n = elements(scale, 22);
  const Floats x(n, -1, 1);
  const auto value = [=](auto i) { return ((0.25 * x[i] - 0.5) * x[i] + 1.5) * x[i] + 2; };
  return {elements(scale, 7), 256, {n, x}, floats(n, value)};
}

Workload greyscale(int scale) {
  const int n = elements(scale, 22);
  const Bytes p(4 * n, 0, 256);
  const auto grey = [=](auto i) {
    return (77 * p[4 * i] + 150 * p[4 * i + 1] + 29 * p[4 * i + 2]) >> 8;
  };
  return line(n, {n, p}, {Scalar::u8, static_cast<std::size_t>(n), grey});
}

Workload jacobi(int scale) {
  const int n = 2048 * scale;
  const Floats in(n * n, -1, 1);
  return square(n, {n, in}, floats(elements(scale, 22), [=](int i) -> double {
                  if (std::min({i % n, i / n, n - 1 - i % n, n - 1 - i / n}) == 0) return in[i];
                  return 0.25 * (in[i - 1] + in[i + 1] + in[i - n] + in[i + n]);
                }));
}

Workload blur(int scale) {
  const int n = 2048 * scale;
  const Floats weights(25, 0, 0.08), in(n * n, 0, 1);
  return square(n, {n, weights, in}, floats(elements(scale, 22), [=](int i) {
                  double sum = 0;
                  for (int tap = 0; tap < 25; ++tap) {
                    sum += weights[tap] * in[std::clamp(i / n + tap / 5 - 2, 0, n - 1) * n +
                                             std::clamp(i % n + tap % 5 - 2, 0, n - 1)];
                  }
                  return sum;
                }));
}

Workload product(int scale) {
  const int n = 512 * scale;
  const Floats a(n * n, -1, 1), b(n * n, -1, 1);
  const auto entry = [=](int i) {
    double sum = 0;
    for (int k = 0; k < n; ++k) sum += double{a[i / n * n + k]} * b[k * n + i % n];
    return sum;
  };
  return square(n, {n, a, b}, floats(elements(scale, 18), entry, 1e-4));
}

Workload transpose(int scale) {
  const int n = 2048 * scale;
  const Floats in(n * n, -1, 1);
  const auto entry = [=](int i) { return in[i % n * n + i / n]; };
  return {{n / 32, n / 32}, {32, 8}, {n, in}, floats(elements(scale, 22), entry, 0)};
}

Workload tree_sum(int scale) {
  const int n = elements(scale, 22);
  const Floats in(n, 0, 1);
  return line(n, {n, in}, floats(n / 256, [=](auto i) {
                return std::accumulate(in.data() + 256 * i, in.data() + 256 * (i + 1), 0.0);
              }));
}

Workload block_scan(int scale) {
  const int n = elements(scale, 22);
  const Ints in(n, -1000, 1000);
  return line(n, {in}, ints(n, [=](auto i) {
                return std::accumulate(in.data() + i / 256 * 256, in.data() + i + 1, 0);
              }));
}

Workload bitonic_sort(int scale) {
  const int n = elements(scale, 20);
  const Ints in(n, -1e6, 1e6);
  return line(n, {in}, ints(n, [=](auto i) {
                std::vector<int> keys(in.data() + i / 256 * 256, in.data() + (i / 256 + 1) * 256);
                std::ranges::nth_element(keys, keys.begin() + static_cast<int>(i % 256));
                return keys[i % 256];
              }));
}

Workload mandelbrot(int scale) {
  const int n = 1024 * scale;
  constexpr int limit = 256;
  const auto escape = [=](int i) {
    const int row = i / n;
    const double cx = 3.0 * (i % n) / n - 2, cy = 3.0 * row / n - 1.5;
    int steps = 0;
    for (double x = 0, y = 0; steps < limit && x * x + y * y <= 4; ++steps) {
      y = 2 * std::exchange(x, x * x - y * y + cx) * y + cy;
    }
    return steps;
  };
  return square(n, {n, limit}, ints(elements(scale, 20), escape, 0.01));
}

Workload collatz(int scale) {
  const int n = elements(scale, 18);
  // No orbit that starts this low leaves 32 bits.
  const Ints in(n, 1, 100000);
  return line(n, {n, in}, ints(n, [=](auto i) {
                int steps = 0;
                for (std::int64_t v = in[i]; v > 1; ++steps) v = v % 2 == 0 ? v / 2 : 3 * v + 1;
                return steps;
              }));
}

Workload black_scholes(int scale) {
  const int n = elements(scale, 21);
  constexpr float rate = 0.02F, volatility = 0.3F;
  const Floats price(n, 5, 30), strike(n, 1, 100), years(n, 0.25, 10);
  const auto call = [=](auto i) {
    const double s = price[i], k = strike[i], t = years[i], spread = volatility * std::sqrt(t);
    const double d = (std::log(s / k) + (rate + 0.5 * volatility * volatility) * t) / spread;
    const auto normal = [](double x) { return 0.5 * std::erfc(-x / std::sqrt(2.0)); };
    return s * normal(d) - k * std::exp(-rate * t) * normal(d - spread);
  };
  return line(n, {n, price, strike, years, rate, volatility}, floats(n, call, 1e-4));
}

Workload waves(int scale) {
  const int n = elements(scale, 21);
  const Floats x(n, -10, 10);
  return line(n, {n, x}, floats(n, [=](auto i) {
                const double v = x[i];
                return std::sin(v) * std::cos(v / 2) + std::tanh(v);
              }));
}

Workload softmax(int scale) {
  constexpr int width = 1024;
  const int n = elements(scale, 21);
  const Floats in(n, -3, 3);
  const auto share = [=](std::size_t i) {
    double sum = 0;
    for (int j = 0; j < width; ++j) sum += std::exp(in[i / width * width + j]);
    return std::exp(in[i]) / sum;
  };
  return {n / width, 128, {width, in}, floats(n, share, 1e-7)};
}

Workload nbody(int scale) {
  // A GPU needs more bodies than the square law gives, to have a warp for every scheduler.
  const int n = 4096 * scale * scale;
  const Floats bodies(4 * n, 0, 1);
  const auto pull = [=](std::size_t i) {
    const float* self = &bodies[i / 4 * 4];
    double sum = 0;
    for (const float* other = bodies.data(); i % 4 != 3 && other != bodies.data() + 4L * n;
         other += 4) {
      double squared = 0.01;
      for (int axis = 0; axis < 3; ++axis) {
        squared += (other[axis] - self[axis]) * (other[axis] - self[axis]);
      }
      sum += (other[i % 4] - self[i % 4]) * other[3] / (squared * std::sqrt(squared));
    }
    return sum;
  };
  // Terms cancel, so the error follows their number and not their sum.
  return {n / 128, 128, {n, bodies}, floats(4L * n, pull, 2e-7 * n)};
}

Workload histogram(int scale) {
  const int n = elements(scale, 23);
  const Bytes in(n, 0, 256);
  std::vector<int> counts(256);
  for (int i = 0; i < n; ++i) ++counts[in[i]];
  return {elements(scale, 7), 256, {n, in}, ints(256, [=](auto i) { return counts[i]; })};
}

Workload gather(int scale) {
  const int n = elements(scale, 21);
  const Ints places(n, 0, n >> 3);
  const Floats in(n >> 3, -1, 1);
  return line(n, {n, places, in}, floats(n, [=](auto i) { return in[places[i]]; }, 0));
}

Workload sparse_product(int scale) {
  const int rows = elements(scale, 17);
  const Ints starts(rows + 1, 4, 29);
  std::exclusive_scan(starts.data(), starts.data() + rows + 1, starts.data(), 0);
  const Ints columns(starts[rows], 0, rows);
  const Floats values(starts[rows], -1, 1), x(rows, -1, 1);
  return line(rows, {rows, starts, columns, values, x}, floats(rows, [=](auto row) {
                double sum = 0;
                for (int j = starts[row]; j < starts[row + 1]; ++j) {
                  sum += values[j] * x[columns[j]];
                }
                return sum;
              }));
}

constexpr Recipe all[] = {
    {"saxpy", saxpy},
    {"polynomial", polynomial},
    {"greyscale", greyscale},
    {"jacobi", jacobi},
    {"blur", blur},
    {"plain_product", product},
    {"tiled_product", product},
    {"transpose", transpose},
    {"tree_sum", tree_sum},
    {"block_scan", block_scan},
    {"bitonic_sort", bitonic_sort},
    {"mandelbrot", mandelbrot},
    {"collatz", collatz},
    {"black_scholes", black_scholes},
    {"waves", waves},
    {"softmax", softmax},
    {"nbody", nbody},
    {"histogram", histogram},
    {"gather", gather},
    {"sparse_product", sparse_product},
};

}  // namespace

std::span<const Recipe> recipes() { return all; }

}  // namespace crosswarp::bench::everyday
