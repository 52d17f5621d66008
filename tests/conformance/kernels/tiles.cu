// A user's own product over crosswarp/tiles.h, as docs/kernels.md has it.
//
// Instance: clipped_product<half>
// Instance: clipped_product<double>
// Block: clipped_product<half> 128
// Block: clipped_product<double> 128
#include <crosswarp/tiles.h>

// c = max(a * b, 0) for row-major matrices of any size.
template <typename T>
__global__ void clipped_product(const T* a, const T* b, float* c, int m, int n, int k) {
  constexpr int depth = 32 / sizeof(T);
  using Product = crosswarp::TileProduct<T, 64, 64, depth, 128>;
  __shared__ typename Product::TileA a_tile;
  __shared__ typename Product::TileB b_tile;
  const int top = blockIdx.y * 64, left = blockIdx.x * 64;

  Product product;
  for (int done = 0; done < k; done += depth) {
    a_tile.copy_async(a + top * k + done, k, m - top, k - done);
    b_tile.copy_async(b + done * n + left, n, k - done, n - left);
    crosswarp::commit_copies();
    crosswarp::wait_for_copies();
    product.add(a_tile, b_tile);
    product.finish();
    __syncthreads();
  }
  product.for_each([&](int row, int column, const auto* sums) {
    for (int i = 0; i < Product::run; ++i) {
      if (top + row < m && left + column + i < n)
        c[(top + row) * n + left + column + i] = fmaxf(sums[i], 0);
    }
  });
}
