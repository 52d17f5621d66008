// Thread and block indices, and the addresses that are made of them.

// Block: record_indices 1
// Block: record_indices 33
// Block: record_indices 7,3,5
// Block: record_indices 16,16
// Block: record_indices 1,2,37
__global__ void record_indices(uint3* records) {
  const unsigned block = blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z);
  const unsigned thread = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
  uint3* const record = records + 4 * (block * blockDim.x * blockDim.y * blockDim.z + thread);
  record[0] = threadIdx;
  record[1] = blockIdx;
  record[2] = make_uint3(blockDim.x, blockDim.y, blockDim.z);
  record[3] = make_uint3(gridDim.x, gridDim.y, gridDim.z);
}

// Block: add_transposed 10,10
// Block: add_transposed 32,4
// Block: add_transposed 8,8
// Block: add_transposed 3,23
__global__ void add_transposed(const int* a, const int* b, int* sum, int rows, int columns,
                               int pitch) {
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row >= rows || column >= columns) return;
  sum[row * pitch + column] = a[row * columns + column] + b[column * rows + row];
}

// Block: differences_3d 4,4,4
// Block: differences_3d 5,3,2
__global__ void differences_3d(const int* field, int* result, int width, int height, int depth) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  const int z = blockIdx.z * blockDim.z + threadIdx.z;
  if (x < width && y < height && z < depth) {
    const int at = (z * height + y) * width + x;
    int value = field[at];
    if (x > 0) value -= field[at - 1];
    if (y + 1 < height) value += 2 * field[at + width];
    if (z > 0) value -= 3 * field[at - width * height];
    result[at] = value;
  }
}

// Block: reverse_strided 96
__global__ void reverse_strided(const short* values, short* reversed, size_t count) {
  const size_t stride = size_t(gridDim.x) * blockDim.x;
  for (size_t i = size_t(blockIdx.x) * blockDim.x + threadIdx.x; i < count; i += stride) {
    reversed[count - 1 - i] = values[i];
  }
}

// Each index is consecutive across most of a warp, and wraps around somewhere inside one.
// `table` has 256 elements, and `rows` has six for each thread.
__global__ void wrapping_indices(const int* table, int* rows, unsigned near_the_top,
                                 int below_zero) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned count = gridDim.x * blockDim.x;
  rows[i] = table[static_cast<unsigned char>(i + 211)];
  rows[count + i] = (table + 128)[static_cast<signed char>(i + 101)];
  const unsigned past = near_the_top + i;
  rows[2 * count + i] = past < 256 ? table[past] : -1;
  const int before = below_zero + static_cast<int>(i);
  rows[3 * count + i] = (table + 100)[before];
  rows[4 * count + i] = table[(near_the_top + i) % 200];
  rows[5 * count + ((i + 13) & (count - 1))] = i;
}

// The optimiser counts `next + 16`, and takes `next` from the round before.
__global__ void sum_whole_runs(const int* values, long long count, int* total) {
  int sum = 0;
  long long next = 0;
#pragma unroll 1
  for (; next + 16 <= count; next += 16) {
#pragma unroll
    for (int i = 0; i < 16; ++i) sum += abs(values[next + i]);
  }
  total[0] = sum;
  total[1] = next;
}
