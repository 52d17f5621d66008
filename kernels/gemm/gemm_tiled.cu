// GEMM for GPUs: a block owns a tile of C in registers, and slabs of A and B pass through shared
// memory. The next slab is on its way from global memory, and the next step's operands from shared
// memory, while the present ones are multiplied.
#include "pack.cuh"
#include "tile_place.cuh"

/// Shared memory for `Depth` steps along k, for `Extent` rows of A or columns of B. The padding
/// spreads a transposing store over all banks.
template <typename T, int Extent, int Depth>
struct alignas(16) Slab {
  T at[Depth][Extent + widest_pack<T>];
};

/// One thread's share of moving an operand into slabs. `x` counts rows of A or columns of B, and
/// `AlongK` says whether k or x is contiguous in memory.
///
/// Past the edge in x it reads the last row again: those products are never stored, and the main
/// loop needs no bounds.
template <typename T, int Extent, int Depth, int Threads, bool AlongK, bool Aligned>
class SlabLoader {
 public:
  __device__ SlabLoader(const T* matrix, long long ld, long long first_x, long long x_count)
      : k_stride_(AlongK ? 1 : ld),
        x_((AlongK ? threadIdx.x / k_lanes : threadIdx.x % x_lanes) * x_width),
        k_((AlongK ? threadIdx.x % k_lanes : threadIdx.x / x_lanes) * k_width) {
#pragma unroll
    for (int i = 0; i < x_passes; ++i) {
      const long long x = lesser(first_x + x_ + i * x_step, x_count - x_width);
      next_[i] = matrix + x * (AlongK ? ld : 1) + k_ * k_stride_;
    }
  }

  __device__ void advance() {
#pragma unroll
    for (int i = 0; i < x_passes; ++i) next_[i] += Depth * k_stride_;
  }

  __device__ void fetch() {
    fetch_if([](int) { return true; });
  }

  /// Fetches a slab that ends after `depth` steps, which may be none. Zeros fill the rest.
  __device__ void fetch_partial(int depth) {
    fetch_if([=](int k) { return k < depth; });
  }

  __device__ void store(Slab<T, Extent, Depth>& slab) const {
#pragma unroll
    for (int i = 0; i < x_passes; ++i) {
#pragma unroll
      for (int j = 0; j < k_passes; ++j) {
#pragma unroll
        for (int e = 0; e < k_width; ++e) {
          store_pack<x_width>(&slab.at[k_ + j * k_step + e][x_ + i * x_step], &held_[i][j][e]);
        }
      }
    }
  }

 private:
  template <typename Inside>
  __device__ void fetch_if(Inside inside) {
#pragma unroll
    for (int i = 0; i < x_passes; ++i) {
#pragma unroll
      for (int j = 0; j < k_passes; ++j) {
#pragma unroll
        for (int e = 0; e < width; ++e) held_[i][j][e] = 0;
        if (inside(k_ + j * k_step))
          load_pack<width>(held_[i][j], next_[i] + j * k_step * k_stride_);
      }
    }
  }

  static constexpr int width = Aligned ? lesser(widest_pack<T>, Extent* Depth / Threads) : 1;
  static constexpr int x_width = AlongK ? 1 : width;
  static constexpr int k_width = AlongK ? width : 1;
  // Along k, neighbours cover one 32-byte sector of a row, unless there are too few rows for that.
  static constexpr int sector_lanes = lesser<int>(Threads, 32 / (width * sizeof(T)));
  static constexpr int x_lanes =
      lesser(Extent / x_width, AlongK ? Threads / sector_lanes : Threads);
  static constexpr int k_lanes = Threads / x_lanes;
  static constexpr int x_step = x_lanes * x_width;
  static constexpr int k_step = k_lanes * k_width;
  static constexpr int x_passes = Extent / x_step;
  static constexpr int k_passes = Depth / k_step;
  static_assert(x_passes * k_passes * width * Threads == Extent * Depth,
                "the threads must divide a slab evenly");

  long long k_stride_;
  int x_;
  int k_;
  const T* next_[x_passes];
  T held_[x_passes][k_passes][width];
};

/// The `Count` rows, or columns, of a tile that one thread owns. They come in packs, dealt in turn
/// to the `Lanes` threads of a warp that lie along this axis.
template <typename T, int Count, int Lanes>
struct Share {
  static constexpr int width = lesser(widest_pack<T>, Count);

  __device__ Share(int warp, int lane) : first(warp * Lanes * Count + lane * width) {}
  __device__ int operator[](int i) const { return first + i / width * width * Lanes + i % width; }

  __device__ void load(T (&values)[Count], const T* slab_row) const {
#pragma unroll
    for (int i = 0; i < Count; i += width) load_pack<width>(&values[i], slab_row + (*this)[i]);
  }

  int first;
};

/// Walks the products back and forth, so that each shares an operand with the one before it, which
/// spares a GPU a read of its register file.
template <typename T, int Rows, int Columns>
__device__ __forceinline__ void add_outer_product(T (&sums)[Rows][Columns], const T (&a)[Rows],
                                                  const T (&b)[Columns]) {
#pragma unroll
  for (int i = 0; i < Rows; ++i) {
#pragma unroll
    for (int step = 0; step < Columns; ++step) {
      const int j = i % 2 == 0 ? step : Columns - 1 - step;
      sums[i][j] += a[i] * b[j];
    }
  }
}

/// Sets `Width` elements of C, which it does not read if beta is zero.
template <int Width, typename T>
__device__ __forceinline__ void update_c(T* c, const T* sums, T alpha, T beta) {
  T values[Width] = {};
  if (beta != 0) load_pack<Width>(values, c);
#pragma unroll
  for (int i = 0; i < Width; ++i) values[i] = alpha * sums[i] + beta * values[i];
  store_pack<Width>(c, values);
}

/// A block is TileM / ThreadM * TileN / ThreadN threads, in warps of 4 by 8. `Resident` blocks
/// should fit in a multiprocessor's registers. gemm/tuning.hpp describes the other parameters.
template <typename T, typename Out, bool TransposeA, bool TransposeB, bool Aligned, int TileM,
          int TileN, int Depth, int ThreadM, int ThreadN, int Resident>
__global__ void __launch_bounds__(TileM / ThreadM * TileN / ThreadN, Resident)
    gemm_tiled(long long first_tile, long long m, long long n, long long k, long long whole_k,
               T alpha, const T* __restrict__ a, long long a_ld, long long a_stride,
               const T* __restrict__ b, long long b_ld, long long b_stride, T beta,
               Out* __restrict__ c, long long c_ld, long long c_stride) {
  constexpr int threads = TileM / ThreadM * TileN / ThreadN;
  constexpr int warps_across = TileN / (8 * ThreadN);
  static_assert(TileM % (4 * ThreadM) == 0 && TileN % (8 * ThreadN) == 0 && Depth % 2 == 0);
  __shared__ Slab<T, TileM, Depth> a_slabs[2];
  __shared__ Slab<T, TileN, Depth> b_slabs[2];

  const TilePlace tile = place_tile<TileM, TileN, 8>(first_tile, m, n);
  if (whole_k != 0) k = lesser(k, whole_k - tile.batch * k);
  SlabLoader<T, TileM, Depth, threads, !TransposeA, Aligned> a_loader(a + tile.batch * a_stride,
                                                                      a_ld, tile.row, m);
  SlabLoader<T, TileN, Depth, threads, TransposeB, Aligned> b_loader(b + tile.batch * b_stride,
                                                                     b_ld, tile.column, n);

  // Each four lanes form a square, whose reads of shared memory merge in pairs both ways.
  const int warp = threadIdx.x / 32;
  const int lane = threadIdx.x % 32;
  const Share<T, ThreadM, 4> rows(warp / warps_across, lane / 16 * 2 + lane % 2);
  const Share<T, ThreadN, 8> columns(warp % warps_across, lane / 2 % 8);

  a_loader.fetch_partial(lesser<long long>(k, Depth));
  b_loader.fetch_partial(lesser<long long>(k, Depth));
  a_loader.store(a_slabs[0]);
  b_loader.store(b_slabs[0]);

  // Products run one step behind the loads of their operands, so the first is of zeros.
  T sums[ThreadM][ThreadN] = {};
  T a_values[2][ThreadM] = {};
  T b_values[2][ThreadN] = {};
  int side = 0;
  long long left = k;
#pragma unroll 1
  do {
    left -= Depth;
    a_loader.advance();
    b_loader.advance();
    // A real branch, and before the barrier: ptxas moves loads that it can predicate down to their
    // first use, where nothing hides their latency.
    if (left >= Depth) {
      a_loader.fetch();
      b_loader.fetch();
    } else {
      a_loader.fetch_partial(left);
      b_loader.fetch_partial(left);
    }
    __syncthreads();
#pragma unroll
    for (int step = 0; step < Depth; ++step) {
      rows.load(a_values[step % 2], a_slabs[side].at[step]);
      columns.load(b_values[step % 2], b_slabs[side].at[step]);
      add_outer_product(sums, a_values[1 - step % 2], b_values[1 - step % 2]);
    }
    side ^= 1;
    a_loader.store(a_slabs[side]);
    b_loader.store(b_slabs[side]);
  } while (left > 0);
  add_outer_product(sums, a_values[1], b_values[1]);

  constexpr int c_width = Aligned ? Share<T, ThreadN, 8>::width : 1;
  c += tile.batch * c_stride + tile.row * c_ld + tile.column;
  const int rows_left = lesser<long long>(m - tile.row, TileM);
  const int columns_left = lesser<long long>(n - tile.column, TileN);
#pragma unroll
  for (int i = 0; i < ThreadM; ++i) {
#pragma unroll
    for (int j = 0; j < ThreadN; j += c_width) {
      if (rows[i] < rows_left && columns[j] < columns_left) {
        update_c<c_width>(c + rows[i] * c_ld + columns[j], &sums[i][j], alpha, beta);
      }
    }
  }
}
