// Occupancy and peak rates against NVIDIA's own answers: the toolkit's calculator and the driver.
#include <cuda_occupancy.h>

#include <cmath>
#include <set>

#include "backends/cuda/program.hpp"
#include "core/architectures.hpp"
#include "tests/backends/tested_device.hpp"

namespace crosswarp::tests {
namespace {

int calculated_blocks(int version, const backend::UnitLimits& unit, const core::BlockNeeds& block) {
  cudaOccDeviceProp device;
  device.computeMajor = version / 10;
  device.computeMinor = version % 10;
  device.maxThreadsPerBlock = 1024;
  device.maxThreadsPerMultiprocessor = static_cast<int>(unit.threads);
  device.regsPerBlock = device.regsPerMultiprocessor = 65536;
  device.warpSize = 32;
  device.numSms = 1;
  device.sharedMemPerBlock = 48 << 10;
  device.sharedMemPerMultiprocessor = unit.shared_bytes;
  device.sharedMemPerBlockOptin = unit.shared_bytes - unit.reserved_shared_bytes;
  device.reservedSharedMemPerBlock = unit.reserved_shared_bytes;
  cudaOccFuncAttributes kernel;
  kernel.maxThreadsPerBlock = 1024;
  kernel.numRegs = static_cast<int>(block.registers);
  kernel.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
  kernel.maxDynamicSharedSizeBytes = device.sharedMemPerBlockOptin;
  const cudaOccDeviceState state;
  cudaOccResult result{};
  const cudaOccError status = cudaOccMaxActiveBlocksPerMultiprocessor(
      &result, &device, &kernel, &state, static_cast<int>(block.threads), block.shared_bytes);
  return status == CUDA_OCC_SUCCESS ? result.activeBlocksPerMultiprocessor : -1;
}

TEST_CASE("blocks fit as the toolkit's calculator says" * doctest::test_suite("architectures")) {
  for (const int version : {70, 75, 80, 86, 87, 89, 90}) {
    const backend::UnitLimits unit = core::unit_limits_of("sm_" + std::to_string(version));
    for (std::uint32_t threads = 1; threads <= 1024; threads += 31) {
      for (std::uint32_t registers = 8; registers < 256; registers += 7) {
        for (std::size_t shared = 0; shared < unit.shared_bytes + 9000;
             shared += shared / 3 + 901) {
          const core::BlockNeeds block{threads, registers, shared};
          const int wanted = calculated_blocks(version, unit, block);
          if (static_cast<int>(core::fit_blocks(unit, block).first) == wanted) continue;
          FAIL("sm_", version, ": ", threads, " threads, ", registers, " registers, ", shared,
               " bytes");
        }
      }
    }
  }
  const backend::UnitLimits unit = core::unit_limits_of("sm_80");
  CHECK(core::fit_blocks(unit, {256, 32, 0}) == std::pair(8U, Resource::threads));
  CHECK(core::fit_blocks(unit, {32, 32, 0}) == std::pair(32U, Resource::blocks));
  CHECK(core::fit_blocks(unit, {256, 128, 0}) == std::pair(2U, Resource::registers));
  CHECK(core::fit_blocks(unit, {256, 32, 48 << 10}) == std::pair(3U, Resource::shared_memory));
  CHECK(Occupancy{.blocks = 1, .compute_units = 68}.idle_units(4) == 64);
}

TEST_CASE("a V100's rates follow from its units and clock" * doctest::test_suite("architectures")) {
  const Hardware v100 =
      core::derive_hardware({.architecture = "sm_70", .compute_units = 80}, {.clock_mhz = 1530});
  CHECK(v100.cores == 5120);
  CHECK(v100.tensor_cores == 640);
  CHECK(std::round(v100.peak_tensor_f16 / 1e11) == 1253);
  CHECK(std::round(v100.peak_f32 / 1e11) == 157);
  CHECK(core::derive_hardware({.architecture = "sm_999"}, {.clock_mhz = 1530}).peak_f32 == 0);
}

constexpr std::string_view hungry = R"(
    template <int Live, int Words>
    __global__ void hungry(float* data, int rounds) {
      __shared__ float fixed[Words];
      float live[Live];
      fixed[threadIdx.x % Words] = data[0];
      __syncthreads();
      #pragma unroll
      for (int i = 0; i < Live; ++i) live[i] = data[threadIdx.x + 1024 * i];
      for (int round = 0; round < rounds; ++round) {
        #pragma unroll
        for (int i = 0; i < Live; ++i) live[i] = live[i] * live[(i + 1) % Live] + fixed[round];
      }
      #pragma unroll
      for (int i = 0; i < Live; ++i) data[threadIdx.x + 1024 * i] = live[i];
    })";

TEST_CASE("occupancy is the driver's, and its limit is explained" * doctest::test_suite("cuda")) {
  namespace cuda = backend::cuda;
  const Device device = tested_device();
  auto* const context = static_cast<CUcontext>(device.native().context);
  const cuda::ContextScope scope(context);
  const Program program = Program::from_source(device, hungry);
  std::set<Resource> limits_seen;
  for (const std::string arguments :
       {"1, 1", "20, 300", "33, 1", "50, 2500", "70, 12000", "110, 77", "150, 1", "220, 5000"}) {
    const std::string name = "hungry<" + arguments + ">";
    const Kernel kernel = program.kernel(name);
    // The same PTX, loaded apart from the kernel under test.
    const CompiledKernel code =
        compile_source(hungry, {"ptx", name, {}, device.info().architecture}).kernels.at(0);
    const cuda::CudaKernel own(std::make_shared<cuda::Module>(context, code.code), code.entry,
                               device.limits().max_shared_bytes);
    int most_threads = 0;
    for (int threads = 1; threads <= 1024; threads += threads < 32 ? 31 : 16) {
      for (std::size_t shared = 0; shared < 300'000; shared += shared / 2 + 777) {
        INFO(name, ", ", threads, " threads, ", shared, " bytes");
        int blocks = -1;
        REQUIRE(cuda::driver().resident_blocks(&blocks, own.function, threads, shared) ==
                CUDA_SUCCESS);
        const Occupancy occupancy = kernel.occupancy(threads, shared);
        REQUIRE(static_cast<int>(occupancy.blocks) == blocks);
        REQUIRE(occupancy.limited_by != Resource::other);
        limits_seen.insert(occupancy.limited_by);
        if (shared == 0) most_threads = std::max(most_threads, blocks * threads);
      }
    }
    CHECK(static_cast<int>(kernel.occupancy(kernel.suggest_block()).threads) == most_threads);
  }
  CHECK(limits_seen.size() == 4);
}

}  // namespace
}  // namespace crosswarp::tests
