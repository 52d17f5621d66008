// The entry of the module that nvcc builds from cub_module.cu.
#pragma once

#include <cstddef>
#include <cstdint>

enum class CubOperation : std::uint8_t {
  float_sum,  ///< cub::DeviceReduce::Sum
  int_scan,   ///< cub::DeviceScan::InclusiveSum
  int_sort    ///< cub::DeviceRadixSort::SortKeys
};

/// Queues the operation on a CUstream, and gives its cudaError_t. With no `scratch`, it only sets
/// `scratch_bytes`.
extern "C" int crosswarp_cub(CubOperation operation, int device, void* stream,
                             std::uint64_t scratch, std::size_t* scratch_bytes, std::uint64_t in,
                             std::uint64_t out, int count);
