// Measuring a device's memory and arithmetic with kernels that do nothing else.
#include "cli/ceilings.hpp"

#include <crosswarp/program.hpp>

#include <algorithm>

#include "cli/workloads/measuring.hpp"
#include "embedded/ceiling_kernels.hpp"

namespace crosswarp::cli {
namespace {

constexpr std::size_t depth = 16;

/// How a device's lanes are kept busy.
struct Shape {
  std::size_t threads;
  std::size_t width;  ///< Of a work-item's vectors.
  std::size_t chains;
};

Shape shape_for(const Device& device, std::size_t element_size, std::size_t gpu_width) {
  const DeviceInfo& info = device.info();
  if (info.kind != DeviceKind::cpu) {
    return {std::min<std::size_t>(256, device.limits().max_threads), gpu_width, 8};
  }
  // Enough vector registers to hide a multiply-add's latency, and few enough not to spill.
  const std::size_t registers = info.vector_bytes >= 64 ? 16 : 12;
  const std::size_t lanes = std::clamp<std::size_t>(info.vector_bytes / element_size, 1, 16);
  if (device.warp_mode() != WarpMode::host_vectors) return {1, lanes, registers};
  return {32, 1, std::max<std::size_t>(registers * lanes / 32, 1)};
}

template <typename Real>
Kernel ceiling_kernel(const Device& device, const char* name, const Shape& shape) {
  const std::string real(name_of(crosswarp::scalar_of<Real>()));
  const CompileOptions options{
      .defines = {{"REAL", real},
                  {"T", shape.width == 1 ? real : real + std::to_string(shape.width)},
                  {"CHAINS", std::to_string(shape.chains)},
                  {"DEPTH", std::to_string(depth)}},
      .name = "/<crosswarp>/ceilings.cl"};
  return Program::from_source(device, embedded::ceiling_kernels().at("ceilings.cl"), options)
      .kernel(name);
}

/// The best of a few medians: another program's load can only lower a rate, and this is a ceiling.
template <typename T>
double best_milliseconds(const Queue& queue, const Buffer<T>& output,
                         const std::function<void()>& work) {
  const auto median = [&] { return median_milliseconds(queue, output, work, 25); };
  return std::min({median(), median(), median()});
}

void require_right(bool right, const std::string& what) {
  if (!right) throw Error(ErrorCode::internal, "the kernel that " + what + " gave a wrong result");
}

template <typename Real>
double measure_arithmetic(const Queue& queue) {
  const Device device = queue.device();
  const Shape shape = shape_for(device, sizeof(Real), 1);
  const Kernel kernel = ceiling_kernel<Real>(device, "multiply_add", shape);
  const std::size_t blocks = std::size_t{32} * device.info().compute_units;
  const Buffer<Real> out(device, blocks * shape.threads * shape.width);

  // With a factor and a step of one the chains count, and stay exact.
  std::size_t rounds = 64;
  const auto run = [&] { queue.launch(kernel, {blocks, shape.threads}, out, 1, 1, rounds); };
  while (rounds < 1 << 15 &&
         std::min(host_milliseconds(queue, run), host_milliseconds(queue, run)) < 3)
    rounds *= 2;
  const double time = best_milliseconds(queue, out, run);

  const std::vector<Real> totals = queue.download(out);
  for (std::size_t i = 0; i < totals.size(); ++i) {
    const std::size_t first = i / shape.width % shape.threads + rounds * depth;
    const std::size_t wanted = shape.chains * first + shape.chains * (shape.chains - 1) / 2;
    require_right(totals[i] == static_cast<Real>(wanted), "measures arithmetic");
  }
  return giga_rate(2 * static_cast<double>(out.size() * shape.chains * depth * rounds), time);
}

/// The better of reading alone and copying, over more memory than a cache holds.
double measure_bandwidth(const Queue& queue) {
  const Device device = queue.device();
  const bool is_cpu = device.info().kind == DeviceKind::cpu;
  std::size_t bytes = std::size_t{is_cpu ? 256U : 1024U} << 20;
  while (bytes > std::min(device.limits().max_allocation_bytes, device.info().memory_bytes / 4)) {
    bytes /= 2;
  }
  const Shape shape = shape_for(device, sizeof(float), 4);
  const std::size_t lanes = shape.threads * shape.width;
  const std::size_t rounds = is_cpu ? 32768 / lanes : 16;
  const std::size_t blocks = bytes / sizeof(float) / (4 * rounds * lanes);
  const Buffer<float> in(device, blocks * 4 * rounds * lanes);
  const Buffer<float> sums(device, blocks * lanes);
  queue.fill(in, 1);

  const Kernel kernel = ceiling_kernel<float>(device, "read_all", shape);
  const double reading = best_milliseconds(
      queue, sums, [&] { queue.launch(kernel, {blocks, shape.threads}, in, sums, rounds); });
  require_right(queue.download(sums) == std::vector(sums.size(), 4 * static_cast<float>(rounds)),
                "measures memory");

  const Buffer<float> from = in.slice(0, in.size() / 2);
  const Buffer<float> to = in.slice(from.size(), from.size());
  const double copying = best_milliseconds(queue, to, [&] { queue.copy(from, to); });
  return giga_rate(static_cast<double>(in.size_bytes()), std::min(reading, copying));
}

/// A tensor core's rate for a type, as a multiple of its rate for f16.
double tensor_factor(const std::string& dtype) {
  if (dtype == "f16" || dtype == "bf16") return 1;
  if (dtype == "tf32") return 0.5;
  return dtype == "i8" ? 2 : 0;
}

}  // namespace

Ceilings measure_ceilings(const Device& device, const std::string& dtype) {
  const Queue queue(device);
  const double bandwidth = measure_bandwidth(queue);
  // No portable kernel reaches what the vendor's own do on tensor cores, so it would be no ceiling.
  if (const double peak = tensor_factor(dtype) * device.hardware().peak_tensor_f16; peak != 0) {
    return {bandwidth, peak * 1e-9, "tensor", true};
  }
  if (dtype == "f64") return {bandwidth, measure_arithmetic<double>(queue), "f64"};
  return {bandwidth, measure_arithmetic<float>(queue), "f32"};
}

}  // namespace crosswarp::cli
