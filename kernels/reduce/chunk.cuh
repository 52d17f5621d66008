// How a reduction reads its input: each block streams one contiguous chunk, a round at a time.
#pragma once

#include "pack.cuh"

/// In a round, each of `Threads` threads reads `Loads` runs of `Width` elements, and neighbouring
/// threads read neighbouring runs. Which thread gets which element does not depend on `Aligned`,
/// so neither does the result.
template <int Threads, int Loads, int Width, bool Aligned>
struct Round {
  static constexpr int threads = Threads;
  static constexpr int per_thread = Loads * Width;
  static constexpr int size = Threads * per_thread;

  /// Where this thread's element `i` lies in a round. It grows with `i`.
  __device__ static int place(int i) {
    return threadIdx.x % Threads * Width + i / Width * Width * Threads + i % Width;
  }

  template <typename T>
  __device__ static void read(T (&values)[per_thread], const T* round) {
    constexpr int step = Aligned ? lesser(Width, widest_pack<T>) : 1;
    const T* mine = round + place(0);
#pragma unroll
    for (int i = 0; i < per_thread; i += step) {
      load_pack<step>(&values[i], mine + (i / Width * Width * Threads + i % Width));
    }
  }

  /// Reads a round that ends after `count` elements, and takes the others to be `filler`. `count`
  /// is a multiple of `Step`, and so many are read at once.
  template <int Step = 1, typename T>
  __device__ static void read_partial(T (&values)[per_thread], const T* round, int count,
                                      T filler) {
#pragma unroll
    for (int i = 0; i < per_thread; ++i) values[i] = filler;
#pragma unroll
    for (int i = 0; i < per_thread; i += Step) {
      if (place(i) < count) load_pack<Step>(&values[i], round + place(i));
    }
  }
};

/// Combines one value from each of `Threads` in a fixed order, and the first gets the result. They
/// are the block, or one of the equal parts of a warp. A State has `absorb(other)`, and
/// `from_lane_above(distance)`, which shuffles it down.
template <int Threads, typename State>
__device__ __forceinline__ State combine_block(State state) {
#pragma unroll
  for (int distance = lesser(Threads, 32) / 2; distance > 0; distance /= 2) {
    state.absorb(state.from_lane_above(distance));
  }
  if constexpr (Threads > 32) {
    constexpr int warps = Threads / 32;
    __shared__ State of_warp[warps];
    if (threadIdx.x % 32 == 0) of_warp[threadIdx.x / 32] = state;
    __syncthreads();
    state = of_warp[threadIdx.x % warps];
#pragma unroll
    for (int distance = warps / 2; distance > 0; distance /= 2) {
      state.absorb(state.from_lane_above(distance));
    }
  }
  return state;
}
