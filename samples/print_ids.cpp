// Four blocks of 128 threads print their ids, in whatever order the device runs them.
//
//   print_ids [DEVICE]

#include <algorithm>
#include <crosswarp/crosswarp.hpp>
#include <cstdio>
#include <vector>

#include "beside_program.hpp"

namespace cw = crosswarp;

int main(int argc, char** argv) try {
  constexpr std::size_t blocks = 4;
  constexpr std::size_t threads = 128;

  const cw::Device device = cw::Device::select(argc > 1 ? argv[1] : "");
  const cw::Queue queue(device);
  const cw::Program program = cw::Program::from_file(device, beside_program("print_ids.cu"));

  const cw::Buffer<int> visits(device, blocks * threads);
  queue.fill(visits, 0);
  queue.launch(program.kernel("print_ids"), {.grid = blocks, .block = threads}, visits);

  // The threads' lines appear by the next wait, which a download is.
  const std::size_t once = std::ranges::count(queue.download(visits), 1);
  std::printf("%s: %zu of %zu threads ran once\n", device.id().c_str(), once, visits.size());
  return once == visits.size() ? 0 : 1;
} catch (const cw::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
