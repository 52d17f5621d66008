// Integers of every width, vector types, floats and templates.

#include "types.cuh"

template <typename T, typename U>
__device__ void integer_row(const long long* a, const long long* b, void* row, int i) {
  operate_on_integers<T, U>(T(a[i]), T(b[i]), static_cast<T*>(row) + integer_operations * i);
}

__global__ void integers(const long long* a, const long long* b, signed char* i8, unsigned char* u8,
                         short* i16, unsigned short* u16, int* i32, unsigned* u32, long long* i64,
                         unsigned long long* u64, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  integer_row<signed char, unsigned char>(a, b, i8, i);
  integer_row<unsigned char, unsigned char>(a, b, u8, i);
  integer_row<short, unsigned short>(a, b, i16, i);
  integer_row<unsigned short, unsigned short>(a, b, u16, i);
  integer_row<int, unsigned>(a, b, i32, i);
  integer_row<unsigned, unsigned>(a, b, u32, i);
  integer_row<long long, unsigned long long>(a, b, i64, i);
  integer_row<unsigned long long, unsigned long long>(a, b, u64, i);
}

// Each result has a source of its own, so that none is shared with a wider operation.
__global__ void negate_shorts(const short* in, int* out) {
  in += 6 * threadIdx.x, out += 6 * threadIdx.x;
  out[0] = short(-in[0]);
  out[1] = short(abs(in[1]));
  out[2] = int(float(short(-in[2])));
  out[3] = static_cast<long long>(short(~in[3] + 1)) >> 8;
  out[4] = short(-in[4]) < 0;
  out[5] = max(short(in[5] < 0 ? -in[5] : in[5]) * 3, -99999);
}

__global__ void scalar_arguments(bool flag, signed char i8, unsigned long long u64, short i16,
                                 float f32, unsigned char u8, long long i64, unsigned short u16,
                                 int i32, long long* seen) {
  const long long all[] = {flag, i8, static_cast<long long>(u64), i16, __float_as_int(f32), u8, i64,
                           u16,  i32};
  if (threadIdx.x < 9) seen[threadIdx.x] = all[threadIdx.x];
}

// Only threads below `live` divide; the others hold the same operands in masked lanes.
__global__ void divide(const int* a, const int* b, const long long* wide_a, const long long* wide_b,
                       int uniform_a, int uniform_b, int* narrow, long long* wide, int live) {
  const int i = threadIdx.x;
  const int x = a[i], y = b[i];
  const long long wide_x = wide_a[i], wide_y = wide_b[i];
  if (i < live) {
    narrow[4 * i] = x / y;
    narrow[4 * i + 1] = x % y;
    narrow[4 * i + 2] = unsigned(x) / unsigned(y);
    narrow[4 * i + 3] = uniform_a / uniform_b;
    wide[2 * i] = wide_x / wide_y;
    wide[2 * i + 1] = wide_x % wide_y;
  }
}

__global__ void vectors(const float4* quads, const float3* triples, const uchar4* pixels,
                        float4* quads_out, float3* triples_out, short2* pairs_out,
                        longlong2* wide_out, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  const float4 quad = quads[i];
  float3 triple = triples[i];
  const uchar4 pixel = pixels[i];
  quads_out[i] = make_float4(quad.w, quad.z + triple.x, quad.y, quad.x - pixel.y);
  triple.y = reinterpret_cast<const float2*>(quads)[2 * i + 1].x;
  triples_out[i] = triple;
  pairs_out[i] = make_short2(pixel.x - pixel.w, pixel.z * 100);
  const unsigned packed = reinterpret_cast<const unsigned*>(pixels)[i];
  wide_out[i] = make_longlong2(packed, -static_cast<long long>(packed) * 4096);
}

// Instance: rounded<float>
// Instance: rounded<double>
template <typename Real>
__global__ void rounded(const Real* a, const Real* b, Real* results) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  results[4 * i] = a[i] / b[i];
  results[4 * i + 1] = sqrt(b[i]);
  results[4 * i + 2] = fma(a[i], b[i], -a[i]);
  results[4 * i + 3] = static_cast<Real>(static_cast<long long>(a[i] * 4096));
}

namespace folds {

struct Add {
  template <typename T>
  __device__ T operator()(T a, T b) const {
    return a + b;
  }
};

struct Larger {
  template <typename T>
  __device__ T operator()(T a, T b) const {
    return a > b ? a : b;
  }
};

template <int Count, typename T, typename Operation>
__device__ T fold(const T* values, Operation operation) {
  if constexpr (Count == 1) {
    return values[0];
  } else {
    return operation(fold<Count / 2>(values, operation),
                     fold<Count - Count / 2>(values + Count / 2, operation));
  }
}

// Instance: folds::windows<int, 5>
// Instance: folds::windows<unsigned char, 3, folds::Larger>
template <typename T, int Width, typename Operation = Add>
__global__ void windows(const T* values, T* folded) {
  folded[threadIdx.x] = fold<Width>(values + threadIdx.x, Operation());
}

}  // namespace folds

__global__ void casts(const float* reals, long long* rows) {
  const float x = reals[threadIdx.x];
  long long* row = rows + 5 * threadIdx.x;
  row[4] = (unsigned char)x + 1000 * short(x);
  row[0] = int(x), row[1] = unsigned(x), row[2] = (long long)x, row[3] = (unsigned long long)x;
}

template <int Count>
struct alignas(Count) Flags {
  bool at[Count];
};

template <int Count>
__device__ int weigh(Flags<Count> flags, const int* weights) {
  int sum = 0;
  for (int i = 0; i < Count; ++i) sum += flags.at[i] ? weights[i] : 0;
  return sum;
}

// A thread has 16 bools. It reads some in one access, and others from where a loop has left it.
__global__ void adjacent_bools(const bool* bools, const int* weights, int* sums) {
  const int t = threadIdx.x;
  const auto* fours = reinterpret_cast<const Flags<4>*>(bools) + 4 * t;
  Flags<4> last{{true, false, false, true}};
  for (int i = 0; i < t % 5; ++i) last = fours[i];
  sums[3 * t] = weigh(reinterpret_cast<const Flags<2>*>(bools)[8 * t], weights);
  sums[3 * t + 1] = weigh(reinterpret_cast<const Flags<16>*>(bools)[t], weights);
  sums[3 * t + 2] = weigh(last, weights);
}
