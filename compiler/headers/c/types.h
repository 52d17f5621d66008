// The types of stddef.h, stdint.h, stdarg.h and sys/types.h, as 64-bit Linux has them.
#pragma once

typedef unsigned long size_t;
typedef long ssize_t;
typedef long ptrdiff_t;
typedef long intptr_t;
typedef unsigned long uintptr_t;
typedef long intmax_t;
typedef unsigned long uintmax_t;
typedef long clock_t;
typedef long time_t;
typedef long off_t;
typedef unsigned char u_char;
typedef unsigned short ushort, u_short;
typedef unsigned int uint, u_int;
typedef unsigned long ulong, u_long;
typedef __builtin_va_list va_list;

#define __CW_SIZED_INTEGERS(bits, exact, fast)                                                    \
  typedef signed exact int##bits##_t, int_least##bits##_t, __int##bits##_t;                       \
  typedef unsigned exact uint##bits##_t, uint_least##bits##_t, u_int##bits##_t, __uint##bits##_t; \
  typedef signed fast int_fast##bits##_t;                                                         \
  typedef unsigned fast uint_fast##bits##_t;
__CW_SIZED_INTEGERS(8, char, char)
__CW_SIZED_INTEGERS(16, short, long)
__CW_SIZED_INTEGERS(32, int, long)
__CW_SIZED_INTEGERS(64, long, long)
#undef __CW_SIZED_INTEGERS

#ifdef __cplusplus
#define NULL __null
namespace std {
using nullptr_t = decltype(nullptr);
using ::int8_t, ::int16_t, ::int32_t, ::int64_t, ::uint8_t, ::uint16_t, ::uint32_t, ::uint64_t;
using ::int_fast8_t, ::int_fast16_t, ::int_fast32_t, ::int_fast64_t;
using ::int_least8_t, ::int_least16_t, ::int_least32_t, ::int_least64_t;
using ::size_t, ::ptrdiff_t, ::intptr_t, ::uintptr_t, ::intmax_t, ::uintmax_t, ::clock_t, ::time_t;
using ::uint_fast8_t, ::uint_fast16_t, ::uint_fast32_t, ::uint_fast64_t;
using ::uint_least8_t, ::uint_least16_t, ::uint_least32_t, ::uint_least64_t;
}  // namespace std
using std::nullptr_t;
#endif

#define offsetof(type, member) __builtin_offsetof(type, member)
