// Threads whose addresses lie far apart.

#include "row_walks.cuh"

// Block: walk 96
__global__ void walk(const int* table, int threads, int width, int* results, int* prefixes,
                     Quad* quads) {
  const int thread = blockIdx.x * blockDim.x + threadIdx.x;
  if (thread < threads) walk_rows(table, thread, threads, width, results, prefixes, quads);
}

// Block: rows_along_x 4,16,2
__global__ void rows_along_x(const int* table, int width, int* sums) {
  const int row = (blockIdx.x * blockDim.z + threadIdx.z) * blockDim.x + threadIdx.x;
  const int column = blockIdx.y * blockDim.y + threadIdx.y;
  if (column < width) sums[row * width + column] = table[row * width + column] + 1000 * row;
}

// Each thread's sum may be one of the elements that it adds up.
// Block: sum_in_place 64
__global__ void sum_in_place(const int* rows, int width, int* sums, int spacing) {
  const int row = threadIdx.x;
  for (int i = 0; i < width; ++i) sums[row * spacing] += rows[row * width + i];
}
