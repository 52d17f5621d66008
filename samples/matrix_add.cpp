// Adds two 20 x 20 matrices, with 10 x 10 blocks on a 2 x 2 grid.
//
//   matrix_add [DEVICE]

#include <crosswarp/crosswarp.hpp>
#include <cstdio>
#include <vector>

#include "beside_program.hpp"

namespace cw = crosswarp;

int main(int argc, char** argv) try {
  constexpr int n = 20;
  std::vector<float> a;
  std::vector<float> b;
  for (int i = 0; i < n * n; ++i) {
    a.push_back(float(i));
    b.push_back(0.5f * float(i % 7));
  }

  const cw::Device device = cw::Device::select(argc > 1 ? argv[1] : "");
  const cw::Queue queue(device);
  const cw::Program program = cw::Program::from_file(device, beside_program("matrix_add.cu"));

  const cw::Buffer<float> sum(device, a.size());
  queue.launch(program.kernel("matrix_add"), {.grid = {2, 2}, .block = {10, 10}}, queue.upload(a),
               queue.upload(b), sum, n);
  const std::vector<float> c = queue.download(sum);

  int right = 0;
  for (int i = 0; i < n * n; ++i) right += c[i] == a[i] + b[i];
  std::printf("%s: %d of %d sums are right\n", device.id().c_str(), right, n * n);
  return right == n * n ? 0 : 1;
} catch (const cw::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
