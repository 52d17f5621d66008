// CUDA's qualifiers and version macros, and the qualifiers of our own functions.
#pragma once

#ifndef __CUDACC__
#define __CUDACC__ 1
#endif
#ifndef __NVCC__
#define __NVCC__ 1
#endif
#define __CUDACC_VER_MAJOR__ 12
#define __CUDACC_VER_MINOR__ 0
#define __CUDACC_VER_BUILD__ 0
#define CUDART_VERSION 12000
#define CUDA_VERSION 12000

#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __managed__ __attribute__((device))
#define __forceinline__ __inline__ __attribute__((always_inline))
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_align__(bytes) __align__(bytes)
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
#define __grid_constant__
#define __inline_hint__
#define __maxnreg__(count)
#define __cluster_dims__(...)

#define __CW_MEMBER __host__ __device__ __CW_INLINE
/// For what host code may name too, in the initialiser of a global for example.
#define __CW_COMMON static __CW_MEMBER
#define __CW_DEVICE_MEMBER __device__ __CW_INLINE
/// A host function of the same signature does not collide with one of these.
#define __CW_DEVICE static __CW_DEVICE_MEMBER

/// The sm number wherever inline PTX is understood, and else zero.
#ifdef __CROSSWARP_PTX__
#define __CW_SM __CROSSWARP_PTX__
#else
#define __CW_SM 0
#endif

/// The same on the CUDA backend alone, which has generic pointers and NVVM's builtins.
#ifdef __CROSSWARP_NVVM__
#define __CW_NVVM __CW_SM
#else
#define __CW_NVVM 0
#endif
