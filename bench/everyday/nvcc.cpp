// The everyday kernels as nvcc builds them for the GPU at hand.
#include <dlfcn.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <bit>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <string>

#include "bench/everyday/race.hpp"
#include "embedded/everyday_sources.hpp"

namespace crosswarp::bench::everyday {
namespace {

template <typename... Parameters>
void call_driver(const char* name, Parameters... arguments) {
  static void* const driver = dlopen("libcuda.so.1", RTLD_NOW);
  auto* const function = reinterpret_cast<int (*)(Parameters...)>(dlsym(driver, name));
  if (const int status = function(arguments...)) {
    throw std::runtime_error(name + (" gave " + std::to_string(status)));
  }
}

bool run(std::vector<std::string> words) {
  std::vector<char*> pointers;
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  pid_t child = 0;
  int status = 1;
  return posix_spawnp(&child, pointers[0], nullptr, nullptr, pointers.data(), environ) == 0 &&
         waitpid(child, &status, 0) == child && status == 0;
}

void* build_module(const Device& device) {
  std::string folder = std::filesystem::temp_directory_path() / "crosswarp-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) throw std::runtime_error("cannot make " + folder);
  const std::string source = folder + "/kernels.cu";
  const std::string binary = folder + "/kernels.cubin";
  std::ofstream(source) << embedded::everyday_sources().at("kernels.cu");
  void* module = nullptr;
  if (run({"nvcc", "-O3", "-cubin", "-arch=" + device.info().architecture, source, "-o", binary})) {
    call_driver("cuCtxSetCurrent", device.native().context);
    call_driver("cuModuleLoad", &module, binary.c_str());
  }
  std::filesystem::remove_all(folder);
  if (module == nullptr) throw std::runtime_error("no nvcc on the PATH could build the kernels");
  return module;
}

std::uint64_t bits_of(const Operand& operand) {
  if (const auto* buffer = std::get_if<Buffer<std::byte>>(&operand)) return buffer->address();
  return operand.index() == 0 ? std::bit_cast<std::uint32_t>(std::get<int>(operand))
                              : std::bit_cast<std::uint32_t>(std::get<float>(operand));
}

}  // namespace

Contestant through_nvcc(const Device& device) {
  const Queue queue(device);
  const auto bind = [queue, module = build_module(device)](std::string_view kernel,
                                                           const Workload& workload,
                                                           std::span<const Operand> operands) {
    void* function = nullptr;
    call_driver("cuModuleGetFunction", &function, module, std::string(kernel).c_str());
    std::vector<std::uint64_t> words;
    for (const Operand& operand : operands) words.push_back(bits_of(operand));
    return [=, grid = workload.grid, block = workload.block]() mutable {
      std::vector<void*> pointers;
      for (std::uint64_t& word : words) pointers.push_back(&word);
      call_driver("cuLaunchKernel", function, grid.x, grid.y, grid.z, block.x, block.y, block.z, 0U,
                  queue.native(), pointers.data(), static_cast<void**>(nullptr));
    };
  };
  return {queue, bind};
}

}  // namespace crosswarp::bench::everyday
