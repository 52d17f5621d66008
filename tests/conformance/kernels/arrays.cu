// Kernels that take arrays: one parameter is read, and the other written.

__global__ void add_into(const int* from, int* to, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) to[i] += from[i] + 1;
}

// Slow enough that an access which does not wait for it sees the old elements.
__global__ void churn(unsigned* values, int rounds) {
  unsigned value = values[threadIdx.x];
  for (int round = 0; round < rounds; ++round)
    value = (value ^ value >> 7) * 1664525u + 1013904223u;
  values[threadIdx.x] = value;
}
