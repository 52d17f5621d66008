// Runs of elements that move to and from memory in one access.
#pragma once

/// The elements of T in the widest access that GPUs have.
template <typename T>
constexpr int widest_pack = 16 / sizeof(T);

template <typename T, int Width>
struct alignas(Width * sizeof(T)) Pack {
  T element[Width];
};

/// An element of any type, as the words that it moves in.
template <typename Word, int Count>
struct Words {
  Word word[Count];
};

/// `from` must be aligned to the whole pack.
template <int Width, typename T>
__device__ __forceinline__ void load_pack(T* to, const T* from) {
  const Pack<T, Width> pack = *reinterpret_cast<const Pack<T, Width>*>(from);
#pragma unroll
  for (int i = 0; i < Width; ++i) to[i] = pack.element[i];
}

/// `to` must be aligned to the whole pack.
template <int Width, typename T>
__device__ __forceinline__ void store_pack(T* to, const T* from) {
  Pack<T, Width> pack;
#pragma unroll
  for (int i = 0; i < Width; ++i) pack.element[i] = from[i];
  *reinterpret_cast<Pack<T, Width>*>(to) = pack;
}

template <typename T>
__host__ __device__ constexpr T lesser(T a, T b) {
  return b < a ? b : a;
}

/// A value as a type, which lets a generic lambda be compiled once for each.
template <auto Value>
struct Constant {
  static constexpr auto value = Value;
};
