// CUDA's vector types with their make_ functions, and dim3.
#pragma once

// Pairs and quadruples are aligned to their size, up to 16 bytes; the others, to an element.
#define __CW_VECTORS(name, T)                                                                   \
  struct name##1 { T x; };                                                                      \
  struct alignas(2 * sizeof(T)) name##2 { T x, y; };                                            \
  struct name##3 { T x, y, z; };                                                                \
  struct alignas(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 { T x, y, z, w; };                 \
  __CW_COMMON constexpr name##1 make_##name##1(T __x) { return {__x}; }                         \
  __CW_COMMON constexpr name##2 make_##name##2(T __x, T __y) { return {__x, __y}; }             \
  __CW_COMMON constexpr name##3 make_##name##3(T __x, T __y, T __z) { return {__x, __y, __z}; } \
  __CW_COMMON constexpr name##4 make_##name##4(T __x, T __y, T __z, T __w) {                    \
    return {__x, __y, __z, __w};                                                                \
  }

__CW_VECTORS(char, signed char)
__CW_VECTORS(uchar, unsigned char)
__CW_VECTORS(short, short)
__CW_VECTORS(ushort, unsigned short)
__CW_VECTORS(int, int)
__CW_VECTORS(uint, unsigned)
__CW_VECTORS(long, long)
__CW_VECTORS(ulong, unsigned long)
__CW_VECTORS(longlong, long long)
__CW_VECTORS(ulonglong, unsigned long long)
__CW_VECTORS(float, float)
__CW_VECTORS(double, double)
#undef __CW_VECTORS

struct dim3 {
  unsigned x, y, z;

  __CW_MEMBER constexpr dim3(unsigned __x = 1, unsigned __y = 1, unsigned __z = 1)
      : x(__x), y(__y), z(__z) {}
  __CW_MEMBER constexpr dim3(uint3 __v) : x(__v.x), y(__v.y), z(__v.z) {}
  __CW_MEMBER constexpr operator uint3() const { return {x, y, z}; }
};
