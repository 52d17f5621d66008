// The entry of the module that nvcc builds from cub_sum.cu.
#pragma once

#include <cstddef>
#include <cstdint>

/// Queues cub::DeviceReduce::Sum of floats on a CUstream, and gives its cudaError_t.
extern "C" int crosswarp_cub_sum(int device, void* stream, std::uint64_t scratch,
                                 std::size_t scratch_bytes, std::uint64_t in, std::uint64_t out,
                                 int count);
