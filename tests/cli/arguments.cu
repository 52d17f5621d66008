// Kernels for the tests of the command, which between them take every kind of argument.

#ifndef OFFSET
#define OFFSET 0
#endif

struct Pair {
  short low;
  int high;
};

__constant__ int weights[4] = {1, 1, 1, 1};
__device__ int launches;

__global__ void saxpy(int n, float a, const float* x, float* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] += a * x[i] + OFFSET;
}

__global__ void unpack(bool flag, signed char small, unsigned long long wide, int2 both, Pair pair,
                       const Pair* pairs, const int* absent, int, long long* seen) {
  const long long all[] = {flag,
                           small,
                           static_cast<long long>(wide),
                           both.y,
                           pair.low,
                           pair.high,
                           pairs[1].high,
                           absent == nullptr};
  for (const long long value : all) *seen++ = value;
}

__global__ void weigh(int4* quads) {
  extern __shared__ int4 staged[];
  const int4 quad = quads[threadIdx.x];
  staged[threadIdx.x] =
      make_int4(quad.x * weights[0], quad.y * weights[1], quad.z * weights[2], quad.w * weights[3]);
  __syncthreads();
  quads[threadIdx.x] = staged[blockDim.x - 1 - threadIdx.x];
  if (threadIdx.x == 0) ++launches;
}

__global__ void run() { printf("half a line"); }

template <typename T>
__global__ void negate(T* values) {
  values[threadIdx.x] = -values[threadIdx.x];
}
