// The step that turns a convolution into a matrix product.
#include <cuda_fp16.h>

// Gives each pixel a row with its 3 x 3 neighbourhood, in which zeros lie past the image's edge.
// A block has one pixel. Images are stored as [image][y][x][channel].
template <typename T>
__global__ void gather_patches(const T* images, T* patches, int side, int channels) {
  const int pixel = blockIdx.x;
  const int x = pixel % side;
  const int y = pixel / side % side;
  for (int tap = 0; tap < 9; ++tap) {
    const int dx = tap % 3 - 1;
    const int dy = tap / 3 - 1;
    const bool is_inside = x + dx >= 0 && x + dx < side && y + dy >= 0 && y + dy < side;
    for (int channel = threadIdx.x; channel < channels; channel += blockDim.x) {
      patches[(pixel * 9 + tap) * channels + channel] =
          is_inside ? images[(pixel + dy * side + dx) * channels + channel] : T(0);
    }
  }
}

template <typename T>
__global__ void bias_and_relu(T* features, const T* bias, int filters) {
  T* const row = features + blockIdx.x * filters;
  for (int filter = threadIdx.x; filter < filters; filter += blockDim.x) {
    row[filter] = fmaxf(float(row[filter]) + float(bias[filter]), 0);
  }
}
