// CUB's sum. This is the one file that nvcc builds.
#include <cub/device/device_reduce.cuh>

#include "bench/cub_sum.hpp"

int crosswarp_cub_sum(int device, void* stream, std::uint64_t scratch, std::size_t scratch_bytes,
                      std::uint64_t in, std::uint64_t out, int count) {
  if (const cudaError_t status = cudaSetDevice(device); status != cudaSuccess) return status;
  return cub::DeviceReduce::Sum(reinterpret_cast<void*>(scratch), scratch_bytes,
                                reinterpret_cast<const float*>(in), reinterpret_cast<float*>(out),
                                count, static_cast<cudaStream_t>(stream));
}
