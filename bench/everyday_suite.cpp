// Everyday kernels beside the other ways to run the same text on the same hardware.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "bench/everyday/race.hpp"
#include "bench/suite.hpp"

namespace crosswarp::bench {
namespace {

using namespace everyday;

struct Peer {
  std::string name;
  Contestant contestant;
  std::optional<double> mean_target;
  /// Whether a kernel's own row may show this peer; it shows the fastest that may.
  bool has_rows = true;
};

void compare(const Contestant& ours, const std::vector<Peer>& peers,
             std::optional<double> kernel_target, Table& table) {
  std::vector<Contestant> contestants{ours};
  for (const Peer& peer : peers) contestants.push_back(peer.contestant);
  std::vector<double> logarithms(peers.size());
  for (const Recipe& recipe : recipes()) {
    const std::vector<Milliseconds> times = race(recipe, contestants);
    // A wrong result has no time, which sorts first, so it is the one that shows.
    std::size_t shown = 0;
    for (std::size_t i = 0; i < peers.size(); ++i) {
      logarithms[i] += std::log(times[i + 1].value_or(NAN) / times[0].value_or(NAN));
      if ((peers[i].has_rows || !times[i + 1]) && times[i + 1] < times[shown + 1]) shown = i;
    }
    table.add(
        {std::string(recipe.kernel), times[0], peers[shown].name, times[shown + 1], kernel_target});
  }
  for (std::size_t i = 0; i < peers.size(); ++i) {
    const double mean = std::exp(logarithms[i] / static_cast<double>(recipes().size()));
    table.add_ratio("everyday, geometric mean", peers[i].name, mean, peers[i].mean_target);
  }
}

void compare_with_cpu_drivers(const Device& device, Table& table) {
  std::vector<Peer> peers;
  for (const Device& other : devices()) {
    const DeviceInfo& info = other.info();
    if (info.backend != "opencl" || info.kind != DeviceKind::cpu) continue;
    Peer& peer = peers.emplace_back(Peer{info.id, through_crosswarp(other, Dialect::opencl)});
    for (const auto& [word, name, target] :
         {std::tuple("Intel", "Intel's OpenCL", 1.5), std::tuple("PoCL", "PoCL", 4.0)}) {
      if (info.platform.find(word) == std::string::npos) continue;
      peer.name = name;
      peer.mean_target = target;
    }
  }
  if (peers.empty()) throw std::runtime_error("there is no OpenCL driver for the CPU");
  peers.push_back({"CUDA spelling", through_crosswarp(device, Dialect::cuda), {}, false});
  compare(through_crosswarp(device, Dialect::opencl), peers, 0.8, table);
}

void compare_with_one_core(const Device& device, Table& table) {
  const unsigned cores = device.info().compute_units;
  const Contestant contestants[] = {
      through_crosswarp(device, Dialect::cuda),
      through_crosswarp(Device::select(device.id() + "/threads=1"), Dialect::cuda)};
  const Recipe& recipe = *std::ranges::find(recipes(), "black_scholes", &Recipe::kernel);
  const std::vector<Milliseconds> times = race(recipe, contestants);
  table.add({fmt::format("{}, {} cores", recipe.kernel, cores), times[0], "one core", times[1],
             cores * 13.0 / 16});
}

}  // namespace

void everyday_suite(const Device& device, Table& table) {
  const DeviceInfo& info = device.info();
  if (info.backend == "cpu") {
    table.attempt("scaling", [&] { compare_with_one_core(device, table); });
    compare_with_cpu_drivers(device, table);
  } else if (info.backend == "cuda") {
    compare(through_crosswarp(device, Dialect::cuda),
            {{"nvcc -O3", through_nvcc(device), 0.97},
             {"OpenCL spelling", through_crosswarp(device, Dialect::opencl), {}, false}},
            {}, table);
  } else if (info.kind == DeviceKind::gpu && info.vendor == Vendor::nvidia) {
    compare(through_crosswarp(device, Dialect::cuda),
            {{"CUDA backend", through_crosswarp(Device::select("cuda"), Dialect::cuda), 0.9}}, {},
            table);
  } else {
    compare(through_crosswarp(device, Dialect::cuda),
            {{"OpenCL spelling", through_crosswarp(device, Dialect::opencl)}}, {}, table);
  }
}

}  // namespace crosswarp::bench
