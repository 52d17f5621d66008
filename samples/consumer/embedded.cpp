// Runs a kernel that was compiled while this program was built. It needs neither square.cu nor
// crosswarp-cc where it runs.
//
//   embedded [DEVICE]

#include <crosswarp/crosswarp.hpp>
#include <cstdio>
#include <vector>

namespace cw = crosswarp;

int main(int argc, char** argv) try {
  const cw::Device device = cw::Device::select(argc > 1 ? argv[1] : "");
  const cw::Queue queue(device);
  const cw::Kernel square = cw::Program::from_bundle(device, "square.cu").kernel("square<int>");
  const cw::Buffer<int> values = queue.upload(std::vector{1, 2, 3, 4});
  queue.launch(square, {.grid = 1, .block = 32}, values, values.size());

  const bool is_right = queue.download(values) == std::vector{1, 4, 9, 16};
  std::printf("%s: the squares are %s\n", device.id().c_str(), is_right ? "right" : "wrong");
  return is_right ? 0 : 1;
} catch (const cw::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
