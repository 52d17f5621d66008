// 32-bit atomics on global and shared memory.

__device__ void update_all(int* cells, int value) {
  atomicAdd(&cells[0], value);
  atomicSub(&cells[1], value);
  atomicMin(&cells[2], value);
  atomicMax(&cells[3], value);
  atomicAnd(&cells[4], value | 0x7F0F0F0F);
  atomicOr(&cells[5], value & 0x00F0F0F0);
  atomicXor(&cells[6], value);
  unsigned* const unsigned_cells = reinterpret_cast<unsigned*>(cells);
  atomicMax(&unsigned_cells[7], static_cast<unsigned>(value));
  atomicInc(&unsigned_cells[8], 12);
  atomicDec(&unsigned_cells[9], 12);
  atomicAdd(reinterpret_cast<float*>(&cells[10]), static_cast<float>(value % 100));
  for (unsigned seen = 0;;) {
    const unsigned found = atomicCAS(&unsigned_cells[11], seen, seen * (value | 1));
    if (found == seen) break;
    seen = found;
  }
}

// Updates `totals` from all blocks, and a copy of `start` in each block's shared memory.
// Block: combine 70
__global__ void combine(const int* values, const int* start, int* totals, int* block_totals) {
  __shared__ int cells[12];
  const int t = threadIdx.x;
  if (t < 12) cells[t] = start[t];
  __syncthreads();
  update_all(cells, values[blockIdx.x * blockDim.x + t]);
  update_all(totals, values[blockIdx.x * blockDim.x + t]);
  __syncthreads();
  if (t < 12) block_totals[12 * blockIdx.x + t] = cells[t];
}

// `state` is a count of the kept values, and then the value last swapped in.
__global__ void keep_odd(const int* values, int* state, int* kept, int* displaced, int* bins) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (values[i] % 2) kept[atomicAdd(&state[0], 1)] = values[i];
  displaced[i] = atomicExch(&state[1], i);
  atomicAdd(&bins[values[i] % 5], 1);
}
