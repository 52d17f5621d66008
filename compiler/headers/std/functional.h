// The operator objects of <functional>.
#pragma once

#include <crosswarp/std/type_traits.h>

#define __CW_FUNCTION_OBJECT(name, Result, value)                                            \
  template <class _Tp = void>                                                                \
  struct name {                                                                              \
    __CW_CONSTEXPR Result operator()(const _Tp& __a, const _Tp& __b) const { return value; } \
  };                                                                                         \
  template <>                                                                                \
  struct name<void> {                                                                        \
    template <class _Tp, class _Up>                                                          \
    __CW_CONSTEXPR auto operator()(const _Tp& __a, const _Up& __b) const {                   \
      return value;                                                                          \
    }                                                                                        \
  };

namespace std {

__CW_FUNCTION_OBJECT(plus, _Tp, __a + __b)
__CW_FUNCTION_OBJECT(minus, _Tp, __a - __b)
__CW_FUNCTION_OBJECT(multiplies, _Tp, __a* __b)
__CW_FUNCTION_OBJECT(divides, _Tp, __a / __b)
__CW_FUNCTION_OBJECT(modulus, _Tp, __a % __b)
__CW_FUNCTION_OBJECT(bit_and, _Tp, __a& __b)
__CW_FUNCTION_OBJECT(bit_or, _Tp, __a | __b)
__CW_FUNCTION_OBJECT(bit_xor, _Tp, __a ^ __b)
__CW_FUNCTION_OBJECT(logical_and, bool, __a&& __b)
__CW_FUNCTION_OBJECT(logical_or, bool, __a || __b)
__CW_FUNCTION_OBJECT(equal_to, bool, __a == __b)
__CW_FUNCTION_OBJECT(not_equal_to, bool, __a != __b)
__CW_FUNCTION_OBJECT(less, bool, __a < __b)
__CW_FUNCTION_OBJECT(less_equal, bool, __a <= __b)
__CW_FUNCTION_OBJECT(greater, bool, __a > __b)
__CW_FUNCTION_OBJECT(greater_equal, bool, __a >= __b)

}  // namespace std
