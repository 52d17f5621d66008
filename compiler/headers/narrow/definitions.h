// A 16-bit floating-point type, its pair, and their functions. This is included once for each
// format, since CUDA's functions are overloads that convert their arguments, and not templates.
//
// __CW_ONE and __CW_TWO are the types, and __CW_RAW and __CW_RAW_TWO their plain forms. __CW_NAME
// and __CW_TWICE spell a function's name around the format's word: "half" or "bfloat16".

struct __CW_RAW {
  unsigned short x;
};
struct alignas(4) __CW_RAW_TWO {
  unsigned short x, y;
};

struct __CW_ONE {
  unsigned short __x;

  __CW_ONE() = default;
  __CW_MEMBER constexpr __CW_ONE(const __CW_RAW& __raw) : __x(__raw.x) {}
  template <class _Tp, class = __cw::Promoted<_Tp>>
  __CW_MEMBER __CW_ONE(_Tp __value) : __x(__CW_FORMAT::convert(__cw::Rounding::rn, +__value)) {}
  /// From the other 16-bit format.
  template <class _Tp, class = decltype(_Tp::__x), class = void>
  __CW_MEMBER explicit __CW_ONE(const _Tp& __other) : __CW_ONE(float(__other)) {}

  __CW_MEMBER operator float() const { return __CW_FORMAT::widen(__x); }
  /// A cast saturates at the ends of its own type, however narrow that is.
  template <class _Tp>
    requires(__is_integral(_Tp) && !__is_same(_Tp, bool))
  __CW_MEMBER explicit operator _Tp() const {
    return __cw::to_integer<_Tp>(__CW_FORMAT::widen(__x));
  }
  __CW_MEMBER operator __CW_RAW() const volatile { return {__x}; }
  // Templates, so that assigning braces or a number still means the copy assignment.
  template <class _Tp>
    requires(__is_same(_Tp, __CW_RAW))
  __CW_MEMBER __CW_ONE& operator=(const _Tp& __raw) {
    return __x = __raw.x, *this;
  }
  template <class _Tp>
    requires(__is_same(__remove_cv(_Tp), __CW_RAW))
  __CW_MEMBER void operator=(const _Tp& __raw) volatile {
    __x = __raw.x;
  }
  template <class _Tp>
    requires(__is_same(__remove_cv(_Tp), __CW_ONE))
  __CW_MEMBER void operator=(const _Tp& __other) volatile {
    __x = __other.__x;
  }
};

struct alignas(4) __CW_TWO {
  __CW_ONE x, y;

  __CW_TWO() = default;
  __CW_MEMBER constexpr __CW_TWO(const __CW_ONE& __low, const __CW_ONE& __high)
      : x(__low), y(__high) {}
  template <class _Raw, class = typename __cw::Promotion<__is_same(_Raw, __CW_RAW_TWO)>::type>
  __CW_MEMBER constexpr __CW_TWO(const _Raw& __raw) : x(__CW_RAW{__raw.x}), y(__CW_RAW{__raw.y}) {}
  __CW_MEMBER operator __CW_RAW_TWO() const { return {x.__x, y.__x}; }
};

// Conversions of one number.

__CW_COMMON __CW_ONE __CW_NAME(__ushort_as_, )(unsigned short __bits) { return __CW_RAW{__bits}; }
__CW_COMMON __CW_ONE __CW_NAME(__short_as_, )(short __bits) { return __CW_RAW{ushort(__bits)}; }
__CW_COMMON unsigned short __CW_NAME(__, _as_ushort)(__CW_ONE __a) { return __a.__x; }
__CW_COMMON short __CW_NAME(__, _as_short)(__CW_ONE __a) { return __a.__x; }
__CW_COMMON __CW_ONE __CW_NAME(__float2, )(float __x) { return __x; }
__CW_COMMON __CW_ONE __CW_NAME(__double2, )(double __x) { return __x; }
__CW_COMMON float __CW_NAME(__, 2float)(__CW_ONE __a) { return __a; }

#define __CW_FROM(word, T, mode)                                           \
  template <class _Tp = T>                                                 \
  __CW_COMMON __CW_ONE __CW_NAME(__##word##2, _##mode)(T __x) {            \
    return __CW_RAW{__CW_FORMAT::convert(__cw::Rounding::mode, _Tp(__x))}; \
  }
#define __CW_TO(word, T, mode, whole)                           \
  template <class _Tp = T>                                      \
  __CW_COMMON T __CW_NAME(__, 2##word##_##mode)(__CW_ONE __a) { \
    return __cw::to_integer<_Tp>(whole(__a));                   \
  }
#define __CW_BOTH_WAYS(word, T, mode, whole) __CW_FROM(word, T, mode) __CW_TO(word, T, mode, whole)
#define __CW_CONVERSIONS(mode, whole)                 \
  __CW_FROM(float, float, mode)                       \
  __CW_BOTH_WAYS(short, short, mode, whole)           \
  __CW_BOTH_WAYS(ushort, unsigned short, mode, whole) \
  __CW_BOTH_WAYS(int, int, mode, whole)               \
  __CW_BOTH_WAYS(uint, unsigned, mode, whole)         \
  __CW_BOTH_WAYS(ll, long long, mode, whole)          \
  __CW_BOTH_WAYS(ull, unsigned long long, mode, whole)
__CW_CONVERSIONS(rn, rintf)
__CW_CONVERSIONS(rz, truncf)
__CW_CONVERSIONS(ru, ceilf)
__CW_CONVERSIONS(rd, floorf)
__CW_TO(char, signed char, rz, truncf)
__CW_TO(uchar, unsigned char, rz, truncf)

// Making pairs and taking them apart.

__CW_COMMON __CW_TWO __CW_NAME(make_, 2)(__CW_ONE __a, __CW_ONE __b) { return {__a, __b}; }
__CW_COMMON __CW_TWO __CW_NAME(__halves2, 2)(__CW_ONE __a, __CW_ONE __b) { return {__a, __b}; }
__CW_COMMON __CW_TWO __CW_TWICE(__, 2, 2)(__CW_ONE __a) { return {__a, __a}; }
__CW_COMMON __CW_TWO __CW_NAME(__float2, 2_rn)(float __x) { return {__x, __x}; }
__CW_COMMON __CW_TWO __CW_NAME(__floats2, 2_rn)(float __x, float __y) { return {__x, __y}; }
__CW_COMMON __CW_TWO __CW_NAME(__float22, 2_rn)(float2 __v) { return {__v.x, __v.y}; }
__CW_COMMON float2 __CW_NAME(__, 22float2)(__CW_TWO __a) { return {__a.x, __a.y}; }
__CW_COMMON float __low2float(__CW_TWO __a) { return __a.x; }
__CW_COMMON float __high2float(__CW_TWO __a) { return __a.y; }
__CW_COMMON __CW_ONE __CW_NAME(__low2, )(__CW_TWO __a) { return __a.x; }
__CW_COMMON __CW_ONE __CW_NAME(__high2, )(__CW_TWO __a) { return __a.y; }
__CW_COMMON __CW_TWO __CW_NAME(__low2, 2)(__CW_TWO __a) { return {__a.x, __a.x}; }
__CW_COMMON __CW_TWO __CW_NAME(__high2, 2)(__CW_TWO __a) { return {__a.y, __a.y}; }
__CW_COMMON __CW_TWO __CW_NAME(__lows2, 2)(__CW_TWO __a, __CW_TWO __b) { return {__a.x, __b.x}; }
__CW_COMMON __CW_TWO __CW_NAME(__highs2, 2)(__CW_TWO __a, __CW_TWO __b) { return {__a.y, __b.y}; }
__CW_COMMON __CW_TWO __lowhigh2highlow(__CW_TWO __a) { return {__a.y, __a.x}; }

// Arithmetic. `n` is empty for one number and 2 for a pair, and `Bits` holds either.

#define __CW_ON_BITS(T, Bits, operation, ...) __builtin_bit_cast(T, Bits(operation(__VA_ARGS__)))
#define __CW_OF_FLOATS(T, Bits, name, value)                                                   \
  __CW_COMMON T name(T __a, T __b) {                                                           \
    const auto __function = [](float __x, float __y) { return value; };                        \
    return __CW_ON_BITS(T, Bits, __CW_FORMAT::each, __function, __builtin_bit_cast(Bits, __a), \
                        __builtin_bit_cast(Bits, __b));                                        \
  }
#define __CW_OPERATOR(T, symbol, name)                                                 \
  __CW_COMMON T name##_rn(T __a, T __b) { return name(__a, __b); }                     \
  __CW_COMMON T name##_sat(T __a, T __b) { return __cw::saturated(name(__a, __b)); }   \
  __CW_COMMON T operator symbol(const T& __a, const T& __b) { return name(__a, __b); } \
  __CW_COMMON T& operator symbol##=(T & __a, const T & __b) { return __a = name(__a, __b); }
#define __CW_ARITHMETIC(T, Bits, n, divide)                                            \
  __CW_COMMON T __hneg##n(T __a) {                                                     \
    return __builtin_bit_cast(T, Bits(__builtin_bit_cast(Bits, __a) ^ 0x80008000));    \
  }                                                                                    \
  __CW_COMMON T __habs##n(T __a) {                                                     \
    return __builtin_bit_cast(T, Bits(__builtin_bit_cast(Bits, __a) & 0x7fff7fff));    \
  }                                                                                    \
  __CW_COMMON T __hadd##n(T __a, T __b) {                                              \
    return __CW_ON_BITS(T, Bits, __CW_FORMAT::add, __builtin_bit_cast(Bits, __a),      \
                        __builtin_bit_cast(Bits, __b));                                \
  }                                                                                    \
  __CW_COMMON T __hsub##n(T __a, T __b) { return __hadd##n(__a, __hneg##n(__b)); }     \
  __CW_COMMON T __hmul##n(T __a, T __b) {                                              \
    return __CW_ON_BITS(T, Bits, __CW_FORMAT::multiply, __builtin_bit_cast(Bits, __a), \
                        __builtin_bit_cast(Bits, __b));                                \
  }                                                                                    \
  __CW_COMMON T __hfma##n(T __a, T __b, T __c) {                                       \
    return __CW_ON_BITS(T, Bits, __CW_FORMAT::fma, __builtin_bit_cast(Bits, __a),      \
                        __builtin_bit_cast(Bits, __b), __builtin_bit_cast(Bits, __c)); \
  }                                                                                    \
  __CW_OF_FLOATS(T, Bits, divide, __x / __y)                                           \
  __CW_OF_FLOATS(T, Bits, __hmax##n, __cw::ordered_max(__x, __y))                      \
  __CW_OF_FLOATS(T, Bits, __hmin##n, -__cw::ordered_max(-__x, -__y))                   \
  __CW_OF_FLOATS(T, Bits, __hmax##n##_nan,                                             \
                 isunordered(__x, __y) ? NAN : __cw::ordered_max(__x, __y))            \
  __CW_OF_FLOATS(T, Bits, __hmin##n##_nan,                                             \
                 isunordered(__x, __y) ? NAN : -__cw::ordered_max(-__x, -__y))         \
  __CW_COMMON T __hfma##n##_sat(T __a, T __b, T __c) {                                 \
    return __cw::saturated(__hfma##n(__a, __b, __c));                                  \
  }                                                                                    \
  __CW_COMMON T __hfma##n##_relu(T __a, T __b, T __c) {                                \
    return __hmax##n##_nan(__hfma##n(__a, __b, __c), T{});                             \
  }                                                                                    \
  __CW_OPERATOR(T, +, __hadd##n)                                                       \
  __CW_OPERATOR(T, -, __hsub##n)                                                       \
  __CW_OPERATOR(T, *, __hmul##n)                                                       \
  __CW_OPERATOR(T, /, divide)                                                          \
  __CW_COMMON T operator+(const T& __a) { return __a; }                                \
  __CW_COMMON T operator-(const T& __a) { return __hneg##n(__a); }                     \
  __CW_STEP(T, Bits, ++, +=)                                                           \
  __CW_STEP(T, Bits, --, -=)
#define __CW_STEP(T, Bits, symbol, assignment)                                      \
  __CW_COMMON T& operator symbol(T & __a) {                                         \
    return __a assignment __builtin_bit_cast(T, Bits(__CW_FORMAT::one * 0x10001u)); \
  }                                                                                 \
  __CW_COMMON T operator symbol(T& __a, int) {                                      \
    const T __before = __a;                                                         \
    symbol __a;                                                                     \
    return __before;                                                                \
  }

namespace __cw {
__CW_COMMON __CW_ONE saturated(__CW_ONE __a) { return fminf(ordered_max(__a, 0), 1); }
__CW_COMMON __CW_TWO saturated(__CW_TWO __a) { return {saturated(__a.x), saturated(__a.y)}; }
}  // namespace __cw

__CW_ARITHMETIC(__CW_ONE, ushort, , __hdiv)
__CW_ARITHMETIC(__CW_TWO, unsigned, 2, __h2div)

/// Treats each pair as a complex number.
__CW_COMMON __CW_TWO __hcmadd(__CW_TWO __a, __CW_TWO __b, __CW_TWO __c) {
  return __hfma2({-__a.y, __a.y}, {__b.y, __b.x}, __hfma2({__a.x, __a.x}, __b, __c));
}

// Comparisons. Those ending in `u` also hold if either number is NaN.

#define __CW_COMPARISON(name, value)                                                      \
  __CW_COMMON bool __h##name(__CW_ONE __a, __CW_ONE __b) {                                \
    const float __x = __a, __y = __b;                                                     \
    return value;                                                                         \
  }                                                                                       \
  __CW_COMMON unsigned __h##name##2_mask(__CW_TWO __a, __CW_TWO __b) {                    \
    return __h##name(__a.x, __b.x) * 0xffffu | __h##name(__a.y, __b.y) * 0xffff0000u;     \
  }                                                                                       \
  __CW_COMMON __CW_TWO __h##name##2(__CW_TWO __a, __CW_TWO __b) {                         \
    return __builtin_bit_cast(__CW_TWO,                                                   \
                              __h##name##2_mask(__a, __b) & __CW_FORMAT::one * 0x10001u); \
  }                                                                                       \
  __CW_COMMON bool __hb##name##2(__CW_TWO __a, __CW_TWO __b) {                            \
    return __h##name##2_mask(__a, __b) == ~0u;                                            \
  }
#define __CW_RELATION(name, symbol, meaning)                                   \
  __CW_COMPARISON(name, !isunordered(__x, __y) && __x symbol __y)              \
  __CW_COMPARISON(name##u, isunordered(__x, __y) || __x symbol __y)            \
  __CW_COMMON bool operator symbol(const __CW_ONE& __a, const __CW_ONE& __b) { \
    return __h##meaning(__a, __b);                                             \
  }                                                                            \
  __CW_COMMON bool operator symbol(const __CW_TWO& __a, const __CW_TWO& __b) { \
    return __hb##meaning##2(__a, __b);                                         \
  }
__CW_RELATION(eq, ==, eq)
__CW_RELATION(ne, !=, neu)
__CW_RELATION(lt, <, lt)
__CW_RELATION(le, <=, le)
__CW_RELATION(gt, >, gt)
__CW_RELATION(ge, >=, ge)

__CW_COMMON bool __hisnan(__CW_ONE __a) { return __a != __a; }
__CW_COMMON __CW_TWO __hisnan2(__CW_TWO __a) { return __hneu2(__a, __a); }
__CW_COMMON int __hisinf(__CW_ONE __a) { return isinf(float(__a)) * __cw::sign_of(float(__a)); }

// Math, computed in float.

#define __CW_MATH(name, value)                 \
  __CW_COMMON __CW_ONE h##name(__CW_ONE __a) { \
    const float __x = __a;                     \
    return value;                              \
  }                                            \
  __CW_COMMON __CW_TWO h2##name(__CW_TWO __a) { return {h##name(__a.x), h##name(__a.y)}; }
__CW_MATH(ceil, ceilf(__x))
__CW_MATH(cos, cosf(__x))
__CW_MATH(exp, expf(__x))
__CW_MATH(exp10, exp10f(__x))
__CW_MATH(exp2, exp2f(__x))
__CW_MATH(floor, floorf(__x))
__CW_MATH(log, logf(__x))
__CW_MATH(log10, log10f(__x))
__CW_MATH(log2, log2f(__x))
__CW_MATH(rcp, 1 / __x)
__CW_MATH(rint, rintf(__x))
__CW_MATH(rsqrt, rsqrtf(__x))
__CW_MATH(sin, sinf(__x))
__CW_MATH(sqrt, sqrtf(__x))
__CW_MATH(tanh, tanhf(__x))
__CW_MATH(tanh_approx, __tanhf(__x))
__CW_MATH(trunc, truncf(__x))

__CW_DEVICE __CW_ONE atomicAdd(__CW_ONE* __address, __CW_ONE __value) {
  return __CW_RAW{__CW_FORMAT::atomic_add(&__address->__x, __value.__x)};
}
__CW_DEVICE __CW_TWO atomicAdd(__CW_TWO* __address, __CW_TWO __value) {
  return __builtin_bit_cast(__CW_TWO,
                            __CW_FORMAT::atomic_add(reinterpret_cast<unsigned*>(__address),
                                                    __builtin_bit_cast(unsigned, __value)));
}

#undef __CW_ONE
#undef __CW_TWO
#undef __CW_RAW
#undef __CW_RAW_TWO
#undef __CW_FORMAT
#undef __CW_NAME
#undef __CW_TWICE
