// Sums of elements, of their magnitudes, of their squares, or of products.
#include "reduce/chunk.cuh"

enum class Term { value, magnitude, square, product };

/// Integers arrive as unsigned types, whose overflow wraps.
template <typename T>
constexpr bool is_integer = T(1) / T(2) == T(0);

__device__ __forceinline__ float magnitude(float x) { return fabsf(x); }
__device__ __forceinline__ double magnitude(double x) { return fabs(x); }
template <typename Unsigned>
__device__ __forceinline__ Unsigned magnitude(Unsigned x) {
  return x >> (8 * sizeof(x) - 1) ? -x : x;
}

template <Term Kind, typename T>
__device__ __forceinline__ T term_of(T x, T y) {
  if constexpr (Kind == Term::value) return x;
  if constexpr (Kind == Term::magnitude) return magnitude(x);
  if constexpr (Kind == Term::square) return x * x;
  if constexpr (Kind == Term::product) return x * y;
}

/// Adds the terms of a round as a tree, whose additions do not wait for each other.
template <Term Kind, int Count, int First = 0, int Step = 1, typename T>
__device__ __forceinline__ T add_terms(const T* x, const T* y) {
  if constexpr (Step >= Count) {
    return term_of<Kind>(x[First], Kind == Term::product ? y[First] : T(0));
  } else {
    return add_terms<Kind, Count, First, 2 * Step>(x, y) +
           add_terms<Kind, Count, First + Step, 2 * Step>(x, y);
  }
}

/// A sum that keeps what each addition rounds away (Knuth's two-sum), so that its error does not
/// grow with the length of a thread's run.
template <typename T>
struct RunningSum {
  __device__ void add(T term) {
    const T next = sum + term;
    if constexpr (!is_integer<T>) {
      const T taken = next - sum;
      lost += (sum - (next - taken)) + (term - taken);
    }
    sum = next;
  }

  /// An infinite sum leaves a NaN in `lost`, and must stay infinite.
  __device__ T total() const { return lost == lost ? sum + lost : sum; }

  T sum = 0;
  T lost = 0;
};

template <typename T>
struct Subtotal {
  __device__ void absorb(Subtotal other) { value += other.value; }
  __device__ Subtotal from_lane_above(int distance) const {
    return {__shfl_down_sync(~0u, value, distance)};
  }

  T value;
};

/// Block b adds up the terms [b * chunk, (b + 1) * chunk) into totals[b]. `chunk` is a whole number
/// of rounds. Only a product reads `y`.
template <typename T, Term Kind, int Threads, int Loads, int Width, bool Aligned>
__global__ void __launch_bounds__(Threads)
    add_up(long long count, long long chunk, const T* __restrict__ x, const T* __restrict__ y,
           T* __restrict__ totals) {
  using Read = Round<Threads, Loads, Width, Aligned>;
  long long next = blockIdx.x * chunk;
  const long long end = lesser(next + chunk, count);

  RunningSum<T> running;
  T xs[Read::per_thread];
  T ys[Read::per_thread];
#pragma unroll 1
  for (; next + Read::size <= end; next += Read::size) {
    Read::read(xs, x + next);
    if constexpr (Kind == Term::product) Read::read(ys, y + next);
    running.add(add_terms<Kind, Read::per_thread>(xs, ys));
  }
  if (next < end) {
    Read::read_partial(xs, x + next, end - next, T(0));
    if constexpr (Kind == Term::product) Read::read_partial(ys, y + next, end - next, T(0));
    running.add(add_terms<Kind, Read::per_thread>(xs, ys));
  }

  const Subtotal<T> block = combine_block<Threads>(Subtotal<T>{running.total()});
  if (threadIdx.x == 0) totals[blockIdx.x] = block.value;
}
