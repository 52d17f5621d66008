// c = a * b for n x n matrices. A block computes a TILE x TILE piece of c, and stages the pieces of
// a and b that it needs in shared memory, so that it reads each of their elements once.

#ifndef TILE
#define TILE 16
#endif

__global__ void tiled_product(const float* a, const float* b, float* c, int n) {
  __shared__ float a_tile[TILE][TILE];
  __shared__ float b_tile[TILE][TILE];
  const int x = threadIdx.x, y = threadIdx.y;
  const int column = blockIdx.x * TILE + x, row = blockIdx.y * TILE + y;

  float sum = 0;
  for (int start = 0; start < n; start += TILE) {
    a_tile[y][x] = row < n && start + x < n ? a[row * n + start + x] : 0;
    b_tile[y][x] = column < n && start + y < n ? b[(start + y) * n + column] : 0;
    __syncthreads();
    for (int k = 0; k < TILE; ++k) sum += a_tile[y][k] * b_tile[k][x];
    __syncthreads();
  }
  if (row < n && column < n) c[row * n + column] = sum;
}
