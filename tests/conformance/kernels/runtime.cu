// Kernels for the tests of the runtime itself: arguments, queues, variables and limits.
//
// Instance: shapes::constant<short, 7>

__global__ void saxpy(int n, float a, const float* x, float* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] += a * x[i];
}

/// Takes a while, and leaves values[i] one larger.
__global__ void slow_increment(int* values, int rounds) {
  volatile int* value = values + blockIdx.x * blockDim.x + threadIdx.x;
  for (int round = 0; round < rounds; ++round) *value = *value + 1;
  *value = *value - rounds + 1;
}

struct Pair {
  short first;
  int second;
};

__global__ void echo(long long* out, unsigned char narrow, bool flag, float real, size_t wide,
                     Pair pair, const float4* vectors, const void* anything) {
  out[0] = narrow;
  out[1] = flag;
  out[2] = __float_as_int(real);
  out[3] = wide;
  out[4] = pair.first * 1000 + pair.second;
  out[5] = vectors == nullptr ? -1 : static_cast<long long>(vectors[0].w);
  out[6] = anything != nullptr;
}

/// Each thread reads the last word of dynamic shared memory, which the first wrote.
__global__ void __launch_bounds__(128) last_shared_word(int* out, int words) {
  extern __shared__ int dynamic[];
  __shared__ int fixed[64];
  if (threadIdx.x == 0) dynamic[words - 1] = words;
  if (threadIdx.x < 64) fixed[threadIdx.x] = 1;
  __syncthreads();
  out[threadIdx.x] = dynamic[words - 1] + fixed[(threadIdx.x + 1) % 64];
}

__global__ void number_threads(int* out) {
  const int i = threadIdx.y * blockDim.x + threadIdx.x;
  out[i] = 100 * threadIdx.y + threadIdx.x;
}

__constant__ int weights[4] = {1, 2, 3};
__device__ unsigned launches;

namespace shapes {

template <typename T, int Value>
__global__ void constant(T* out) {
  out[threadIdx.x] = Value * weights[threadIdx.x];
  if (threadIdx.x == 0) ++launches;
}

__global__ void weigh(short* out) {
  if (threadIdx.x < 4) out[threadIdx.x] = weights[threadIdx.x];
  if (threadIdx.x == 0) ++launches;
}

}  // namespace shapes

__global__ void require_positive(int value) { assert(value > 0); }

__global__ void fetch(cudaTextureObject_t texture, int* out) {
  out[threadIdx.x] = tex1Dfetch<int>(texture, threadIdx.x);
}

__constant__ int line[8];

__global__ void follow_line(int* out) { out[threadIdx.x] = line[4] * threadIdx.x + line[7]; }

__global__ void set_first(int* values, int value) { values[0] = value; }
