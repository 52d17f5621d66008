// GEMM on matrix units: a block owns a tile of C, and slabs of A and B pass through a ring of
// stages in shared memory, several copies ahead of the product.
#include <crosswarp/tiles.h>

#include "gemm/scaling.cuh"
#include "pack.cuh"
#include "tile_place.cuh"

/// Sets the `rows` by `columns` of C that a tile covers, which it does not read if beta is zero.
template <int Width, typename Product, typename Out, typename Sum>
__device__ __forceinline__ void update_c(Product& product, Out* c, long long ld, int rows,
                                         int columns, Sum alpha, Sum beta) {
  struct Update {
    Out* place;
    bool is_inside;
    Sum sums[Width];
    Out values[Width];
  };
  const auto for_each_update = [&](auto take) {
    product.for_each([&](int row, int column, const Sum* sums) {
#pragma unroll
      for (int first = 0; first < Product::run; first += Width) {
        Update update{c + row * ld + column + first, (row < rows) & (column + first < columns)};
#pragma unroll
        for (int i = 0; i < Width; ++i) update.sums[i] = sums[first + i];
        take(update);
      }
    });
  };

  if (beta == 0) {
    return for_each_update([&](Update& update) {
#pragma unroll
      for (int i = 0; i < Width; ++i) update.values[i] = scaled(alpha, update.sums[i]);
      if (update.is_inside) store_pack<Width>(update.place, update.values);
    });
  }

  // Eight elements at a time, so that their loads overlap and yet take few registers.
  constexpr int batch = 8 / Width;
  Update pending[batch];
  int count = 0;
  for_each_update([&](Update& next) {
    if (next.is_inside) load_pack<Width>(next.values, next.place);
    pending[count++ % batch] = next;
    if (count % batch != 0) return;
#pragma unroll
    for (Update& update : pending) {
#pragma unroll
      for (int i = 0; i < Width; ++i) {
        update.values[i] = scaled_sum<Sum>(alpha, update.sums[i], beta, update.values[i]);
      }
      if (update.is_inside) store_pack<Width>(update.place, update.values);
    }
  });
}

/// Sets the `rows` by `columns` of C that a tile covers, by way of `staging` in shared memory. A
/// thread's own runs of 16-bit elements are too short to fill the sectors that a warp writes.
template <int Threads, typename Product, typename Out, int TileM, int Pitch, typename Sum>
__device__ __forceinline__ void set_c_in_packs(Product& product, Out (&staging)[TileM][Pitch],
                                               Out* c, long long ld, int rows, int columns,
                                               Sum alpha) {
  product.finish();
  crosswarp::wait_for_copies();
  product.for_each([&](int row, int column, const Sum* sums) {
    Out values[Product::run];
#pragma unroll
    for (int i = 0; i < Product::run; ++i) values[i] = scaled(alpha, sums[i]);
    store_pack<Product::run>(&staging[row][column], values);
  });
  __syncthreads();

  constexpr int across = Pitch / widest_pack<Out> - 1;
  const int column = threadIdx.x % across * widest_pack<Out>;
#pragma unroll
  for (int top = 0; top < TileM; top += Threads / across) {
    const int row = top + threadIdx.x / across;
    if (row >= rows || column >= columns) continue;
    *reinterpret_cast<uint4*>(c + row * ld + column) =
        *reinterpret_cast<const uint4*>(&staging[row][column]);
  }
}

/// `Aligned` is for A and B, and `AlignedC` for C. `Resident` blocks should fit in a
/// multiprocessor's registers. gemm/tuning.hpp describes the other parameters.
template <typename T, typename Out, bool TransposeA, bool TransposeB, bool Aligned, bool AlignedC,
          int TileM, int TileN, int Depth, int Threads, int Stages, int Resident>
__global__ void __launch_bounds__(Threads, Resident)
    gemm_tensor(long long first_tile, long long m, long long n, long long k, long long whole_k,
                SumOf<T> alpha, const T* __restrict__ a, long long a_ld, long long a_stride,
                const T* __restrict__ b, long long b_ld, long long b_stride, SumOf<T> beta,
                Out* __restrict__ c, long long c_ld, long long c_stride) {
  using Product = crosswarp::TileProduct<T, TileM, TileN, Depth, Threads, TransposeA, TransposeB>;
  // Stages that are not being multiplied are being filled.
  constexpr int lag = Stages > 2 ? Product::lag : 0;
  constexpr int ahead = Stages - 1 - lag;
  constexpr bool stages_c = AlignedC && sizeof(Out) == 2;
  __shared__ union {
    struct {
      typename Product::TileA a[Stages];
      typename Product::TileB b[Stages];
    } slabs;
    Out c[stages_c ? TileM : 1][TileN + widest_pack<Out>];
  } shared;

  const TilePlace tile = place_tile<TileM, TileN, 2048 / TileM>(first_tile, m, n);
  if (whole_k != 0) k = lesser(k, whole_k - tile.batch * k);
  const int rows = lesser<long long>(m - tile.row, TileM);
  const int columns = lesser<long long>(n - tile.column, TileN);
  a += tile.batch * a_stride + tile.row * (TransposeA ? 1 : a_ld);
  b += tile.batch * b_stride + tile.column * (TransposeB ? b_ld : 1);
  c += tile.batch * c_stride + tile.row * c_ld + tile.column;

  // Past the end of k this copies zeros, which keeps branches out of the main loop.
  long long left = k;
  const auto copy_next = [&](int stage) {
    const int depth = lesser<long long>(left, Depth);
    shared.slabs.a[stage].template copy_async<Aligned>(a, a_ld, rows, depth);
    shared.slabs.b[stage].template copy_async<Aligned>(b, b_ld, depth, columns);
    crosswarp::commit_copies();
    a += Depth * (TransposeA ? a_ld : 1);
    b += Depth * (TransposeB ? 1 : b_ld);
    left -= Depth;
  };
#pragma unroll 1
  for (int stage = 0; stage < ahead; ++stage) copy_next(stage);

  Product product;
  int ready = 0;
  int vacant = ahead;
#pragma unroll 1
  do {
    crosswarp::wait_for_copies<ahead - 1>();
    copy_next(vacant);
    product.add(shared.slabs.a[ready], shared.slabs.b[ready]);
    if (lag < Product::lag) product.finish();
    ready = ready == Stages - 1 ? 0 : ready + 1;
    vacant = vacant == Stages - 1 ? 0 : vacant + 1;
  } while (left > -ahead * Depth);

  if constexpr (stages_c) {
    if (beta == 0) return set_c_in_packs<Threads>(product, shared.c, c, c_ld, rows, columns, alpha);
  }
  update_c<AlignedC ? Product::run : 1>(product, c, c_ld, rows, columns, alpha, beta);
}
