// The host types that most .cu files name outside function bodies. The front end drops a host
// declaration that does not compile, so these only spare it a second parse.
#pragma once

#define CUDART_CB
#define CUDARTAPI

typedef enum cudaError {
  cudaSuccess = 0,
  cudaErrorInvalidValue = 1,
  cudaErrorMemoryAllocation = 2,
  cudaErrorUnknown = 999
} cudaError_t;
typedef struct CUstream_st* cudaStream_t;
typedef struct CUevent_st* cudaEvent_t;
typedef struct _IO_FILE FILE;
struct cudaDeviceProp;
struct cudaArray;
typedef cudaArray* cudaArray_t;

// Kernels take these as parameters.
struct cudaExtent {
  size_t width, height, depth;
};
struct cudaPos {
  size_t x, y, z;
};
struct cudaPitchedPtr {
  void* ptr;
  size_t pitch, xsize, ysize;
};
