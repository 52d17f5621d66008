// A libcuda.so.1 that finds no device, as the real one does on a machine without a GPU.
#include <cuda.h>

#include <cstring>

namespace {

CUresult no_device(unsigned) { return CUDA_ERROR_NO_DEVICE; }
CUresult not_initialised(unsigned) { return CUDA_ERROR_NOT_INITIALIZED; }

}  // namespace

extern "C" __attribute__((visibility("default"))) CUresult cuGetProcAddress(
    const char* name, void** function, int, cuuint64_t, CUdriverProcAddressQueryResult*) {
  *function =
      reinterpret_cast<void*>(std::strcmp(name, "cuInit") == 0 ? no_device : not_initialised);
  return CUDA_SUCCESS;
}
