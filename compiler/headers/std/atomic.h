// <cuda/atomic>: atomics of 32 and 64 bits, as relaxed operations between fences.
#pragma once

#include <crosswarp/std/cuda_namespace.h>

namespace cuda {

enum thread_scope {
  thread_scope_system,
  thread_scope_device,
  thread_scope_block,
  thread_scope_thread
};
enum memory_order {
  memory_order_relaxed,
  memory_order_consume,
  memory_order_acquire,
  memory_order_release,
  memory_order_acq_rel,
  memory_order_seq_cst
};

__CW_DEVICE void atomic_thread_fence(memory_order __order,
                                     thread_scope __scope = thread_scope_system) {
  if (__order == memory_order_relaxed) return;
  if (__scope <= thread_scope_device) __threadfence();
  if (__scope == thread_scope_block) __threadfence_block();
}

/// `_Place` is the value's type, or a reference to it.
template <class _Place, thread_scope _Scope>
class __atomic_place {
  using _Tp = std::remove_reference_t<_Place>;
  static_assert(sizeof(_Tp) == 4 || sizeof(_Tp) == 8, "an atomic has 32 or 64 bits");
  using _Bits [[gnu::may_alias]] = typename __cw::Unit<sizeof(_Tp)>::type;

  __CW_MEMBER _Tp* __address() const { return const_cast<_Tp*>(&__value); }
  __CW_MEMBER _Bits* __bits() const { return reinterpret_cast<_Bits*>(__address()); }

  template <class _Operation>
  __CW_DEVICE _Tp __ordered(memory_order __order, _Operation __operation) {
    if (__order >= memory_order_release) atomic_thread_fence(__order, _Scope);
    const _Tp __result = __builtin_bit_cast(_Tp, __operation());
    if (__order != memory_order_release) atomic_thread_fence(__order, _Scope);
    return __result;
  }

  _Place __value;

 public:
  using value_type = _Tp;

  __atomic_place() = default;
  __CW_CONSTEXPR __atomic_place(_Place __initial) : __value(__initial) {}

  __CW_DEVICE_MEMBER _Tp load(memory_order __order = memory_order_seq_cst) const {
    return __ordered(__order, [&] { return __cw::volatile_load(__bits()); });
  }
  __CW_DEVICE_MEMBER _Tp exchange(_Tp __desired,
                                  memory_order __order = memory_order_seq_cst) const {
    const _Bits __new = __builtin_bit_cast(_Bits, __desired);
    return __ordered(__order,
                     [&] { return __atomic_exchange_n(__bits(), __new, __ATOMIC_RELAXED); });
  }
  __CW_DEVICE_MEMBER void store(_Tp __desired, memory_order __order = memory_order_seq_cst) const {
    exchange(__desired, __order);
  }
  __CW_DEVICE_MEMBER bool compare_exchange_strong(_Tp& __expected, _Tp __desired,
                                                  memory_order __order = memory_order_seq_cst,
                                                  memory_order = memory_order_relaxed) const {
    const _Bits __old = __builtin_bit_cast(_Bits, __expected),
                __new = __builtin_bit_cast(_Bits, __desired);
    __expected = __ordered(__order, [&] { return __cw::compare_and_swap(__bits(), __old, __new); });
    return __builtin_bit_cast(_Bits, __expected) == __old;
  }
  template <class... _Orders>
  __CW_DEVICE_MEMBER bool compare_exchange_weak(_Tp& __expected, _Tp __desired,
                                                _Orders... __orders) const {
    return compare_exchange_strong(__expected, __desired, __orders...);
  }
  __CW_DEVICE_MEMBER void wait(_Tp __old, memory_order __order = memory_order_seq_cst) const {
    while (__builtin_bit_cast(_Bits, load(__order)) == __builtin_bit_cast(_Bits, __old)) continue;
  }
  // A waiting thread polls, so it needs no notice.
  __CW_DEVICE_MEMBER void notify_one() const {}
  __CW_DEVICE_MEMBER void notify_all() const {}
  __CW_DEVICE_MEMBER operator _Tp() const { return load(); }
  __CW_DEVICE_MEMBER _Tp operator=(_Tp __desired) const { return store(__desired), __desired; }

#define __CW_FETCH(name)                                                                           \
  __CW_DEVICE_MEMBER _Tp fetch_##name(_Tp __operand, memory_order __order = memory_order_seq_cst)  \
      const {                                                                                      \
    return __ordered(                                                                              \
        __order, [&] { return __atomic_fetch_##name(__address(), __operand, __ATOMIC_RELAXED); }); \
  }
#define __CW_ASSIGNMENT(name, symbol)                              \
  __CW_FETCH(name)                                                 \
  __CW_DEVICE_MEMBER _Tp operator symbol##=(_Tp __operand) const { \
    return fetch_##name(__operand) symbol __operand;               \
  }
  __CW_FETCH(min)
  __CW_FETCH(max)
  __CW_ASSIGNMENT(add, +)
  __CW_ASSIGNMENT(sub, -)
  __CW_ASSIGNMENT(and, &)
  __CW_ASSIGNMENT(or, |)
  __CW_ASSIGNMENT(xor, ^)
#undef __CW_ASSIGNMENT
#undef __CW_FETCH

  __CW_DEVICE_MEMBER _Tp operator++() const { return *this += 1; }
  __CW_DEVICE_MEMBER _Tp operator--() const { return *this -= 1; }
  __CW_DEVICE_MEMBER _Tp operator++(int) const { return fetch_add(1); }
  __CW_DEVICE_MEMBER _Tp operator--(int) const { return fetch_sub(1); }
};

template <class _Tp, thread_scope _Scope = thread_scope_system>
struct atomic : __atomic_place<_Tp, _Scope> {
  using atomic::__atomic_place::__atomic_place, atomic::__atomic_place::operator=;
};
template <class _Tp, thread_scope _Scope = thread_scope_system>
struct atomic_ref : __atomic_place<_Tp&, _Scope> {
  __CW_CONSTEXPR explicit atomic_ref(_Tp& __place) : atomic_ref::__atomic_place(__place) {}
  using atomic_ref::__atomic_place::operator=;
};

namespace std {
using cuda::atomic, cuda::atomic_ref, cuda::atomic_thread_fence, cuda::memory_order;
using enum cuda::memory_order;
using atomic_int = atomic<int>;
using atomic_uint = atomic<unsigned>;
}  // namespace std

}  // namespace cuda
