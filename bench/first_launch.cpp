// crosswarp-first-launch DEVICE FOLDER [idle]: what only a new process can measure.
//
// With every cache in FOLDER, it prints the milliseconds from a small kernel's source to its result
// and whether another process was started for that; or, with `idle`, the milliseconds of CPU time
// that the process then uses in a second of doing nothing.
#include <sys/resource.h>

#include <crosswarp/program.hpp>
#include <crosswarp/queue.hpp>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <thread>

namespace cw = crosswarp;
using namespace std::chrono_literals;

namespace {

constexpr std::string_view source = R"(
    __global__ void saxpy(int n, float a, const float* x, float* y) {
      const int i = blockIdx.x * blockDim.x + threadIdx.x;
      if (i < n) y[i] += a * x[i];
    })";

long children_page_faults() {
  rusage usage{};
  getrusage(RUSAGE_CHILDREN, &usage);
  return usage.ru_minflt;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 3) throw std::runtime_error("usage: crosswarp-first-launch DEVICE FOLDER [idle]");
  for (const char* cache : {"CROSSWARP_CACHE_DIR", "POCL_CACHE_DIR", "CUDA_CACHE_PATH"}) {
    setenv(cache, (std::string(argv[2]) + "/" + cache).c_str(), 1);
  }
  constexpr int n = 1 << 14;
  const cw::Device device = cw::Device::select(argv[1]);
  const cw::Queue queue(device);
  const cw::Buffer<float> x = queue.upload(std::vector(n, 3.0f));
  const cw::Buffer<float> y = queue.upload(std::vector(n, 1.0f));
  queue.finish();

  const long faults = children_page_faults();
  const auto start = std::chrono::steady_clock::now();
  const cw::Kernel saxpy = cw::Program::from_source(device, source).kernel("saxpy");
  queue.launch(saxpy, {.grid = n / 256, .block = 256}, n, 2.0f, x, y);
  queue.finish();
  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
  if (queue.download(y) != std::vector(n, 7.0f)) throw std::runtime_error("the result is wrong");
  if (argc == 3) {
    std::printf("%f %d\n", time.count(), int{children_page_faults() != faults});
    return 0;
  }

  std::this_thread::sleep_for(10ms);
  const std::clock_t before = std::clock();
  std::this_thread::sleep_for(1s);
  std::printf("%f 0\n", 1e3 * double(std::clock() - before) / CLOCKS_PER_SEC);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "crosswarp-first-launch: %s\n", error.what());
  return 1;
}
