// Fills in which each element depends on one block of the generator, and so only on its index.
#include "narrow_types"  // From the host.
#include "random/philox.cuh"

// A distribution has the types of its draws and of its three parameters, and turns draws to values.

/// low + span * fraction, but at most `last`. A fused multiply-add rounds alike on every device.
template <typename Real>
struct UniformReal {
  using Draw = typename DrawFor<Real>::Type;
  using Parameter = Real;

  template <int Size>
  __device__ static void map(Real (&values)[Size], const Draw* draws, Real low, Real span,
                             Real last) {
#pragma unroll
    for (int i = 0; i < Size; ++i) values[i] = lesser(fma(span, fraction(draws[i]), low), last);
  }
};

/// One of the `span` integers from `low` on, where a span of zero stands for 2^64.
struct UniformInteger {
  using Draw = Count;
  using Parameter = Count;

  __device__ static void map(Count (&values)[2], const Count* draws, Count low, Count span, Count) {
#pragma unroll
    for (int i = 0; i < 2; ++i) values[i] = low + (span ? __umul64hi(draws[i], span) : draws[i]);
  }
};

template <typename Word>
struct Bits {
  using Draw = Word;
  using Parameter = Word;

  template <int Size>
  __device__ static void map(Word (&values)[Size], const Word* draws, Word, Word, Word) {
#pragma unroll
    for (int i = 0; i < Size; ++i) values[i] = draws[i];
  }
};

/// Box and Muller's pair from each two draws.
template <typename Real>
struct Gaussian {
  using Draw = typename DrawFor<Real>::Type;
  using Parameter = Real;

  template <int Size>
  __device__ static void map(Real (&values)[Size], const Draw* draws, Real mean, Real deviation,
                             Real) {
    constexpr Real unit = sizeof(Draw) == 4 ? Real(0x1p-32) : Real(0x1p-64);
#pragma unroll
    for (int i = 0; i < Size; i += 2) {
      // All the draw's bits count near zero, which is where the tails come from.
      const Real radius = deviation * sqrt(-2 * log(fma(Real(draws[i]), unit, unit / 2)));
      Real sine, cosine;
      sincospi(2 * fraction(draws[i + 1]), &sine, &cosine);
      values[i] = fma(radius, cosine, mean);
      values[i + 1] = fma(radius, sine, mean);
    }
  }
};

/// Element i gets draw `seed.offset + i`. A thread takes `Rounds` blocks of the generator. If
/// `packed`, the values of one block are aligned to their size.
template <typename T, typename Distribution, int Threads, int Rounds>
__global__ void __launch_bounds__(Threads)
    draw_elements(long long first_tile, long long count, int packed, T* out, Seed seed,
                  typename Distribution::Parameter first, typename Distribution::Parameter second,
                  typename Distribution::Parameter third) {
  using Block = Draws<typename Distribution::Draw>;
  constexpr int size = Block::count;
  const long long start = (first_tile + blockIdx.x) * (Threads * Rounds) + threadIdx.x;
#pragma unroll 1
  for (int round = 0; round < Rounds; ++round) {
    const long long block = start + round * Threads;
    const long long at = block * size - (long long)(seed.offset % size);
    if (at >= count) return;
    typename Distribution::Parameter values[size];
    Distribution::map(values, Block(seed, seed.offset / size + block).draw, first, second, third);
    T elements[size];
#pragma unroll
    for (int i = 0; i < size; ++i) elements[i] = T(values[i]);
    if (packed && at >= 0 && at + size <= count) {
      store_pack<size>(out + at, elements);
      continue;
    }
#pragma unroll
    for (int i = 0; i < size; ++i) {
      if (at + i >= 0 && at + i < count) out[at + i] = elements[i];
    }
  }
}
