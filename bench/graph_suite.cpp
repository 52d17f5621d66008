// A graph of 100 small kernels, beside the same launches one by one and a CUDA graph made by hand.
#include <crosswarp/program.hpp>

#include "bench/cuda_saxpy.hpp"
#include "bench/suite.hpp"
#include "bench/turns.hpp"

namespace crosswarp::bench {

void graph_suite(const Device& device, Table& table) {
  constexpr int kernels = 100;
  constexpr int n = 32;
  const Queue queue(device);
  const Kernel kernel = Program::from_source(device, small_saxpy).kernel("saxpy");
  const Buffer<float> x = queue.upload(std::vector(n, 1.0f));
  const Buffer<float> our_y(device, n);
  const Buffer<float> their_y(device, n);
  const auto launch_all = [&](const Buffer<float>& y) {
    for (int i = 0; i < kernels; ++i) queue.launch(kernel, {1, n}, n, 1.0f, x, y);
  };
  const Graph graph = queue.capture([&] { launch_all(our_y); });

  // Rows give the time of one kernel, from `runs` runs and a wait.
  const auto compare = [&](const std::string& work, int runs, const std::string& peer,
                           const Work& theirs, std::optional<double> target) {
    queue.fill(our_y, 0);
    queue.fill(their_y, 0);
    const auto [our_time, their_time] = time_in_turns(
        [&] {
          for (int run = 0; run < runs; ++run) queue.run(graph);
          queue.finish();
        },
        theirs, runs * kernels);
    const std::vector<float> counts = queue.download(our_y);
    const bool right = counts == queue.download(their_y) && counts.front() > 0;
    table.add({work, right ? Milliseconds(our_time) : std::nullopt, peer, their_time, target});
  };

  const auto one_by_one = [&] {
    launch_all(their_y);
    queue.finish();
  };
  compare("a kernel in a graph of 100", 1, "one by one", one_by_one, std::nullopt);
  if (device.info().backend != "cuda") return;

  const CudaSaxpy peer(queue);
  void* by_hand = nullptr;
  peer.in_context([&] { by_hand = peer.capture(kernels, x, their_y); });
  for (const int runs : {1, 20}) {
    const auto replay = [&] {
      for (int run = 0; run < runs; ++run) peer.run(by_hand);
      peer.finish();
    };
    compare(
        runs == 1 ? "a kernel in a graph of 100" : "the same, runs back to back", runs,
        "cuGraphLaunch", [&] { peer.in_context(replay); }, 1 / 1.1);
  }
}

}  // namespace crosswarp::bench
