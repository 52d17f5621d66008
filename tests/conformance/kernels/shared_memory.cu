// Static and dynamic shared memory, and pointers that may be shared or global.

// Block: transpose_tiles 16,8
__global__ void transpose_tiles(const float* matrix, float* transposed, int rows, int columns) {
  __shared__ float tile[16][17];
  for (int y = threadIdx.y; y < 16; y += blockDim.y) {
    const int row = 16 * blockIdx.y + y, column = 16 * blockIdx.x + threadIdx.x;
    if (row < rows && column < columns) tile[y][threadIdx.x] = matrix[row * columns + column];
  }
  __syncthreads();
  for (int y = threadIdx.y; y < 16; y += blockDim.y) {
    const int row = 16 * blockIdx.y + threadIdx.x, column = 16 * blockIdx.x + y;
    if (row < rows && column < columns) transposed[column * rows + row] = tile[threadIdx.x][y];
  }
}

__device__ unsigned char* dynamic_bytes() {
  extern __shared__ unsigned char bytes[];
  return bytes;
}

// The dynamic memory holds a long long and then a byte for each thread, and every declaration of it
// starts at the same address. The static arrays lie elsewhere.
// Block: mirror_through_both 50
__global__ void mirror_through_both(const int* values, long long* mirrored) {
  extern __shared__ long long wide[];
  __shared__ char odd_size[3];
  __shared__ int4 quads[50];
  const int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  wide[t] = values[i] * 0x100000001LL;
  dynamic_bytes()[8 * blockDim.x + t] = t;
  quads[t] = make_int4(t, 2 * t, values[i], 0);
  if (t < 3) odd_size[t] = blockIdx.x + t;
  __syncthreads();
  const int other = reinterpret_cast<unsigned char*>(wide + blockDim.x)[blockDim.x - 1 - t];
  const int4 quad = quads[other];
  mirrored[i] =
      reinterpret_cast<long long*>(dynamic_bytes())[other] + quad.y - quad.z + odd_size[t % 3];
}

// Block: rotate_dynamic 128
__global__ void rotate_dynamic(const int* values, int* rotated, int count) {
  extern __shared__ int staged[];
  for (int i = threadIdx.x; i < count; i += blockDim.x) staged[i] = values[i] + blockIdx.x;
  __syncthreads();
  for (int i = threadIdx.x; i < count; i += blockDim.x) {
    rotated[blockIdx.x * count + i] = staged[(i + count / 2) % count];
  }
}

__device__ __noinline__ int sum_of_three(const int* values) {
  return values[0] + values[1] + values[2];
}

// `values` has 66 elements, `scratch` 64, and `rows` four for each thread.
__global__ void mixed_spaces(const int* values, int* scratch, int* rows, bool use_shared) {
  __shared__ int doubled[66];
  __shared__ int written[64];
  const int t = threadIdx.x;
  for (int i = t; i < 66; i += 64) doubled[i] = 2 * values[i];
  written[t] = -1;
  scratch[t] = -2;
  const int own[3] = {t, t, 1};
  __syncthreads();
  rows[t] = sum_of_three(values + t) + sum_of_three(doubled + t) + sum_of_three(own);
  rows[64 + t] = sum_of_three((use_shared ? doubled : values) + t);
  const int* const sources[3] = {values + t, doubled + t, own};
  rows[128 + t] = sum_of_three(sources[t % 3]);
  int* const destination = t % 5 < 2 ? written : scratch;
  destination[t] = t;
  __syncthreads();
  rows[192 + t] = written[63 - t];
}

struct Bin {
  int count, last;
  float weight;
  unsigned ring;
};

// The first `fitting` bins are kept in shared memory, and the others in global memory.
__global__ void mixed_atomics(const int* values, Bin* bins, int fitting) {
  __shared__ Bin near[8];
  if (threadIdx.x < fitting) near[threadIdx.x] = bins[threadIdx.x];
  __syncthreads();
  const int value = values[threadIdx.x];
  Bin* bin = (value % 8 < fitting ? near : bins) + value % 8;
  atomicAdd(&bin->count, 1);
  atomicMax(&bin->last, value);
  atomicAdd(&bin->weight, 0.5f);
  atomicInc(&bin->ring, 2);
  __syncthreads();
  if (threadIdx.x < fitting) bins[threadIdx.x] = near[threadIdx.x];
}
