// What a launch costs: beside the drivers' own calls, and the first time.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <crosswarp/program.hpp>

#include <algorithm>
#include <array>
#include <cstdio>
#include <filesystem>
#include <stdexcept>

#include "bench/cuda_saxpy.hpp"
#include "bench/peer_driver.hpp"
#include "bench/suite.hpp"
#include "bench/turns.hpp"

namespace crosswarp::bench {
namespace {

/// One kernel's PTX on one stream, through both. Crosswarp finds no context bound, as it does in an
/// application that never calls CUDA itself.
void compare_with_cuda(const Device& device, Table& table) {
  const Queue queue(device);
  const Kernel kernel = Program::from_source(device, small_saxpy).kernel("saxpy");
  const CudaSaxpy peer(queue);
  constexpr int n = 32;
  const Buffer<float> x = queue.upload(std::vector(n, 1.0f));
  const auto compare = [&](const std::string& work, int batches, int launches) {
    const Buffer<float> our_y = queue.upload(std::vector(n, 0.0f));
    const Buffer<float> their_y = queue.upload(std::vector(n, 0.0f));
    const auto [ours, theirs] = time_in_turns(
        [&] {
          for (int batch = 0; batch < batches; ++batch) {
            for (int i = 0; i < launches; ++i) queue.launch(kernel, {1, n}, n, 1.0f, x, our_y);
            queue.finish();
          }
        },
        [&] {
          peer.in_context([&] {
            for (int batch = 0; batch < batches; ++batch) {
              peer.launch(launches, x, their_y);
              peer.finish();
            }
          });
        },
        batches * launches);
    const std::vector<float> counts = queue.download(our_y);
    const bool right = counts == queue.download(their_y) && counts.front() > 0;
    table.add({work, right ? Milliseconds(ours) : std::nullopt, "cuLaunchKernel", theirs, 1 / 1.1});
  };
  compare("launch, back to back", 1, 1000);
  compare("launch and wait", 200, 1);
}

#define CROSSWARP_OPENCL(name) driver_function<decltype(name)>("libOpenCL.so.1", #name)

/// PoCL is called directly, on a queue that keeps no times.
void compare_with_pocl(const Device& device, Table& table) {
  const char* source = "__kernel void nothing() {}";
  const NativeDevice pocl = Device::select("opencl:pocl").native();
  auto* const context = static_cast<cl_context>(pocl.context);
  auto* const id = static_cast<cl_device_id>(pocl.device);
  auto* const program =
      CROSSWARP_OPENCL(clCreateProgramWithSource)(context, 1, &source, nullptr, nullptr);
  require(CROSSWARP_OPENCL(clBuildProgram)(program, 1, &id, "", nullptr, nullptr));
  auto* const their_kernel = CROSSWARP_OPENCL(clCreateKernel)(program, "nothing", nullptr);
  auto* const their_queue = CROSSWARP_OPENCL(clCreateCommandQueue)(context, id, 0, nullptr);
  auto* const launch = CROSSWARP_OPENCL(clEnqueueNDRangeKernel);
  auto* const finish = CROSSWARP_OPENCL(clFinish);

  const Queue queue(device);
  const Kernel kernel = Program::from_source(device, source).kernel("nothing");
  for (const std::size_t blocks : {1, 256}) {
    constexpr int count = 100;
    const std::size_t block = 32;
    const std::size_t threads = blocks * block;
    const auto [ours, theirs] = time_in_turns(
        [&] {
          for (int i = 0; i < count; ++i) {
            queue.launch(kernel, {blocks, block});
            queue.finish();
          }
        },
        [&] {
          for (int i = 0; i < count; ++i) {
            require(launch(their_queue, their_kernel, 1, nullptr, &threads, &block, 0, nullptr,
                           nullptr));
            require(finish(their_queue));
          }
        },
        count);
    table.add({blocks == 1 ? "empty launch and wait" : "empty launch and wait, 256 blocks", ours,
               "PoCL", theirs, 10});
  }
}

/// New processes, which share caches that start empty.
class Newcomers {
 public:
  explicit Newcomers(const Device& device) : device_(device.id()) {
    if (mkdtemp(folder_.data()) == nullptr) throw std::runtime_error("cannot make " + folder_);
  }
  Newcomers(const Newcomers&) = delete;
  Newcomers& operator=(const Newcomers&) = delete;
  ~Newcomers() {
    std::error_code ignored;
    std::filesystem::remove_all(folder_, ignored);
  }

  struct Answer {
    double milliseconds = 0;
    int started_a_process = 0;
  };

  Answer run(const char* mode = nullptr) const {
    const std::string program =
        std::filesystem::read_symlink("/proc/self/exe").replace_filename("crosswarp-first-launch");
    const std::array words{program.c_str(), device_.c_str(), folder_.c_str(), mode,
                           static_cast<const char*>(nullptr)};
    std::FILE* const output = std::tmpfile();
    if (output == nullptr) throw std::runtime_error("cannot make a temporary file");
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fileno(output), STDOUT_FILENO);
    pid_t child = 0;
    if (posix_spawn(&child, program.c_str(), &actions, nullptr, const_cast<char**>(words.data()),
                    environ) == 0) {
      waitpid(child, nullptr, 0);
    }
    posix_spawn_file_actions_destroy(&actions);
    Answer answer;
    const bool answered =
        std::fseek(output, 0, SEEK_SET) == 0 &&
        std::fscanf(output, "%lf %d", &answer.milliseconds, &answer.started_a_process) == 2;
    std::fclose(output);
    if (!answered) throw std::runtime_error(program + " failed");
    return answer;
  }

 private:
  std::string device_;
  std::string folder_ = std::filesystem::temp_directory_path() / "crosswarp-compare-XXXXXX";
};

void time_first_launches(const Device& device, Table& table) {
  const bool is_cpu = device.info().backend == "cpu";
  std::vector<double> cold;
  std::vector<double> warm;
  for (int round = 0; round < 3; ++round) {
    const Newcomers newcomers(device);
    cold.push_back(newcomers.run().milliseconds);
    const Newcomers::Answer cached = newcomers.run();
    if (cached.started_a_process != 0) throw std::runtime_error("a warm cache started a process");
    warm.push_back(cached.milliseconds);
  }
  table.add({"first launch, cold", median(cold), "limit on cpu", 300,
             is_cpu ? std::optional(1.0) : std::nullopt});
  table.add({"first launch, from the cache", median(warm), "limit", 10, 1});
  if (!is_cpu) return;
  // A clock that moves in ticks may show nothing at all.
  const double idle = std::max(Newcomers(device).run("idle").milliseconds, 1e-3);
  table.add({"CPU time of an idle second", idle, "limit", 1, 1});
}

}  // namespace

void launch_suite(const Device& device, Table& table) {
  const std::string& backend = device.info().backend;
  if (backend == "cuda") table.attempt("launch", [&] { compare_with_cuda(device, table); });
  if (backend == "cpu") table.attempt("empty launch", [&] { compare_with_pocl(device, table); });
  table.attempt("first launch", [&] { time_first_launches(device, table); });
}

}  // namespace crosswarp::bench
