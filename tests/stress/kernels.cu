// An odd factor makes the step reversible, so no later step can hide a wrong value.
__global__ void advance(unsigned* values, unsigned count, unsigned factor, const unsigned* table,
                        unsigned table_size) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) values[i] = values[i] * factor + table[i % table_size];
}

__global__ void count_run(unsigned* runs) { atomicAdd(runs, 1U); }
