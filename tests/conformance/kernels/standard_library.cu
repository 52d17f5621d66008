// The standard library, cuComplex, libcu++'s atomics, and the wider and scoped atomic functions.
#define max(a, b) ((a) > (b) ? (a) : (b))  // Must not disturb the headers.
#include <cuComplex.h>
#include <cuda_pipeline.h>
#include <math_constants.h>

#include <cuda/atomic>
#include <cuda/std/limits>

static_assert(max(1, 2.5) == 2.5);
#undef max

#include "standard_library.cuh"

static_assert(cuda::std::numeric_limits<float>::infinity() == CUDART_INF_F);

__global__ void library(const int* values, float* results) {
  use_library(values + 5 * threadIdx.x, results + library_results * threadIdx.x);
}

// The operands arrive through cache hints and a pipeline.
__global__ void complex_numbers(const cuComplex* numbers, cuComplex* results) {
  __shared__ cuComplex staged[64];
  const int i = threadIdx.x;
  __pipeline_memcpy_async(&staged[i], &numbers[i], sizeof(cuComplex));
  __pipeline_commit();
  __pipeline_wait_prior(0);
  const cuComplex a = staged[i], b = __ldg(&numbers[i + 1]), c = __ldcv(&numbers[i + 2]);
  __stcs(&results[2 * i], cuCdivf(cuCsubf(a, cuConjf(c)), b));
  __stwt(&results[2 * i + 1], cuCfmaf(a, b, make_cuComplex(cuCabsf(c), 0)));
}

__global__ void wide_atomics(const long long* values, long long* cells, double* sum, int* words) {
  const long long v = values[blockIdx.x * blockDim.x + threadIdx.x];
  auto* unsigned_cells = reinterpret_cast<unsigned long long*>(cells);
  atomicAdd_system(&unsigned_cells[0], v);
  atomicMin(&cells[1], v);
  atomicMax(&unsigned_cells[2], v);
  atomicXor(reinterpret_cast<uint64_t*>(&cells[3]), v);
  atomicAdd(&unsigned_cells[4], atomicExch(&unsigned_cells[5], v));
  atomicAdd(sum, v >> 20);

  __shared__ int in_block;
  __shared__ unsigned long long bits;
  __shared__ double halves;
  __shared__ float2 pair;
  if (threadIdx.x == 0) in_block = 0, bits = 0, halves = 0, pair = {0, 0};
  __syncthreads();
  atomicOr(&bits, 1ull << threadIdx.x);
  atomicAdd(&halves, 0.5);
  atomicAdd(&pair, make_float2(1, 2));
  __syncthreads();
  // Every thread adds 2, if the updates above and these two were right.
  const bool had_bit = atomicAnd(&bits, ~(1ull << threadIdx.x)) >> threadIdx.x & 1;
  atomicAdd_block(&in_block, had_bit + (atomicExch(&pair.x, 64.0f) + pair.y + halves == 224));
  __syncthreads();
  if (bits != 0) return;
  cuda::atomic_ref<int, cuda::thread_scope_device> largest(words[0]), count(words[1]);
  largest.fetch_max(int(v), cuda::std::memory_order_relaxed);
  int seen = count.load(cuda::memory_order_acquire);
  while (!count.compare_exchange_weak(seen, seen + in_block)) continue;
  atomicCAS(reinterpret_cast<unsigned short*>(&words[2]) + 1, 0, 7);
}
