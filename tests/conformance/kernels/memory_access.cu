// Cache hints, pipelined copies, fences, the clock, and pointers inside data.
#include <cuda_pipeline.h>

// Each element passes through every kind of load and store. `to` has six rows of 64.
template <typename T>
__device__ void copy_with_hints(const char*& from_bytes, char*& to_bytes) {
  const T* from = reinterpret_cast<const T*>(from_bytes) + threadIdx.x;
  T* to = reinterpret_cast<T*>(to_bytes) + threadIdx.x;
  __stwb(to, __ldg(from));
  __stcg(to + 64, __ldca(from + 64));
  __stcs(to + 128, __ldcg(from + 128));
  __stwt(to + 192, __ldcs(from + 192));
  to[256] = __ldlu(from + 256);
  to[320] = __ldcv(from + 320);
  from_bytes += 384 * sizeof(T), to_bytes += 384 * sizeof(T);
}

__global__ void hinted_copies(const char* from, char* to) {
  copy_with_hints<signed char>(from, to);
  copy_with_hints<short>(from, to);
  copy_with_hints<float>(from, to);
  copy_with_hints<double>(from, to);
  copy_with_hints<uchar4>(from, to);
  copy_with_hints<float4>(from, to);
}

// Two stages are in flight. Of a thread's four words the last is filled with zeros.
__global__ void pipelined_sums(const int4* values, int stages, int* sums) {
  __shared__ int4 staged[2][64];
  const int t = threadIdx.x;
  int sum = 0;
  for (int stage = 0; stage <= stages; ++stage) {
    if (stage < stages)
      __pipeline_memcpy_async(&staged[stage % 2][t], &values[64 * stage + t], 16, 4);
    __pipeline_commit();
    if (stage == 0) continue;
    __pipeline_wait_prior(1);
    __syncthreads();
    const int4 v = staged[(stage - 1) % 2][63 - t];
    sum += v.x + v.y + v.z + v.w;
    __syncthreads();
  }
  sums[t] = sum;
}

// The block that finishes last reads what all the others wrote before their fences.
__global__ void last_block_sums(const int* values, volatile int* partial, unsigned* finished,
                                int* total) {
  __shared__ int sum;
  __shared__ bool is_last;
  if (threadIdx.x == 0) sum = 0;
  __syncthreads();
  atomicAdd(&sum, values[blockIdx.x * blockDim.x + threadIdx.x]);
  __syncthreads();
  if (threadIdx.x == 0) {
    partial[blockIdx.x] = sum;
    if (blockIdx.x % 2) {
      __threadfence();
    } else {
      __threadfence_system();
    }
    is_last = atomicInc(finished, gridDim.x - 1) == gridDim.x - 1;
    __threadfence();
  }
  __syncthreads();
  if (!is_last) return;
  for (int block = threadIdx.x; block < gridDim.x; block += blockDim.x)
    atomicAdd(total, partial[block]);
}

// The wait ends only if the clock advances.
__global__ void wait_for_ticks(long long ticks, int* waited) {
  const long long start = clock64();
  const clock_t coarse = clock();
  while (clock64() - start < ticks) __nanosleep(0);
  waited[threadIdx.x] = clock64() - start >= ticks && clock() != coarse;
}

struct Node {
  const Node* next;
  int* cell;
  int value;
};
struct Lists {
  const Node* heads[2];
  cudaTextureObject_t weights;
};

// Threads walk lists of different lengths, write through the nodes, and leave a pointer behind.
__global__ void walk_lists(Lists lists, int* sums, const Node** stops) {
  const int t = threadIdx.x;
  const Node* node = lists.heads[t % 2];
  int sum = 0;
  for (int step = 0; step < t && node; ++step, node = node->next) {
    sum += node->value * tex1Dfetch<int>(lists.weights, step);
    atomicAdd(node->cell, 1);
  }
  sums[t] = sum;
  stops[t] = node;
}

struct alignas(4) Flags {
  bool flag[4];
};

// LLVM reads these flags as a vector of 32 bits.
__global__ void choose_by_flags(const Flags* flags, float4* chosen) {
  bool mine[4];
  const Flags read = flags[threadIdx.x];
#pragma unroll
  for (int i = 0; i < 4; ++i) mine[i] = read.flag[i];
  chosen[threadIdx.x] = {mine[0] ? 1.f : 5.f, mine[1] ? 2.f : 6.f, mine[2] ? 3.f : 7.f,
                         mine[3] ? 4.f : 8.f};
}
