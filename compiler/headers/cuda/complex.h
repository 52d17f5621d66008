// cuComplex.h: complex numbers as float2 and double2.
#pragma once

typedef float2 cuFloatComplex, cuComplex;
typedef double2 cuDoubleComplex;

#define __CW_COMPLEX(C, T, suffix)                                                            \
  __CW_COMMON C make_##C(T __real_part, T __imaginary) { return {__real_part, __imaginary}; } \
  __CW_COMMON T cuCreal##suffix(C __a) { return __a.x; }                                      \
  __CW_COMMON T cuCimag##suffix(C __a) { return __a.y; }                                      \
  __CW_COMMON T cuCabs##suffix(C __a) { return hypot(__a.x, __a.y); }                         \
  __CW_COMMON C cuConj##suffix(C __a) { return {__a.x, -__a.y}; }                             \
  __CW_COMMON C cuCadd##suffix(C __a, C __b) { return {__a.x + __b.x, __a.y + __b.y}; }       \
  __CW_COMMON C cuCsub##suffix(C __a, C __b) { return {__a.x - __b.x, __a.y - __b.y}; }       \
  __CW_COMMON C cuCmul##suffix(C __a, C __b) {                                                \
    return {__a.x * __b.x - __a.y * __b.y, __a.x * __b.y + __a.y * __b.x};                    \
  }                                                                                           \
  __CW_COMMON C cuCfma##suffix(C __a, C __b, C __c) {                                         \
    return {fma(-__a.y, __b.y, fma(__a.x, __b.x, __c.x)),                                     \
            fma(__a.y, __b.x, fma(__a.x, __b.y, __c.y))};                                     \
  }                                                                                           \
  __CW_COMMON C cuCdiv##suffix(C __a, C __b) {                                                \
    const T __size = fmax(fabs(__b.x), fabs(__b.y));                                          \
    const C __unit = {__b.x / __size, __b.y / __size};                                        \
    const C __product = cuCmul##suffix(__a, cuConj##suffix(__unit));                          \
    const T __divisor = __unit.x * __b.x + __unit.y * __b.y;                                  \
    return {__product.x / __divisor, __product.y / __divisor};                                \
  }
__CW_COMPLEX(cuFloatComplex, float, f)
__CW_COMPLEX(cuDoubleComplex, double, )
#undef __CW_COMPLEX

__CW_COMMON cuComplex make_cuComplex(float __real_part, float __imaginary) {
  return {__real_part, __imaginary};
}
__CW_COMMON cuDoubleComplex cuComplexFloatToDouble(cuFloatComplex __a) { return {__a.x, __a.y}; }
__CW_COMMON cuFloatComplex cuComplexDoubleToFloat(cuDoubleComplex __a) {
  return {float(__a.x), float(__a.y)};
}
