// Lanes that are neither neighbours in memory nor wholly scattered.

#include "far_lanes.cuh"

// Block: resample 64
__global__ void resample(const signed char* bytes, const short* shorts, const int* ints,
                         const long long* longs, int origin, int step, int jitter, int n,
                         long long* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const int at = resampled_index(i, origin, step, jitter);
  const unsigned other = resampled_index(i, origin + 1, step, 0);
  out[i] = bytes[at] + 3 * shorts[at] + 5 * ints[at] + 7 * longs[at] + 11 * bytes[other] +
           13 * ints[other];
}

// Block: scatter_some 64
__global__ void scatter_some(int step, int* ints, long long* longs) {
  const unsigned i = threadIdx.x;
  if (i % 3 == 0) return;
  ints[i * step] = i;
  longs[int(i) * -step + 63 * step] = i;
}

// Block: update_records 64
__global__ void update_records(const int* from, int* to) {
  const int first = (blockIdx.x * blockDim.x + threadIdx.x) * (record_fields + 1);
  update_record(from + first, to + first);
}

// Block: walk_long_rows 64
__global__ void walk_long_rows(const int* rows, int* copies, int threads, int width, int* results) {
  const int thread = blockIdx.x * blockDim.x + threadIdx.x;
  if (thread < threads) walk_long_row(rows, copies, thread, width, results);
}

// Block: count_cells 10,3,2
__global__ void count_cells(int width, int height, int* cells) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  const int z = blockIdx.z * blockDim.z + threadIdx.z;
  cells[(z * height + y) * width + x] += threadIdx.x + 100 * blockDim.x;
}

// Block: mirror_tiles 10,10
__global__ void mirror_tiles(int width, const int* in, int* out) {
  __shared__ int tile[10][10];
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  tile[threadIdx.y][threadIdx.x] = in[y * width + x];
  const int threads = __syncthreads_count(1);
  out[y * width + x] = tile[9 - threadIdx.y][threadIdx.x] + threads;
}

// Block: divide_longs 32
__global__ void divide_longs(const long long* a, const long long* b, long long* out) {
  using Word = unsigned long long;
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[4 * i] = a[i] / b[i];
  out[4 * i + 1] = a[i] % b[i];
  out[4 * i + 2] = Word(a[i]) / 1000003;
  out[4 * i + 3] = Word(a[i]) % Word(b[i]);
}

// `wrapped` passes 2^32 in the middle of one thread's row.
// Block: digest_wrapping 64
__global__ void digest_wrapping(const int* rows, unsigned width, unsigned shift,
                                long long* digests) {
  const unsigned first = threadIdx.x * width;
  long long digest = 0;
  for (unsigned i = 0; i < width; ++i) {
    const unsigned wrapped = first + shift + i;
    digest = (digest * 3 + rows[first + i] + static_cast<long long>(wrapped)) & 0xffffffffff;
  }
  digests[threadIdx.x] = digest;
}

// Block: look_up_bytes 64
__global__ void look_up_bytes(const unsigned char* table, const unsigned char* keys, int n,
                              int* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const unsigned char* middle = table + 128;
  out[i] = table[keys[i]] | middle[static_cast<signed char>(keys[i])] << 8 |
           table[(keys[i] * 7 + i) & 63] << 16;
}

// Block: search_rows 64
__global__ void search_rows(int* rows, int threads, int width, int* results, int* digests) {
  const int thread = blockIdx.x * blockDim.x + threadIdx.x;
  if (thread >= threads) return;
  search_row(rows + thread * width, width, results + thread * row_searches);
  digests[thread] = visit_tree(rows + threads * width, thread);
}

// Block: mirror_pixels 16,4
__global__ void mirror_pixels(int width, int channels, const unsigned char* in, unsigned char* out,
                              short* sums) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width) return;
  const int here = (y * width + x) * channels, there = (y * width + width - 1 - x) * channels;
  for (int c = 0; c < channels; ++c) out[here + c] = in[there + c];
  for (int c = 1; c < channels; ++c) sums[there + c] = in[there + c] + channels;
}
