// Multiplies two matrices through shared memory, with the tile's size set at run time, and times
// it.
//
//   tiled_product [DEVICE]

#include <crosswarp/crosswarp.hpp>
#include <cstdio>
#include <string>
#include <vector>

#include "beside_program.hpp"

namespace cw = crosswarp;

int main(int argc, char** argv) try {
  constexpr int n = 300;
  constexpr int tile = 16;
  // Small whole numbers make every sum exact, so the check needs no tolerance.
  std::vector<float> a;
  std::vector<float> b;
  for (int i = 0; i < n * n; ++i) {
    a.push_back(float(i % 13 - 6));
    b.push_back(float(i % 7 - 3));
  }

  const cw::Device device = cw::Device::select(argc > 1 ? argv[1] : "");
  const cw::Queue queue(device);
  const cw::Program program = cw::Program::from_file(device, beside_program("tiled_product.cu"),
                                                     {.defines = {{"TILE", std::to_string(tile)}}});
  const cw::Kernel kernel = program.kernel("tiled_product");
  constexpr int tiles = (n + tile - 1) / tile;
  const cw::Launch shape = {.grid = {tiles, tiles}, .block = {tile, tile}};
  kernel.prepare(shape.block);  // Keeps compiling out of the timing.

  const cw::Buffer<float> left = queue.upload(a);
  const cw::Buffer<float> right = queue.upload(b);
  const cw::Buffer<float> product(device, a.size());
  const cw::Event start = queue.record();
  queue.launch(kernel, shape, left, right, product, n);
  const double milliseconds = queue.record().milliseconds_since(start);

  std::vector<float> expected(a.size());
  for (int i = 0; i < n * n; ++i) {
    for (int k = 0; k < n; ++k) expected[i] += a[i / n * n + k] * b[k * n + i % n];
  }
  const bool correct = queue.download(product) == expected;
  std::printf("%s: the %d x %d product took %.3f ms, and is %s\n", device.id().c_str(), n, n,
              milliseconds, correct ? "right" : "wrong");
  return correct ? 0 : 1;
} catch (const cw::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
