// Squares numbers with a kernel of its own, and sums them with the library's.
//
//   reduction [DEVICE]

#include <crosswarp/crosswarp.hpp>
#include <cstdio>
#include <numeric>
#include <vector>

namespace cw = crosswarp;

constexpr const char* source = R"(
template <typename T>
__global__ void square(T* values, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) values[i] *= values[i];
})";

int main(int argc, char** argv) try {
  const long long n = 100'000;
  std::vector<long long> numbers(n);
  std::iota(numbers.begin(), numbers.end(), 1);

  const cw::Device device = cw::Device::select(argc > 1 ? argv[1] : "");
  const cw::Queue queue(device);
  const cw::Kernel square = cw::Program::from_source(device, source).kernel("square<long long>");
  const cw::Buffer<long long> values = queue.upload(numbers);
  queue.launch(square, {.grid = (n + 255) / 256, .block = 256}, values, n);

  const long long total = cw::sum(queue, values);
  const bool is_right = total == n * (n + 1) * (2 * n + 1) / 6;
  std::printf("%s: the squares up to %lld add up to %lld, which is %s\n", device.id().c_str(), n,
              total, is_right ? "right" : "wrong");
  return is_right ? 0 : 1;
} catch (const cw::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
