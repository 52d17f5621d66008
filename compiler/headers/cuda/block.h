// A thread's place in its block and grid, barriers, fences, and ways to stop or wait.
#pragma once

#include <crosswarp/cuda/vector_types.h>

// The members are properties, so that reading one is a call of a primitive and not a load.
#define __CW_COORDINATES(variable, primitive)                            \
  struct __cw_##variable {                                               \
    __declspec(property(get = __x)) unsigned x;                          \
    __declspec(property(get = __y)) unsigned y;                          \
    __declspec(property(get = __z)) unsigned z;                          \
    __CW_COMMON unsigned __x() { return primitive(0); }                  \
    __CW_COMMON unsigned __y() { return primitive(1); }                  \
    __CW_COMMON unsigned __z() { return primitive(2); }                  \
    __CW_MEMBER operator uint3() const { return {__x(), __y(), __z()}; } \
    __CW_MEMBER operator dim3() const { return {__x(), __y(), __z()}; }  \
  };                                                                     \
  extern const __device__ __cw_##variable variable;

__CW_COORDINATES(threadIdx, __cw_thread_index)
__CW_COORDINATES(blockIdx, __cw_block_index)
__CW_COORDINATES(blockDim, __cw_block_size)
__CW_COORDINATES(gridDim, __cw_grid_size)
#undef __CW_COORDINATES

constexpr int warpSize = 32;

namespace __cw {

/// Holds a __shared__ variable whose constructor is not run. The front end declares these.
template <class _Tp>
union Unconstructed {
  _Tp __value;
  __device__ Unconstructed() {}
  __device__ ~Unconstructed() {}
};
template <class _Tp>
__device__ Unconstructed<_Tp> storage_for(_Tp*);

__CW_DEVICE unsigned threads_in_block() { return blockDim.x * blockDim.y * blockDim.z; }
__CW_DEVICE unsigned rank_in_block() {
  return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

}  // namespace __cw

// Clang has a builtin of this name, which would become an NVVM intrinsic.
#define __syncthreads __cw_barrier

__CW_DEVICE int __syncthreads_count(int __predicate) {
  return __cw_barrier_count(__predicate != 0);
}
__CW_DEVICE int __syncthreads_or(int __predicate) { return __syncthreads_count(__predicate) != 0; }
__CW_DEVICE int __syncthreads_and(int __predicate) { return !__syncthreads_count(!__predicate); }

__CW_DEVICE void __threadfence_block() { __cw_fence(__cw_block_scope); }
__CW_DEVICE void __threadfence() { __cw_fence(__cw_device_scope); }
__CW_DEVICE void __threadfence_system() { __cw_fence(__cw_system_scope); }

__CW_DEVICE void __trap() { __builtin_trap(); }
__CW_DEVICE void __brkpt() { __builtin_trap(); }

/// CUDA promises only a sleep of zero to twice the time asked for.
__CW_DEVICE void __nanosleep(unsigned __nanoseconds) {
#if __CW_SM >= 70
  asm volatile("nanosleep.u32 %0;" ::"r"(__nanoseconds));
#endif
}
