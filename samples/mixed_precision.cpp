// Multiplies the same two matrices in five precisions, and shows speed and error side by side.
//
//   mixed_precision [DEVICE]

#include <algorithm>
#include <cmath>
#include <crosswarp/crosswarp.hpp>
#include <cstdint>
#include <cstdio>
#include <random>
#include <type_traits>
#include <vector>

namespace cw = crosswarp;

namespace {

/// Two square matrices of values in [-1, 1), and the first rows of their product in f64.
struct Problem {
  explicit Problem(std::size_t side) : n(side), a(n * n), b(n * n), exact(8 * n) {
    std::minstd_rand engine(std::random_device{}());
    std::uniform_real_distribution<float> uniform(-1, 1);
    std::ranges::generate(a, [&] { return uniform(engine); });
    std::ranges::generate(b, [&] { return uniform(engine); });
    for (std::size_t i = 0; i < exact.size() / n; ++i) {
      for (std::size_t k = 0; k < n; ++k) {
        for (std::size_t j = 0; j < n; ++j) exact[i * n + j] += double(a[i * n + k]) * b[k * n + j];
      }
    }
  }

  std::size_t n;
  std::vector<float> a, b;
  std::vector<double> exact;
};

/// Prints a row for inputs of `In` and sums of `Out`. Gives whether the error is below `bound`.
template <typename In, typename Out>
bool measure(const cw::Queue& queue, const Problem& problem, const char* name, double bound,
             const cw::GemmOptions& options = {}) {
  // Bytes are quantised: they count steps of 1 / 127, and their products steps of its square.
  constexpr float steps = std::is_integral_v<In> ? 127 : 1;
  const std::size_t n = problem.n;
  const auto upload = [&](const std::vector<float>& values) {
    std::vector<In> narrow(values.size());
    std::ranges::transform(values, narrow.begin(), [](float value) {
      return In(std::is_integral_v<In> ? std::rint(value * steps) : value);
    });
    return cw::Matrix(queue.upload(narrow), n, n);
  };
  const cw::Matrix<In> a = upload(problem.a);
  const cw::Matrix<In> b = upload(problem.b);
  const cw::Matrix c(cw::Buffer<Out>(queue.device(), n * n), n, n);

  constexpr int runs = 5;
  cw::gemm(queue, a, b, c, options);  // Keeps compiling out of the timing.
  const cw::Event start = queue.record();
  for (int run = 0; run < runs; ++run) cw::gemm(queue, a, b, c, options);
  const double milliseconds = queue.record().milliseconds_since(start) / runs;

  const std::vector<Out> got = queue.download(c.buffer().slice(0, problem.exact.size()));
  double difference = 0;
  double size = 0;
  for (std::size_t i = 0; i < got.size(); ++i) {
    difference += std::pow(double(got[i]) / (steps * steps) - problem.exact[i], 2);
    size += std::pow(problem.exact[i], 2);
  }
  const double error = std::sqrt(difference / size);
  std::printf("%-12s %10.3f %12.1f %15.1e\n", name, milliseconds,
              2e-6 * std::pow(n, 3) / milliseconds, error);
  return error < bound;
}

}  // namespace

int main(int argc, char** argv) try {
  const cw::Device device = cw::Device::select(argc > 1 ? argv[1] : "");
  const cw::Queue queue(device);
  const Problem problem(device.info().kind == cw::DeviceKind::gpu ? 4096 : 512);

  std::printf("%s: a %zu x %zu product\n%-12s %10s %12s %15s\n", device.id().c_str(), problem.n,
              problem.n, "types", "ms", "GOP/s", "relative error");
  bool correct = measure<float, float>(queue, problem, "f32", 1e-5);
  correct &= measure<float, float>(queue, problem, "tf32 allowed", 1e-3, {.allow_tf32 = true});
  correct &= measure<cw::Half, float>(queue, problem, "f16 to f32", 5e-4);
  correct &= measure<cw::BFloat16, float>(queue, problem, "bf16 to f32", 4e-3);
  correct &= measure<std::int8_t, std::int32_t>(queue, problem, "i8 to i32", 8e-3);
  std::puts(correct ? "Each error is within its type's precision." : "An error is too large.");
  return correct ? 0 : 1;
} catch (const cw::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
