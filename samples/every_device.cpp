// Plays the same Game of Life on every device, and compares each one's last board with the first's.
//
//   every_device [DEVICE]...

#include <algorithm>
#include <crosswarp/crosswarp.hpp>
#include <cstdio>
#include <random>
#include <vector>

#include "beside_program.hpp"

namespace cw = crosswarp;

using Board = std::vector<unsigned char>;
constexpr std::size_t side = 128;

static Board play(const cw::Device& device, const Board& start) {
  const cw::Queue queue(device);
  const cw::Program program = cw::Program::from_file(device, beside_program("every_device.cu"));
  const cw::Kernel life = program.kernel("life");

  cw::Buffer<unsigned char> board = queue.upload(start);
  cw::Buffer<unsigned char> next(device, start.size());
  for (int generation = 0; generation < 100; ++generation) {
    queue.launch(life, {.grid = {side / 32, side / 4}, .block = {32, 4}}, board, next, side);
    std::swap(board, next);
  }
  return queue.download(board);
}

int main(int argc, char** argv) try {
  std::vector<cw::Device> devices;
  for (int i = 1; i < argc; ++i) devices.push_back(cw::Device::select(argv[i]));
  if (devices.empty()) devices = cw::devices();

  Board start(side * side);
  std::ranges::generate(start, [random = std::mt19937()]() mutable { return random() % 3 == 0; });

  std::vector<Board> boards;
  bool agree = true;
  for (const cw::Device& device : devices) {
    const Board& board = boards.emplace_back(play(device, start));
    std::printf("%-9s %td cells alive (%s)\n", device.id().c_str(), std::ranges::count(board, 1),
                device.name().c_str());
    agree = agree && board == boards.front();
  }
  std::puts(agree ? "The boards are the same." : "The boards differ.");
  return agree ? 0 : 1;
} catch (const cw::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
