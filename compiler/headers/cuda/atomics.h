// Atomic functions, which are all relaxed.
#pragma once

#include <crosswarp/c/types.h>
#include <crosswarp/cuda/vector_types.h>

// Clang has no builtin for these two, so the compiler turns the calls into instructions.
extern "C" __device__ unsigned __cw_atomic_inc(unsigned* __address, unsigned __limit);
extern "C" __device__ unsigned __cw_atomic_dec(unsigned* __address, unsigned __limit);

namespace __cw {

template <class _Tp>
struct Identity {
  using type = _Tp;
};
/// Keeps a parameter out of deduction, so that its argument converts.
template <class _Tp>
using Converted = typename Identity<_Tp>::type;

template <class _Tp>
__CW_DEVICE _Tp compare_and_swap(_Tp* __address, _Tp __expected, _Tp __desired) {
  __atomic_compare_exchange_n(__address, &__expected, __desired, false, __ATOMIC_RELAXED,
                              __ATOMIC_RELAXED);
  return __expected;
}

/// Replaces a word by `__change` of it, and returns what it was.
template <class _Word, class _Change>
__CW_DEVICE _Word atomic_update(_Word* __address, _Change __change) {
  _Word __seen = *static_cast<volatile _Word*>(__address);
  for (;;) {
    const _Word __assumed = __seen;
    __seen = compare_and_swap(__address, __assumed, _Word(__change(__assumed)));
    if (__seen == __assumed) return __seen;
  }
}

#ifndef __CROSSWARP_CPU__
/// The same for half a word, through the whole one, since OpenCL has no narrower atomics.
template <class _Change>
__CW_DEVICE unsigned short atomic_update(unsigned short* __address, _Change __change) {
  const unsigned __upper = reinterpret_cast<uintptr_t>(__address) / 2 % 2, __shift = 16 * __upper;
  const auto __change_half = [=](unsigned __word) {
    const unsigned short __narrow = __change(static_cast<unsigned short>(__word >> __shift));
    return (__word & ~(0xffffu << __shift)) | unsigned(__narrow) << __shift;
  };
  return atomic_update(reinterpret_cast<unsigned*>(__address - __upper), __change_half) >> __shift;
}
#endif

}  // namespace __cw

#define __CW_ATOMIC(name, builtin, T)                     \
  __CW_DEVICE T name(T* __address, T __value) {           \
    return builtin(__address, __value, __ATOMIC_RELAXED); \
  }
#define __CW_INTEGER_ATOMIC(name, builtin) \
  __CW_ATOMIC(name, builtin, int)          \
  __CW_ATOMIC(name, builtin, unsigned)     \
  __CW_ATOMIC(name, builtin, long long)    \
  __CW_ATOMIC(name, builtin, unsigned long long)

__CW_ATOMIC(atomicAdd, __atomic_fetch_add, int)
__CW_ATOMIC(atomicAdd, __atomic_fetch_add, unsigned)
__CW_ATOMIC(atomicAdd, __atomic_fetch_add, unsigned long long)
__CW_ATOMIC(atomicAdd, __atomic_fetch_add, float)
__CW_ATOMIC(atomicSub, __atomic_fetch_sub, int)
__CW_ATOMIC(atomicSub, __atomic_fetch_sub, unsigned)
__CW_ATOMIC(atomicExch, __atomic_exchange_n, int)
__CW_ATOMIC(atomicExch, __atomic_exchange_n, unsigned)
__CW_ATOMIC(atomicExch, __atomic_exchange_n, unsigned long long)
__CW_INTEGER_ATOMIC(atomicMin, __atomic_fetch_min)
__CW_INTEGER_ATOMIC(atomicMax, __atomic_fetch_max)
__CW_INTEGER_ATOMIC(atomicAnd, __atomic_fetch_and)
__CW_INTEGER_ATOMIC(atomicOr, __atomic_fetch_or)
__CW_INTEGER_ATOMIC(atomicXor, __atomic_fetch_xor)
// A template gives way to the definition that sources written before sm_60 bring along.
template <class = void>
__CW_ATOMIC(atomicAdd, __atomic_fetch_add, double)
#undef __CW_INTEGER_ATOMIC
#undef __CW_ATOMIC

__CW_DEVICE float atomicExch(float* __address, float __value) {
  const int __bits = __builtin_bit_cast(int, __value);
  return __builtin_bit_cast(float, atomicExch(reinterpret_cast<int*>(__address), __bits));
}
// As in CUDA, each element is updated atomically, and not the vector as a whole.
template <class = void>
__CW_DEVICE float2 atomicAdd(float2* __address, float2 __value) {
  return {atomicAdd(&__address->x, __value.x), atomicAdd(&__address->y, __value.y)};
}
template <class = void>
__CW_DEVICE float4 atomicAdd(float4* __address, float4 __value) {
  return {atomicAdd(&__address->x, __value.x), atomicAdd(&__address->y, __value.y),
          atomicAdd(&__address->z, __value.z), atomicAdd(&__address->w, __value.w)};
}
__CW_DEVICE unsigned atomicInc(unsigned* __address, unsigned __limit) {
  return __cw_atomic_inc(__address, __limit);
}
__CW_DEVICE unsigned atomicDec(unsigned* __address, unsigned __limit) {
  return __cw_atomic_dec(__address, __limit);
}

#define __CW_CAS(T)                                                  \
  __CW_DEVICE T atomicCAS(T* __address, T __expected, T __desired) { \
    return __cw::compare_and_swap(__address, __expected, __desired); \
  }
__CW_CAS(int)
__CW_CAS(unsigned)
__CW_CAS(unsigned long long)
#undef __CW_CAS

template <class = void>
__CW_DEVICE unsigned short atomicCAS(unsigned short* __address, unsigned short __expected,
                                     unsigned short __desired) {
  return __cw::atomic_update(
      __address, [=](unsigned short __old) { return __old == __expected ? __desired : __old; });
}

// CUDA has no forms for unsigned long. Sources for NVRTC, which has no stdint.h, define uint64_t as
// unsigned long long and rely on those forms, but here they get ours.
#define __CW_OF_UINT64(name)                                                \
  template <class = void>                                                   \
  __CW_DEVICE uint64_t name(uint64_t* __address, uint64_t __value) {        \
    return name(reinterpret_cast<unsigned long long*>(__address), __value); \
  }
__CW_OF_UINT64(atomicAdd)
__CW_OF_UINT64(atomicExch)
__CW_OF_UINT64(atomicMin)
__CW_OF_UINT64(atomicMax)
__CW_OF_UINT64(atomicAnd)
__CW_OF_UINT64(atomicOr)
__CW_OF_UINT64(atomicXor)
#undef __CW_OF_UINT64
template <class = void>
__CW_DEVICE uint64_t atomicCAS(uint64_t* __address, uint64_t __expected, uint64_t __desired) {
  return __cw::compare_and_swap(__address, __expected, __desired);
}

// The device's scope serves for all: no buffer is shared with the host while a kernel runs.
#define __CW_SCOPED(name, scope)                                         \
  template <class _Tp, class... _Operands>                               \
  __CW_DEVICE _Tp name##scope(_Tp* __address, _Operands... __operands) { \
    return name(__address, __operands...);                               \
  }
#define __CW_SCOPES(name) __CW_SCOPED(name, _block) __CW_SCOPED(name, _system)
__CW_SCOPES(atomicAdd)
__CW_SCOPES(atomicSub)
__CW_SCOPES(atomicExch)
__CW_SCOPES(atomicMin)
__CW_SCOPES(atomicMax)
__CW_SCOPES(atomicInc)
__CW_SCOPES(atomicDec)
__CW_SCOPES(atomicCAS)
__CW_SCOPES(atomicAnd)
__CW_SCOPES(atomicOr)
__CW_SCOPES(atomicXor)
#undef __CW_SCOPES
#undef __CW_SCOPED
