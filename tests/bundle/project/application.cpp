// Prints what its kernel gives, which it runs before `main`.
#include <crosswarp/program.hpp>
#include <crosswarp/queue.hpp>
#include <cstdio>

namespace cw = crosswarp;

const int value = [] {
  const cw::Queue queue(cw::Device::select());
  const cw::Program program = cw::Program::from_bundle(queue.device(), "mine/put.cu");
  const cw::Buffer<int> out(queue.device(), 1);
  queue.launch(program.kernel("put<int, 2>"), {.grid = 1, .block = 1}, out);
  return queue.download(out)[0];
}();

int main() { std::printf("%d\n", value); }
