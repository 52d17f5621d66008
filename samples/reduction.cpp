// Sums a million floats with two launches of a template kernel, and again with the library's sum.
//
//   reduction [DEVICE]

#include <cmath>
#include <crosswarp/crosswarp.hpp>
#include <cstdio>
#include <numeric>
#include <vector>

#include "beside_program.hpp"

namespace cw = crosswarp;

int main(int argc, char** argv) try {
  std::vector<float> numbers(1'000'000);
  for (std::size_t i = 0; i < numbers.size(); ++i) numbers[i] = 1 / float(1 + i % 1000);

  const cw::Device device = cw::Device::select(argc > 1 ? argv[1] : "");
  const cw::Queue queue(device);
  const cw::Program program = cw::Program::from_file(device, beside_program("reduction.cu"));
  const cw::Kernel block_sums = program.kernel("block_sums<float, 256>");

  const cw::Buffer<float> values = queue.upload(numbers);
  const cw::Buffer<float> partial(device, 64);
  const cw::Buffer<float> total(device, 1);
  queue.launch(block_sums, {.grid = partial.size(), .block = 256}, values, partial, values.size());
  queue.launch(block_sums, {.grid = 1, .block = 256}, partial, total, partial.size());

  const float own = queue.download(total)[0];
  const float library = cw::sum(queue, values);
  const double exact = std::accumulate(numbers.begin(), numbers.end(), 0.0);
  std::printf("%s: the kernel gives %.3f, cw::sum %.3f, and the host in double %.3f\n",
              device.id().c_str(), own, library, exact);
  return std::abs(own / exact - 1) < 1e-5 && std::abs(library / exact - 1) < 1e-5 ? 0 : 1;
} catch (const cw::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
