// The atom_ functions of OpenCL C's extensions, of which libclc lacks those of 64 bits.
#pragma once

#define __CW_ATOMIC(name, builtin, space, T)                     \
  __CW_BUILTIN T atom_##name(volatile space T* __p, T __value) { \
    return builtin(__p, __value, __ATOMIC_RELAXED);              \
  }
#define __CW_ATOMICS(space, T)                                                    \
  __CW_ATOMIC(add, __atomic_fetch_add, space, T)                                  \
  __CW_ATOMIC(sub, __atomic_fetch_sub, space, T)                                  \
  __CW_ATOMIC(min, __atomic_fetch_min, space, T)                                  \
  __CW_ATOMIC(max, __atomic_fetch_max, space, T)                                  \
  __CW_ATOMIC(and, __atomic_fetch_and, space, T)                                  \
  __CW_ATOMIC(or, __atomic_fetch_or, space, T)                                    \
  __CW_ATOMIC(xor, __atomic_fetch_xor, space, T)                                  \
  __CW_ATOMIC(xchg, __atomic_exchange_n, space, T)                                \
  __CW_BUILTIN T atom_inc(volatile space T* __p) { return atom_add(__p, (T)1); }  \
  __CW_BUILTIN T atom_dec(volatile space T* __p) { return atom_sub(__p, (T)1); }  \
  __CW_BUILTIN T atom_cmpxchg(volatile space T* __p, T __expected, T __desired) { \
    __atomic_compare_exchange_n(__p, &__expected, __desired, 0, __ATOMIC_RELAXED, \
                                __ATOMIC_RELAXED);                                \
    return __expected;                                                            \
  }
__CW_ATOMICS(__global, int)
__CW_ATOMICS(__global, uint)
__CW_ATOMICS(__global, long)
__CW_ATOMICS(__global, ulong)
__CW_ATOMICS(__local, int)
__CW_ATOMICS(__local, uint)
__CW_ATOMICS(__local, long)
__CW_ATOMICS(__local, ulong)
