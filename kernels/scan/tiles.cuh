// How a scan walks its input in tiles, and learns the sum of all tiles before each.
#pragma once

#include "sums.cuh"

/// Each warp has `Rows` consecutive rows of a tile, and each lane a run of `Width` in every row.
template <int Threads, int Rows, int Width, bool Aligned>
struct Tile {
  static constexpr int lanes = lanes_of<Threads>;
  static constexpr int size = Threads * Rows * Width;

  /// Where this thread's run of a row starts in the tile.
  __device__ static int place(int row) {
    return (threadIdx.x / lanes * Rows * lanes + threadIdx.x % lanes) * Width + row * lanes * Width;
  }

  /// Takes the elements from `count` on to be zero.
  template <typename T>
  __device__ static void read(T (&values)[Rows][Width], const T* tile, int count) {
    constexpr int step = Aligned ? lesser(Width, widest_pack<T>) : 1;
    tile += place(0);
    if (count == size) {
      for_each<step>([&](int row, int i, int at) { load_pack<step>(&values[row][i], tile + at); });
    } else {
      const int left = count - place(0);
      for_each<1>([&](int row, int i, int at) { values[row][i] = at < left ? tile[at] : T(0); });
    }
  }

  template <typename T>
  __device__ static void write(T* tile, const T (&values)[Rows][Width], int count) {
    constexpr int step = Aligned ? lesser(Width, widest_pack<T>) : 1;
    tile += place(0);
    if (count == size) {
      for_each<step>([&](int row, int i, int at) { store_pack<step>(tile + at, &values[row][i]); });
    } else {
      const int left = count - place(0);
      for_each<1>([&](int row, int i, int at) {
        if (at < left) tile[at] = values[row][i];
      });
    }
  }

  /// Calls visit(row, i, offset from this thread's first element) for every `Step`th of them.
  template <int Step, typename Visit>
  __device__ static void for_each(Visit visit) {
#pragma unroll
    for (int row = 0; row < Rows; ++row) {
#pragma unroll
      for (int i = 0; i < Width; i += Step) visit(row, i, row * lanes * Width + i);
    }
  }

  /// Turns the sum of each of this thread's runs into the sum of all that precedes the run in the
  /// tile, and gives the tile's total.
  template <typename T>
  __device__ static T scan_runs(T (&runs)[Rows]) {
    T in_warp = 0;
#pragma unroll
    for (T& run : runs) {
      const Prefix<T> in_row = warp_prefix<lanes>(run);
      run = in_warp + in_row.before;
      in_warp += in_row.total;
    }
    const Prefix<T> of_warp = prefix_of_warps<Threads>(in_warp);
#pragma unroll
    for (T& run : runs) run += of_warp.before;
    return of_warp.total;
  }
};

/// A sum that one block posts and others wait for. Each word has 32 of its bits beside a mark, so
/// that a reader needs no fence. The words start as zeros.
template <typename T>
struct Post {
  static constexpr int count = sizeof(T) / 4;
  struct Halves {
    unsigned half[count];
  };

  __device__ void write(T sum) volatile {
    const Halves halves = __builtin_bit_cast(Halves, sum);
#pragma unroll
    for (int i = 0; i < count; ++i) words[i] = 1ull << 32 | halves.half[i];
  }

  __device__ bool try_read(T& sum) const volatile {
    Halves halves;
    bool posted = true;
#pragma unroll
    for (int i = 0; i < count; ++i) {
      const unsigned long long word = words[i];
      halves.half[i] = word;
      posted &= word >> 32;
    }
    sum = __builtin_bit_cast(T, halves);
    return posted;
  }

  unsigned long long words[count];
};

/// Posts a tile's total, and waits for the sum of all earlier tiles. The whole block calls it.
///
/// The posts form a tree of three levels: tiles, groups of 32 tiles, and groups of 32 groups. A
/// warp for each level adds up the earlier siblings, and the last child posts its parent's sum. So
/// no wait is more than three posts long, and the order of the additions is the same every run,
/// which that of a look-back is not.
template <typename T>
__device__ __forceinline__ T exchange_totals(volatile Post<T>* posts, unsigned tile, T total) {
  __shared__ T siblings[3];
  const unsigned level = threadIdx.x / 32;
  const unsigned lane = threadIdx.x % 32;
  const auto posts_of = [&](unsigned level) {
    return posts + (level > 0 ? gridDim.x : 0) + (level > 1 ? gridDim.x / 32 : 0);
  };
  if (threadIdx.x == 0) posts[tile].write(total);
  if (level < 3) {
    const unsigned node = tile >> 5 * level;
    T sum = 0;
    for (unsigned first = level < 2 ? node & ~31u : 0; first < node; first += 32) {
      T posted = 0;
      while (first + lane < node && !posts_of(level)[first + lane].try_read(posted)) {
        // Eager polls hold up the very post that they wait for.
        __nanosleep(300);
      }
      sum += posted;
    }
    sum = warp_sum<32>(sum);
    if (lane == 0) siblings[level] = sum;
    if (threadIdx.x == 0 && tile % 32 == 31) posts_of(1)[tile / 32].write(sum + total);
  }
  __syncthreads();
  if (threadIdx.x == 0 && tile % 1024 == 1023) {
    posts_of(2)[tile / 1024].write(siblings[1] + (siblings[0] + total));
  }
  return siblings[2] + (siblings[1] + siblings[0]);
}

/// Calls visit(first, count, sum_before) for each of this block's tiles. `sum_before` takes the
/// tile's total, and gives the sum of all earlier tiles as a T.
///
/// A `Chained` block has one tile, and waits for the blocks with earlier ones. They have all
/// started, since tiles go out in the order in which blocks ask. `shared` is zeroed memory for that
/// counter and the posts. Otherwise block b has the elements [b * chunk, (b + 1) * chunk), and
/// `shared` holds the sum of each earlier chunk.
template <typename T, int Threads, int Size, bool Chained, typename Visit>
__device__ __forceinline__ void walk_tiles(long long count, long long chunk, void* shared,
                                           Visit visit) {
  if constexpr (Chained) {
    static_assert(Threads >= 96, "a warp for each level of the tree");
    __shared__ unsigned ticket;
    if (threadIdx.x == 0) ticket = atomicAdd(static_cast<unsigned*>(shared), 1);
    __syncthreads();
    const unsigned tile = ticket;
    const long long first = (long long)tile * Size;
    visit(first, int(lesser<long long>(count - first, Size)), [&](T total) {
      return exchange_totals(static_cast<Post<T>*>(shared) + 32 / sizeof(Post<T>), tile, total);
    });
  } else {
    RunningSum<T> earlier;
#pragma unroll 1
    for (unsigned first = 0; first < blockIdx.x; first += Threads) {
      const unsigned block = first + threadIdx.x;
      earlier.add(block < blockIdx.x ? static_cast<const T*>(shared)[block] : T(0));
    }
    RunningSum<T> carry{block_sum<Threads>(earlier.total())};
    const long long end = lesser((blockIdx.x + 1) * chunk, count);
#pragma unroll 1
    for (long long first = blockIdx.x * chunk; first < end; first += Size) {
      if constexpr (Threads > 32) __syncthreads();
      visit(first, int(lesser<long long>(end - first, Size)), [&](T total) {
        const T before = carry.total();
        carry.add(total);
        return before;
      });
    }
  }
}
