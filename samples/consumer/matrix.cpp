// Multiplies two matrices on the best device that the machine has, and checks every element.
//
//   matrix [DEVICE]

#include <crosswarp/crosswarp.hpp>
#include <cstdio>
#include <vector>

namespace cw = crosswarp;

int main(int argc, char** argv) try {
  const std::size_t m = 96, k = 70, n = 130;
  // Small whole numbers, whose products add up exactly in any order.
  std::vector<float> host_a(m * k), host_b(k * n);
  for (std::size_t i = 0; i < host_a.size(); ++i) host_a[i] = float(i % 11) - 5;
  for (std::size_t i = 0; i < host_b.size(); ++i) host_b[i] = float(i % 7) - 3;

  const cw::Device device = cw::Device::select(argc > 1 ? argv[1] : "");
  const cw::Queue queue(device);
  const cw::Buffer<float> a = queue.upload(host_a), b = queue.upload(host_b), c(device, m * n);
  cw::gemm(queue, cw::Matrix(a, m, k), cw::Matrix(b, k, n), cw::Matrix(c, m, n),
           {.provider = cw::Provider::shared});
  const std::vector<float> product = queue.download(c);

  std::size_t right = 0;
  for (std::size_t row = 0; row < m; ++row) {
    for (std::size_t column = 0; column < n; ++column) {
      float sum = 0;
      for (std::size_t i = 0; i < k; ++i) sum += host_a[row * k + i] * host_b[i * n + column];
      if (sum == product[row * n + column]) ++right;
    }
  }
  std::printf("%s: %zu of %zu elements are right\n", device.id().c_str(), right, m * n);
  return right == m * n ? 0 : 1;
} catch (const cw::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
