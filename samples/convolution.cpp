// A 3 x 3 convolution layer with bias and ReLU, in f32 and in f16. Once each pixel's neighbourhood
// is a row of a matrix, the convolution is that matrix times the matrix of weights.
//
//   convolution [DEVICE]

#include <algorithm>
#include <cmath>
#include <crosswarp/crosswarp.hpp>
#include <cstdio>
#include <random>
#include <string>
#include <vector>

#include "beside_program.hpp"

namespace cw = crosswarp;

namespace {

constexpr int side = 28;
constexpr int channels = 64;
constexpr int filters = 128;
constexpr int pixels = 4 * side * side;
constexpr int patch = 9 * channels;

std::vector<float> random_values(int count, float limit) {
  std::minstd_rand engine(std::random_device{}());
  std::uniform_real_distribution<float> uniform(-limit, limit);
  std::vector<float> values(count);
  std::ranges::generate(values, [&] { return uniform(engine); });
  return values;
}

struct Layer {
  std::vector<float> images = random_values(pixels * channels, 1);
  std::vector<float> weights = random_values(patch * filters, 0.1f);  // [tap][channel][filter]
  std::vector<float> bias = random_values(filters, 0.5f);
};

std::vector<double> convolve_on_host(const Layer& layer) {
  std::vector<double> features;
  for (int pixel = 0; pixel < pixels; ++pixel) {
    std::vector<double> sums(layer.bias.begin(), layer.bias.end());
    const int corner = pixel - pixel % (side * side);
    for (int i = 0; i < patch; ++i) {
      const int x = pixel % side + i / channels % 3 - 1;
      const int y = pixel / side % side + i / channels / 3 - 1;
      if (x < 0 || x >= side || y < 0 || y >= side) continue;
      const double value = layer.images[(corner + y * side + x) * channels + i % channels];
      for (int f = 0; f < filters; ++f) sums[f] += value * layer.weights[i * filters + f];
    }
    for (const double sum : sums) features.push_back(std::max(sum, 0.0));
  }
  return features;
}

/// Runs the layer in `T`, which the kernels call `type`. Gives whether no error reaches `bound`.
template <typename T>
bool convolve(const cw::Queue& queue, const cw::Program& program, const std::string& type,
              const Layer& layer, const std::vector<double>& expected, double bound) {
  const auto upload = [&](const std::vector<float>& values) {
    return queue.upload(std::vector<T>(values.begin(), values.end()));
  };
  const cw::Buffer<T> images = upload(layer.images);
  const cw::Buffer<T> weights = upload(layer.weights);
  const cw::Buffer<T> bias = upload(layer.bias);
  const cw::Buffer<T> patches(queue.device(), std::size_t{pixels} * patch);
  const cw::Buffer<T> features(queue.device(), expected.size());
  const cw::Kernel gather_patches = program.kernel("gather_patches<" + type + ">");
  const cw::Kernel bias_and_relu = program.kernel("bias_and_relu<" + type + ">");

  const auto forward = [&] {
    queue.launch(gather_patches, {.grid = pixels, .block = 64}, images, patches, side, channels);
    cw::gemm(queue, cw::Matrix(patches, pixels, patch), cw::Matrix(weights, patch, filters),
             cw::Matrix(features, pixels, filters));
    queue.launch(bias_and_relu, {.grid = pixels, .block = 128}, features, bias, filters);
  };
  forward();  // Keeps compiling out of the timing.
  const cw::Event start = queue.record();
  forward();
  const double milliseconds = queue.record().milliseconds_since(start);

  const std::vector<T> got = queue.download(features);
  double largest = 0;
  bool correct = true;
  for (std::size_t i = 0; i < got.size(); ++i) {
    const double error = std::abs(float(got[i]) - expected[i]);
    largest = std::max(largest, error);
    correct &= error < bound;
  }
  std::printf("%s: the layer of %s took %.3f ms, is off by %.1e at most, and is %s\n",
              queue.device().id().c_str(), type.c_str(), milliseconds, largest,
              correct ? "right" : "wrong");
  return correct;
}

}  // namespace

int main(int argc, char** argv) try {
  const cw::Device device = cw::Device::select(argc > 1 ? argv[1] : "");
  const cw::Queue queue(device);
  const cw::Program program = cw::Program::from_file(device, beside_program("convolution.cu"));
  const Layer layer;
  const std::vector<double> expected = convolve_on_host(layer);
  bool correct = convolve<float>(queue, program, "float", layer, expected, 2e-5);
  correct &= convolve<cw::Half>(queue, program, "half", layer, expected, 8e-3);
  return correct ? 0 : 1;
} catch (const cw::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
