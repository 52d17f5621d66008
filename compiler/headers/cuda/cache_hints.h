// Loads and stores with cache hints. Only the CUDA backend passes the hints on.
#pragma once

#include <crosswarp/cuda/atomics.h>

namespace __cw {

template <size_t _Bytes>
struct Unit {
  using type = unsigned long long;
};
template <>
struct Unit<4> : Identity<unsigned> {};
template <>
struct Unit<2> : Identity<unsigned short> {};
template <>
struct Unit<1> : Identity<unsigned char> {};

template <class _Tp>
__CW_DEVICE _Tp volatile_load(const _Tp* __address) {
  using _Unit [[gnu::may_alias]] = typename Unit<alignof(_Tp)>::type;
  struct {
    _Unit __units[sizeof(_Tp) / sizeof(_Unit)];
  } __copy;
#pragma unroll
  for (size_t __i = 0; __i < sizeof(_Tp) / sizeof(_Unit); ++__i)
    __copy.__units[__i] = reinterpret_cast<const volatile _Unit*>(__address)[__i];
  return __builtin_bit_cast(_Tp, __copy);
}

#if __CW_NVVM
typedef unsigned Quad __attribute__((ext_vector_type(4), may_alias));

/// A value as the widest pieces that its alignment lets one instruction move.
template <class _Tp>
struct Pieces {
  using _Piece [[gnu::may_alias]] = decltype(__builtin_choose_expr(
      alignof(_Tp) >= 16, Quad(), typename Unit<alignof(_Tp)>::type()));
  static constexpr int __count = sizeof(_Tp) / sizeof(_Piece);
  _Piece __pieces[__count];
};

template <class _Tp, class _Load>
__CW_DEVICE _Tp load_pieces(const _Tp* __address, _Load __load) {
  Pieces<_Tp> __copy;
#pragma unroll
  for (int __i = 0; __i < __copy.__count; ++__i)
    __load(__copy.__pieces[__i], reinterpret_cast<const Pieces<_Tp>*>(__address)->__pieces + __i);
  return __builtin_bit_cast(_Tp, __copy);
}

template <class _Tp, class _Store>
__CW_DEVICE void store_pieces(_Tp* __address, const _Tp& __value, _Store __store) {
  const auto __copy = __builtin_bit_cast(Pieces<_Tp>, __value);
#pragma unroll
  for (int __i = 0; __i < __copy.__count; ++__i)
    __store(__copy.__pieces[__i], reinterpret_cast<Pieces<_Tp>*>(__address)->__pieces + __i);
}
#endif

}  // namespace __cw

#if __CW_NVVM

// Builtins, because inline PTX would keep loops from being unrolled.
template <class _Tp>
__CW_DEVICE _Tp __ldg(const _Tp* __address) {
  return __cw::load_pieces(__address, [](auto& __piece, auto* __from) {
    if constexpr (sizeof(__piece) == 16) __piece = __nvvm_ldg_ui4(__from);
    if constexpr (sizeof(__piece) == 8) __piece = __nvvm_ldg_ull(__from);
    if constexpr (sizeof(__piece) == 4) __piece = __nvvm_ldg_ui(__from);
    if constexpr (sizeof(__piece) == 2) __piece = __nvvm_ldg_us(__from);
    if constexpr (sizeof(__piece) == 1) __piece = __nvvm_ldg_uc(__from);
  });
}

#define __CW_LOAD(hint, portable)                                         \
  template <class _Tp>                                                    \
  __CW_DEVICE _Tp __ld##hint(const _Tp* __address) {                      \
    return __cw::load_pieces(__address, [](auto& __piece, auto* __from) { \
      if constexpr (sizeof(__piece) == 16) {                              \
        unsigned __x, __y, __z, __w;                                      \
        asm volatile("ld.global." #hint ".v4.u32 {%0, %1, %2, %3}, [%4];" \
                     : "=r"(__x), "=r"(__y), "=r"(__z), "=r"(__w)         \
                     : "l"(__from)                                        \
                     : "memory");                                         \
        __piece = __cw::Quad{__x, __y, __z, __w};                         \
      } else if constexpr (sizeof(__piece) == 8) {                        \
        asm volatile("ld.global." #hint ".u64 %0, [%1];"                  \
                     : "=l"(__piece)                                      \
                     : "l"(__from)                                        \
                     : "memory");                                         \
      } else {                                                            \
        unsigned __word;                                                  \
        asm volatile("ld.global." #hint ".u%2 %0, [%1];"                  \
                     : "=r"(__word)                                       \
                     : "l"(__from), "n"(8 * sizeof(__piece))              \
                     : "memory");                                         \
        __piece = __word;                                                 \
      }                                                                   \
    });                                                                   \
  }
#define __CW_STORE(hint)                                                                          \
  template <class _Tp>                                                                            \
  __CW_DEVICE void __st##hint(_Tp* __address, __cw::Converted<_Tp> __value) {                     \
    __cw::store_pieces(__address, __value, [](auto __piece, auto* __to) {                         \
      if constexpr (sizeof(__piece) == 16) {                                                      \
        asm volatile("st.global." #hint ".v4.u32 [%0], {%1, %2, %3, %4};"                         \
                     :                                                                            \
                     : "l"(__to), "r"(__piece.x), "r"(__piece.y), "r"(__piece.z), "r"(__piece.w)  \
                     : "memory");                                                                 \
      } else if constexpr (sizeof(__piece) == 8) {                                                \
        asm volatile("st.global." #hint ".u64 [%0], %1;" : : "l"(__to), "l"(__piece) : "memory"); \
      } else {                                                                                    \
        asm volatile("st.global." #hint ".u%2 [%0], %1;"                                          \
                     :                                                                            \
                     : "l"(__to), "r"(unsigned(__piece)), "n"(8 * sizeof(__piece))                \
                     : "memory");                                                                 \
      }                                                                                           \
    });                                                                                           \
  }

#else

#define __CW_LOAD(hint, portable)                    \
  template <class _Tp>                               \
  __CW_DEVICE _Tp __ld##hint(const _Tp* __address) { \
    return portable;                                 \
  }
#define __CW_STORE(hint)                                                      \
  template <class _Tp>                                                        \
  __CW_DEVICE void __st##hint(_Tp* __address, __cw::Converted<_Tp> __value) { \
    *__address = __value;                                                     \
  }
__CW_LOAD(g, *__address)

#endif

__CW_LOAD(ca, *__address)
__CW_LOAD(cs, *__address)
__CW_LOAD(lu, *__address)
// These two go past a stale cache.
__CW_LOAD(cg, __cw::volatile_load(__address))
__CW_LOAD(cv, __cw::volatile_load(__address))
__CW_STORE(wb)
__CW_STORE(cg)
__CW_STORE(cs)
__CW_STORE(wt)
#undef __CW_LOAD
#undef __CW_STORE
