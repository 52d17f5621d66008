// CUB's sum, scan and sort, which nvcc builds.
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>

#include "bench/cub_module.hpp"

int crosswarp_cub(CubOperation operation, int device, void* stream, std::uint64_t scratch,
                  std::size_t* scratch_bytes, std::uint64_t in, std::uint64_t out, int count) {
  if (const cudaError_t status = cudaSetDevice(device); status != cudaSuccess) return status;
  void* const room = reinterpret_cast<void*>(scratch);
  const auto queue = static_cast<cudaStream_t>(stream);
  if (operation == CubOperation::float_sum) {
    return cub::DeviceReduce::Sum(room, *scratch_bytes, reinterpret_cast<const float*>(in),
                                  reinterpret_cast<float*>(out), count, queue);
  }
  const auto* const from = reinterpret_cast<const int*>(in);
  auto* const to = reinterpret_cast<int*>(out);
  if (operation == CubOperation::int_scan) {
    return cub::DeviceScan::InclusiveSum(room, *scratch_bytes, from, to, count, queue);
  }
  return cub::DeviceRadixSort::SortKeys(room, *scratch_bytes, from, to, count, 0, 32, queue);
}
