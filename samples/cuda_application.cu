// An existing CUDA application hands its own stream and pointers to Crosswarp. Its kernels and
// Crosswarp's then run in the stream's order, on the same memory, with no copy and no wait between.
//
//   nvcc -std=c++20 cuda_application.cu $(pkg-config --cflags --libs crosswarp)

#include <cuda_runtime.h>

#include <crosswarp/crosswarp.hpp>
#include <cstdio>
#include <cstdlib>
#include <string>

namespace cw = crosswarp;

// What the application already had.

void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(status));
  std::exit(1);
}

__global__ void fill_pattern(float* values, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) values[i] = i % 3;
}

__global__ void halve(float* value) { *value /= 2; }

// What is new. This function would run as it is with a queue and buffers of any other device.
void sum_square(const cw::Queue& queue, const cw::Buffer<float>& matrix, std::size_t n,
                const cw::Buffer<float>& total) {
  const cw::Buffer<float> square = queue.scratch<float>(n * n);
  cw::gemm(queue, cw::Matrix(matrix, n, n), cw::Matrix(matrix, n, n), cw::Matrix(square, n, n));
  cw::sum(queue, square, total);
}

int main() try {
  constexpr int n = 128;
  int ordinal = 0;
  cudaStream_t stream = nullptr;
  float* matrix = nullptr;
  float* total = nullptr;
  check(cudaGetDevice(&ordinal));
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  check(cudaMalloc(&matrix, n * n * sizeof(float)));
  check(cudaMalloc(&total, sizeof(float)));

  float result = 0;
  {
    // Both sides use the device's primary context. The queue must go before the stream does.
    const cw::Device device = cw::Device::select("cuda:" + std::to_string(ordinal));
    const cw::Queue queue = cw::Queue::borrow(device, stream);

    fill_pattern<<<n * n / 256, 256, 0, stream>>>(matrix, n * n);
    sum_square(queue, cw::Buffer<float>::borrow(device, matrix, n * n), n,
               cw::Buffer<float>::borrow(device, total, 1));
    halve<<<1, 1, 0, stream>>>(total);
    check(cudaGetLastError());
    check(cudaMemcpyAsync(&result, total, sizeof result, cudaMemcpyDeviceToHost, stream));
    check(cudaStreamSynchronize(stream));
  }
  check(cudaFree(total));
  check(cudaFree(matrix));
  check(cudaStreamDestroy(stream));

  // Every partial sum is a whole number below 2^24, so the float is exact.
  long expected = 0;
  for (int row = 0; row < n; ++row) {
    for (int column = 0; column < n; ++column) {
      for (int i = 0; i < n; ++i) expected += (row * n + i) % 3 * ((i * n + column) % 3);
    }
  }
  std::printf("half the sum of the matrix's square is %.1f, and the host gives %.1f\n", result,
              expected / 2.0);
  return result == expected / 2.0 ? 0 : 1;
} catch (const cw::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
