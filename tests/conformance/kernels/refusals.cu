// Features that no target has, beside a kernel that needs none of them.

#include <cooperative_groups.h>

__global__ void plain(int* values) { values[threadIdx.x] = threadIdx.x; }

__device__ int* allocate(int count) {
  return static_cast<int*>(malloc(count * sizeof(int)));  // <- allocates
}

// Refused: allocates
__global__ void allocates(int** pointers) { pointers[threadIdx.x] = allocate(threadIdx.x); }

// Refused: calls_indirectly
__global__ void calls_indirectly(int* values, unsigned long long address) {
  values[0] = reinterpret_cast<int (*)(int)>(address)(values[1]);  // <- calls_indirectly
}

// Refused: waits_for_the_grid
__global__ void waits_for_the_grid(int* values) {
  values[blockIdx.x] = 1;
  cooperative_groups::this_grid().sync();  // <- waits_for_the_grid
  values[gridDim.x + blockIdx.x] = values[0];
}

// Refused: clusters
__global__ void __cluster_dims__(2) clusters(int* values) {
  const auto cluster = cooperative_groups::this_cluster();  // <- clusters
  values[cluster.block_rank()] = 1;
}

// Refused: launches
__global__ void launches(int* values) {
  plain<<<1, 32>>>(values);  // <- launches
}
