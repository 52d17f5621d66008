// Kernels whose results depend on how warps lie in AMD's waves.
#include <crosswarp/tiles.h>
#include <cuda_bf16.h>
#include <mma.h>

// Threads from `live` on return at once. The others write four words each.
__global__ void exchange(const unsigned* values, unsigned* out, unsigned live) {
  const unsigned thread = threadIdx.y * blockDim.x + threadIdx.x;
  if (thread >= live) return;
  const unsigned value = values[thread], active = __activemask();
  out[4 * thread] = active;
  out[4 * thread + 1] = __shfl_sync(active, value, value % __popc(active));
  out[4 * thread + 2] = __shfl_xor_sync(active, value, 5, 8);
  out[4 * thread + 3] = __ballot_sync(active, value & 64);
}

// Each warp adds the product of its own 16 x 16 tiles to its tile of `c`.
template <typename Element, typename Sum>
__global__ void multiply(const float* a, const float* b, float* c) {
  using namespace nvcuda::wmma;
  __shared__ __align__(32) Element left[3 * 256], right[3 * 256];
  __shared__ __align__(32) Sum sums[3 * 256];
  const unsigned tile = threadIdx.x / 32 * 256;
  for (unsigned i = tile + threadIdx.x % 32; i < tile + 256; i += 32) {
    left[i] = Element(a[i]), right[i] = Element(b[i]), sums[i] = Sum(c[i]);
  }
  fragment<matrix_a, 16, 16, 16, Element, row_major> rows;
  fragment<matrix_b, 16, 16, 16, Element, row_major> columns;
  fragment<accumulator, 16, 16, 16, Sum> sum;
  __syncwarp();
  load_matrix_sync(rows, left + tile, 16);
  load_matrix_sync(columns, right + tile, 16);
  load_matrix_sync(sum, sums + tile, 16, mem_row_major);
  mma_sync(sum, rows, columns, sum);
  store_matrix_sync(sums + tile, sum, 16, mem_row_major);
  __syncwarp();
  for (unsigned i = tile + threadIdx.x % 32; i < tile + 256; i += 32) c[i] = sums[i];
}

// c = a * b for 64 x 32 and 32 x 64, by a block of 256 threads.
template <typename Element>
__global__ void multiply_tiles(const Element* a, const Element* b, float* c) {
  using Product = crosswarp::TileProduct<Element, 64, 64, 32, 256>;
  __shared__ typename Product::TileA left;
  __shared__ typename Product::TileB right;
  left.template copy_async<true>(a, 32, 64, 32);
  right.template copy_async<true>(b, 64, 32, 64);
  crosswarp::commit_copies();
  crosswarp::wait_for_copies();
  Product product;
  product.add(left, right);
  product.for_each([&](int row, int column, const auto* sums) { c[row * 64 + column] = *sums; });
}
