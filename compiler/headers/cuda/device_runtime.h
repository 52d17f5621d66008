// The runtime API that CUDA lets kernels call, so that such a kernel is refused and its file is
// not.
#pragma once

#include <crosswarp/cuda/runtime_types.h>

enum cudaMemcpyKind {
  cudaMemcpyHostToHost,
  cudaMemcpyHostToDevice,
  cudaMemcpyDeviceToHost,
  cudaMemcpyDeviceToDevice,
  cudaMemcpyDefault
};
enum { cudaStreamDefault, cudaStreamNonBlocking, cudaEventDisableTiming };
#define cudaStreamTailLaunch ((cudaStream_t)3)
#define cudaStreamFireAndForget ((cudaStream_t)4)

/// Defines a function that takes any arguments and refuses the kernel that calls it.
#define __CW_REFUSED(Result, name, feature) \
  template <class... _Ts>                   \
  __CW_COMMON Result name(_Ts...) {         \
    __cw_unsupported(feature);              \
    return {};                              \
  }

__CW_REFUSED(cudaError_t, cudaMalloc, "device malloc")
__CW_REFUSED(cudaError_t, cudaFree, "device malloc")
__CW_REFUSED(const char*, cudaGetErrorName, "dynamic parallelism")
__CW_REFUSED(const char*, cudaGetErrorString, "dynamic parallelism")

#define __CW_RUNTIME_CALL(name) __CW_REFUSED(cudaError_t, name, "dynamic parallelism")
__CW_RUNTIME_CALL(cudaDeviceSynchronize)
__CW_RUNTIME_CALL(cudaEventCreateWithFlags)
__CW_RUNTIME_CALL(cudaEventDestroy)
__CW_RUNTIME_CALL(cudaEventRecord)
__CW_RUNTIME_CALL(cudaGetDevice)
__CW_RUNTIME_CALL(cudaGetLastError)
__CW_RUNTIME_CALL(cudaMemcpyAsync)
__CW_RUNTIME_CALL(cudaMemsetAsync)
__CW_RUNTIME_CALL(cudaPeekAtLastError)
__CW_RUNTIME_CALL(cudaStreamCreateWithFlags)
__CW_RUNTIME_CALL(cudaStreamDestroy)
__CW_RUNTIME_CALL(cudaStreamWaitEvent)
#undef __CW_RUNTIME_CALL

// No launch overlaps the one before it, so there is nothing to wait for or to allow.
__CW_DEVICE void cudaGridDependencySynchronize() {}
__CW_DEVICE void cudaTriggerProgrammaticLaunchCompletion() {}

// Inline PTX takes a shared address as an integer.
__CW_DEVICE size_t __cvta_generic_to_shared(const void* __pointer) {
  return (size_t)(const __attribute__((address_space(3))) void*)__pointer;
}
__CW_DEVICE size_t __cvta_generic_to_global(const void* __pointer) {
  return (size_t)(const __attribute__((address_space(1))) void*)__pointer;
}
__CW_DEVICE void* __cvta_shared_to_generic(size_t __address) {
  return (void*)(__attribute__((address_space(3))) void*)__address;
}
__CW_DEVICE void* __cvta_global_to_generic(size_t __address) {
  return (void*)(__attribute__((address_space(1))) void*)__address;
}
__CW_REFUSED(unsigned, __isGlobal, "asking for a pointer's address space")
__CW_REFUSED(unsigned, __isShared, "asking for a pointer's address space")
__CW_REFUSED(unsigned, __isConstant, "asking for a pointer's address space")
__CW_REFUSED(unsigned, __isLocal, "asking for a pointer's address space")
__CW_REFUSED(unsigned, __isGridConstant, "asking for a pointer's address space")

__CW_REFUSED(int, __barrier_sync, "a numbered barrier")
__CW_REFUSED(int, __barrier_sync_count, "a numbered barrier")
