// <numbers>.
#pragma once

namespace std::numbers {

#define __CW_NUMBER(name, value)         \
  template <class _Tp>                   \
  inline constexpr _Tp name##_v = value; \
  inline constexpr double name = value;
__CW_NUMBER(e, M_E)
__CW_NUMBER(log2e, M_LOG2E)
__CW_NUMBER(log10e, M_LOG10E)
__CW_NUMBER(pi, M_PI)
__CW_NUMBER(inv_pi, M_1_PI)
__CW_NUMBER(inv_sqrtpi, M_2_SQRTPI / 2)
__CW_NUMBER(ln2, M_LN2)
__CW_NUMBER(ln10, M_LN10)
__CW_NUMBER(sqrt2, M_SQRT2)
__CW_NUMBER(sqrt3, 1.73205080756887729353)
__CW_NUMBER(inv_sqrt3, 0.57735026918962576451)
__CW_NUMBER(egamma, 0.57721566490153286061)
__CW_NUMBER(phi, 1.61803398874989484820)
#undef __CW_NUMBER

}  // namespace std::numbers
