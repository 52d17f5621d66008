// Each math function over its own row of operands.
//
// Instance: common_math<float>
// Instance: common_math<double>
// Instance: cuda_math<float>
// Instance: cuda_math<double>
// Instance: bessel<double>
#include "math_rows.cuh"

#define ROW(value, ...)                   \
  {                                       \
    const T x = xs[place], y = ys[place]; \
    rows[place] = value;                  \
    place += gridDim.x * blockDim.x;      \
  }

template <typename T>
__global__ void common_math(const T* xs, const T* ys, T* rows) {
  int place = blockIdx.x * blockDim.x + threadIdx.x, whole;
  T part;
  COMMON_MATH(ROW)
}

__device__ float length_of(float x, float y, float z) { return norm3df(x, y, z); }
__device__ double length_of(double x, double y, double z) { return norm3d(x, y, z); }

template <typename T>
__global__ void cuda_math(const T* xs, const T* ys, T* rows) {
  int place = blockIdx.x * blockDim.x + threadIdx.x, whole;
  CUDA_MATH(ROW)
}

__global__ void fast_math(const float* xs, const float* ys, float* rows) {
  using T = float;
  int place = blockIdx.x * blockDim.x + threadIdx.x;
  FAST_MATH(ROW)
}

template <typename T>
__global__ void bessel(const T* xs, const T* ys, T* rows) {
  int place = blockIdx.x * blockDim.x + threadIdx.x;
  BESSEL_MATH(ROW)
}
