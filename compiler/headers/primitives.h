// What the compiler implements for the headers of both dialects: the primitives of
// passes/primitives.hpp, fences, and the math functions.
#pragma once

#ifdef __OPENCL_C_VERSION__
#define __CW_EXTERN
#define __CW_TEXT __constant char*
#define __CW_COMMON static __CW_INLINE
#define __CW_BIT_CAST(T, value) __builtin_astype((value), T)
#else
#define __CW_EXTERN extern "C" __attribute__((host, device))
#define __CW_TEXT const char*
#define __CW_BIT_CAST(T, value) __builtin_bit_cast(T, value)
#endif

#if defined(__OPENCL_C_VERSION__) && !defined(cl_khr_fp64)
#define __CW_IF_DOUBLE(...)
#else
#define __CW_IF_DOUBLE(...) __VA_ARGS__
#endif

// Without debug information of its own, a builtin takes the source line of its call.
#define __CW_INLINE inline __attribute__((always_inline, nodebug))
#define __CW_PURE __CW_EXTERN __attribute__((const, nothrow))
#define __CW_CONVERGENT __CW_EXTERN __attribute__((convergent, nothrow))

__CW_PURE unsigned __cw_thread_index(unsigned __axis);
__CW_PURE unsigned __cw_block_index(unsigned __axis);
__CW_PURE unsigned __cw_block_size(unsigned __axis);
__CW_PURE unsigned __cw_grid_size(unsigned __axis);
__CW_PURE unsigned __cw_lane_index(void);
__CW_CONVERGENT void __cw_barrier(void);
__CW_CONVERGENT int __cw_barrier_count(int __predicate);
__CW_CONVERGENT void __cw_warp_sync(unsigned __mask);
__CW_CONVERGENT unsigned __cw_shuffle(unsigned __mask, unsigned __value, unsigned __lane);
__CW_CONVERGENT unsigned __cw_ballot(unsigned __mask, int __predicate);
__CW_CONVERGENT unsigned __cw_active_mask(void);
__CW_EXTERN long __cw_clock(void);

enum { __cw_block_scope, __cw_device_scope, __cw_system_scope };
__CW_EXTERN void __cw_fence(int __scope);

/// Refuses any kernel in which a call survives.
__CW_EXTERN void __cw_unsupported(__CW_TEXT __feature);

// The math functions that both dialects have, under the same name.
// clang-format off
#define __CW_UNARY_MATH(F) \
  F(acos) F(acosh) F(asin) F(asinh) F(atan) F(atanh) F(cbrt) F(cos) F(cosh) F(cospi) F(erf) \
  F(erfc) F(exp) F(exp10) F(exp2) F(expm1) F(lgamma) F(log) F(log10) F(log1p) F(log2) F(rsqrt) \
  F(sin) F(sinh) F(sinpi) F(tan) F(tanh) F(tgamma)
#define __CW_BINARY_MATH(F) F(atan2) F(fmod) F(hypot) F(pow) F(remainder)
// clang-format on

#define __CW_DECLARE(name)                       \
  __CW_PURE float __cw_math_##name##_f32(float); \
  __CW_IF_DOUBLE(__CW_PURE double __cw_math_##name##_f64(double);)
__CW_UNARY_MATH(__CW_DECLARE)
#undef __CW_DECLARE
#define __CW_DECLARE(name)                              \
  __CW_PURE float __cw_math_##name##_f32(float, float); \
  __CW_IF_DOUBLE(__CW_PURE double __cw_math_##name##_f64(double, double);)
__CW_BINARY_MATH(__CW_DECLARE)
#undef __CW_DECLARE

__CW_PURE float __cw_math_native_cos_f32(float);
__CW_PURE float __cw_math_native_divide_f32(float, float);
__CW_PURE float __cw_math_native_exp2_f32(float);
__CW_PURE float __cw_math_native_log2_f32(float);
__CW_PURE float __cw_math_native_rsqrt_f32(float);
__CW_PURE float __cw_math_native_sin_f32(float);
__CW_PURE float __cw_math_native_sqrt_f32(float);
