// Records y = -0.13 + 1.5 x as a graph, and feeds it a stream of batches through a pipeline.
//
//   graph_pipeline [DEVICE]

#include <array>
#include <cmath>
#include <crosswarp/crosswarp.hpp>
#include <cstdio>

namespace cw = crosswarp;

constexpr std::array first_batch{0.20f, 0.50f, 0.60f, 0.85f, 0.90f};
constexpr int batches = 1000;

static float input(int batch, std::size_t i) { return first_batch[i] + float(batch); }

int main(int argc, char** argv) try {
  const cw::Device device = cw::Device::select(argc > 1 ? argv[1] : "");
  const cw::Queue queue(device);

  // Nothing runs yet. Each run of the graph works on what x holds by then.
  const cw::Buffer<float> x(device, first_batch.size());
  const cw::Buffer<float> y(device, first_batch.size());
  const cw::Graph line = queue.capture([&] { cw::assign(queue, y, -0.13f + 1.5f * x); });

  int sent = 0;
  int received = 0;
  int wrong = 0;
  cw::Pipeline<float> pipeline(queue, {.input_size = x.size()});
  pipeline.run(
      [&](std::span<float> batch) -> std::size_t {
        if (sent == batches) return 0;
        for (std::size_t i = 0; i < batch.size(); ++i) batch[i] = input(sent, i);
        ++sent;
        return batch.size();
      },
      // With `.capture = true` the pipeline would record a graph on its own buffers, with no
      // copies.
      [&](const cw::Queue& stage, const cw::Buffer<float>& in, const cw::Buffer<float>& out) {
        stage.copy(in, x);
        stage.run(line);
        stage.copy(y, out);
      },
      [&](std::span<const float> result) {
        for (std::size_t i = 0; i < result.size(); ++i) {
          const double wanted = -0.13 + 1.5 * input(received, i);
          wrong += !(std::abs(result[i] / wanted - 1) < 1e-6);
          if (received == 0) std::printf("%.2f gives %.3f\n", first_batch[i], result[i]);
        }
        ++received;
      });

  std::printf("%s: %d batches came back in order, with %d wrong values\n", device.id().c_str(),
              received, wrong);
  return received == batches && wrong == 0 ? 0 : 1;
} catch (const cw::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
