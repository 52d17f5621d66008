// Warp matrix products of every type, shape and layout.
//
// Instance: product<half, float, 16, 16, 16, wmma::row_major, wmma::col_major>
// Instance: product<half, half, 32, 8, 16, wmma::col_major, wmma::row_major>
// Instance: product<nv_bfloat16, float, 8, 32, 16, wmma::row_major, wmma::row_major>
// Instance: product<int8_t, int, 16, 16, 16, wmma::row_major, wmma::col_major>
// Instance: product<uint8_t, int, 8, 32, 16, wmma::col_major, wmma::col_major>
// Instance: product<wmma::precision::tf32, float, 16, 16, 8, wmma::row_major, wmma::row_major>
// Instance: product<double, double, 8, 8, 4, wmma::row_major, wmma::col_major>
#include <cuda_bf16.h>
#include <mma.h>

#include <type_traits>

using namespace nvcuda;

// Each of two warps computes c = 2 * (a * b + c) for its own row-major matrices, in two steps of K.
// Operands pass through shared memory in the layout under test, and c leaves it column-major.
template <typename Element, typename Sum, int M, int N, int K, typename LayoutA, typename LayoutB>
__global__ void product(const int* a, const int* b, int* c) {
  wmma::fragment<wmma::matrix_a, M, N, K, Element, LayoutA> a_part;
  wmma::fragment<wmma::matrix_b, M, N, K, Element, LayoutB> b_part;
  wmma::fragment<wmma::accumulator, M, N, K, Sum> sums;
  using Stored = typename decltype(a_part)::storage_element_type;
  constexpr int stride = 32;
  constexpr bool a_by_rows = std::is_same_v<LayoutA, wmma::row_major>;
  constexpr bool b_by_rows = std::is_same_v<LayoutB, wmma::row_major>;
  constexpr int lines = M > N ? M : N;
  __shared__ __align__(32) Stored a_tiles[2][lines * stride], b_tiles[2][lines * stride];
  __shared__ __align__(32) Sum c_tiles[2][lines * stride];

  const int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
  a += warp * M * 2 * K, b += warp * 2 * K * N, c += warp * M * N;
  for (int i = lane; i < M * N; i += 32) c_tiles[warp][i / N * stride + i % N] = c[i];
  __syncwarp();
  wmma::load_matrix_sync(sums, c_tiles[warp], stride, wmma::mem_row_major);
  for (int step = 0; step < 2 * K; step += K) {
    for (int i = lane; i < M * K; i += 32) {
      const int row = i / K, k = i % K;
      a_tiles[warp][a_by_rows ? row * stride + k : k * stride + row] = a[row * 2 * K + step + k];
    }
    for (int i = lane; i < K * N; i += 32) {
      const int k = i / N, column = i % N;
      b_tiles[warp][b_by_rows ? k * stride + column : column * stride + k] = b[step * N + i];
    }
    __syncwarp();
    wmma::load_matrix_sync(a_part, a_tiles[warp], stride);
    wmma::load_matrix_sync(b_part, b_tiles[warp], stride);
    wmma::mma_sync(sums, a_part, b_part, sums);
  }
  for (int e = 0; e < sums.num_elements; ++e) sums.x[e] += sums.x[e];
  wmma::store_matrix_sync(c_tiles[warp], sums, stride, wmma::mem_col_major);
  for (int i = lane; i < M * N; i += 32) c[i] = c_tiles[warp][i % N * stride + i / N];
}
