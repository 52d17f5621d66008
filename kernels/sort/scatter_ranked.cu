// The last step of a radix sort's pass on a GPU: a block sorts its tile by the digit in shared
// memory, so that it can write each digit's keys as one run.
#include "sort/digits.cuh"

/// Reads every 32nd element. Unless the tile is whole, those from `left` on are `filler`.
template <typename T, int Items>
__device__ __forceinline__ void read_strided(T (&to)[Items], const T* from, bool whole, int left,
                                             T filler) {
  if (whole) {
#pragma unroll
    for (int i = 0; i < Items; ++i) to[i] = from[32 * i];
  } else {
#pragma unroll
    for (int i = 0; i < Items; ++i) to[i] = 32 * i < left ? from[32 * i] : filler;
  }
}

/// The lanes whose digit is the same as this one's. Eight votes are twice as fast as
/// __match_any_sync. `one` is 1: as a constant, it lets LLVM turn each test into three
/// instructions.
__device__ __forceinline__ unsigned lanes_with(unsigned digit, unsigned one) {
  unsigned others = 0;
#pragma unroll
  for (int bit = 0; 1 << bit < radix; ++bit) {
    const bool is_set = digit & one << bit;
    const unsigned set = __ballot_sync(~0u, is_set);
    others |= is_set ? ~set : set;
  }
  return ~others;
}

/// Takes the warp's next places for a digit from each lane, in the order of the lanes.
__device__ __forceinline__ unsigned take_place(unsigned* next_places, unsigned digit,
                                               unsigned one) {
  const unsigned lane = threadIdx.x % 32;
  const unsigned peers = lanes_with(digit, one);
  const unsigned up_to_here = __popc(peers << (31 - lane));
  unsigned first = 0;
  if (peers >> lane == 1) first = atomicAdd(&next_places[digit], up_to_here);
  return __shfl_sync(~0u, first, 31 - __clz(peers)) + up_to_here - 1;
}

/// Turns each warp's count of each digit into the place of its first such key in the sorted tile.
/// Thread d gets the place of digit d.
template <int Warps>
__device__ __forceinline__ unsigned counts_to_places(unsigned (&table)[Warps][radix]) {
  const bool has_digit = threadIdx.x < radix;
  unsigned count = 0;
  if (has_digit) {
#pragma unroll
    for (const auto& of_warp : table) count += of_warp[threadIdx.x];
  }
  const unsigned first = block_prefix<32 * Warps>(count).before;
  if (has_digit) {
    unsigned next = first;
#pragma unroll
    for (auto& of_warp : table) {
      const unsigned in_warp = of_warp[threadIdx.x];
      of_warp[threadIdx.x] = next;
      next += in_warp;
    }
  }
  return first;
}

/// Each block moves a tile of `Threads * Items` keys. The values are null unless `Pairs`.
template <typename Bits, bool Float, typename Value, bool Pairs, int Threads, int Items,
          int Resident>
__global__ void __launch_bounds__(Threads, Resident)
    scatter_ranked(long long first_tile, long long count, unsigned chunk_bits, unsigned shift,
                   unsigned flip, const unsigned long long* __restrict__ of_chunks,
                   const unsigned* __restrict__ in_chunks, const Bits* __restrict__ keys,
                   Bits* __restrict__ keys_out, const Value* __restrict__ values,
                   Value* __restrict__ values_out) {
  static_assert(Threads >= radix, "a thread for each digit");
  constexpr int size = Threads * Items;
  __shared__ unsigned next_places[Threads / 32][radix];
  __shared__ unsigned long long distances[radix];  // From a place in the tile to one in the output.
  __shared__ union {
    Bits keys[size];
    Value values[Pairs ? size : 1];
  } sorted;

  const long long tile = first_tile + blockIdx.x;
  const int length = lesser<long long>(count - tile * size, size);
  const int lane = threadIdx.x % 32;
  const int first = threadIdx.x / 32 * 32 * Items + lane;
  unsigned* const warp_places = next_places[threadIdx.x / 32];
  Digit<Bits, Float> digit{shift, flip};

  // What fills up the last tile has the highest digit, and so ends up after all of its keys.
  Bits my_keys[Items];
  read_strided(my_keys, keys + tile * size + first, length == size, length - first,
               digit.last_key());
  const unsigned long long destination =
      threadIdx.x < radix ? Destinations{of_chunks, in_chunks, chunk_bits}.of(tile, threadIdx.x)
                          : 0;

#pragma unroll
  for (int i = 0; i < radix; i += 32) warp_places[i + lane] = 0;
  __syncwarp();
#pragma unroll
  for (const Bits key : my_keys) atomicAdd(&warp_places[digit(key)], 1);
  __syncthreads();
  const unsigned place_of_digit = counts_to_places(next_places);
  if (threadIdx.x < radix) distances[threadIdx.x] = destination - place_of_digit;
  __syncthreads();

  // A compiler that sees the same digits again keeps them all in registers, and spills.
  digit.shift = __shfl_sync(~0u, shift, 0);
  unsigned places[Items];
#pragma unroll
  for (int i = 0; i < Items; ++i) {
    places[i] = take_place(warp_places, digit(my_keys[i]), 1 + flip / radix);
    sorted.keys[places[i]] = my_keys[i];
  }
  Value my_values[Items];
  if constexpr (Pairs) {
    read_strided(my_values, values + tile * size + first, length == size, length - first, Value{});
  }
  __syncthreads();

  const auto for_each_place = [&](auto visit) {
    if (length == size) {
#pragma unroll
      for (int i = 0; i < Items; ++i) visit(i, i * Threads + threadIdx.x);
    } else {
#pragma unroll
      for (int i = 0; i < Items; ++i) {
        if (i * Threads + int(threadIdx.x) < length) visit(i, i * Threads + threadIdx.x);
      }
    }
  };
  unsigned digits[(Items + 3) / 4] = {};  // Four to a register.
  for_each_place([&](int i, int place) {
    const Bits key = sorted.keys[place];
    digits[i / 4] |= digit(key) << i % 4 * 8;
    keys_out[distances[digit(key)] + place] = key;
  });
  if constexpr (Pairs) {
    __syncthreads();
#pragma unroll
    for (int i = 0; i < Items; ++i) sorted.values[places[i]] = my_values[i];
    __syncthreads();
    for_each_place([&](int i, int place) {
      values_out[distances[(digits[i / 4] >> i % 4 * 8) % radix] + place] = sorted.values[place];
    });
  }
}
