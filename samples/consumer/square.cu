// The kernel that crosswarp_embed compiles into embedded.cpp's program.

template <typename T>
__global__ void square(T* values, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) values[i] *= values[i];
}
