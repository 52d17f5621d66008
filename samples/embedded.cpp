// A layer of a network on every device, from kernels that were compiled with the program. It needs
// neither crosswarp-cc nor embedded.cu where it runs. CMakeLists.txt has its call of
// crosswarp_embed.
//
//   embedded [DEVICE]...

#include <algorithm>
#include <crosswarp/crosswarp.hpp>
#include <cstdio>
#include <vector>

namespace cw = crosswarp;

namespace {

constexpr int size = 96;

/// Small whole numbers, so that no sum is rounded and all devices must agree exactly.
std::vector<float> numbers(int count, int step) {
  std::vector<float> values(count);
  for (int i = 0; i < count; ++i) values[i] = float(i * step % 11 - 5);
  return values;
}

const std::vector<float> inputs = numbers(size * size, 3);
const std::vector<float> weights = numbers(size * size, 7);
const std::vector<float> bias = numbers(size, 5);

float total_on(const cw::Device& device) {
  const cw::Queue queue(device);
  const cw::Kernel activate =
      cw::Program::from_bundle(device, "embedded.cu").kernel("activate<float>");

  const cw::Buffer<float> outputs(device, inputs.size());
  cw::gemm(queue, cw::Matrix(queue.upload(inputs), size, size),
           cw::Matrix(queue.upload(weights), size, size), cw::Matrix(outputs, size, size));
  queue.launch(activate, {.grid = {size / 32, size / 8}, .block = {32, 8}}, outputs,
               queue.upload(bias), size, size);
  return cw::sum(queue, outputs);
}

float total_on_host() {
  float total = 0;
  for (int row = 0; row < size; ++row) {
    for (int column = 0; column < size; ++column) {
      float value = bias[column];
      for (int k = 0; k < size; ++k) value += inputs[row * size + k] * weights[k * size + column];
      total += std::clamp(value, 0.0F, 100.0F);
    }
  }
  return total;
}

}  // namespace

int main(int argc, char** argv) try {
  std::vector<cw::Device> devices;
  for (int i = 1; i < argc; ++i) devices.push_back(cw::Device::select(argv[i]));
  if (devices.empty()) devices = cw::devices();

  const float expected = total_on_host();
  bool agree = true;
  for (const cw::Device& device : devices) {
    const float total = total_on(device);
    std::printf("%-9s %.0f  %s\n", device.id().c_str(), total, device.name().c_str());
    agree &= total == expected;
  }
  std::printf("%s with the host's %.0f.\n", agree ? "All agree" : "Not all agree", expected);
  return agree ? 0 : 1;
} catch (const cw::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
