// The source of stored_v1.cwb, which uses each part of the way in which kernels are called. That
// file stands for the bundles that users have kept, so it is never made again. Its command was:
//
//   crosswarp bundle stored.cu -o stored_v1.cwb --library none --no-source --block 64
//     --instance 'mix<int>' --target x86-64 --target sm_50 --target opencl-local-memory
//     --target opencl-sub-groups

struct Step {
  char sign;
  long long size;
};

__device__ int bias[2] = {1000, 2000};

template <typename T>
__global__ void mix(const T* in, T* out, short factor, Step step) {
  extern __shared__ int staged[];
  __shared__ int last;
  const int own = threadIdx.y * blockDim.x + threadIdx.x;
  const int count = blockDim.x * blockDim.y;
  const int start = (blockIdx.y * gridDim.x + blockIdx.x) * count;
  assert(factor != 0);
  staged[own] = in[start + own];
  if (own == count - 1) last = in[start + own];
  __syncthreads();
  out[start + own] = factor * staged[count - 1 - own] + __shfl_xor_sync(~0u, own, 1) + last +
                     bias[own % 2] + step.sign * step.size;
}
