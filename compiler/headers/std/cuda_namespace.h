// libcu++'s cuda::std, which is our std under another name.
#pragma once

#include <crosswarp/std/bit.h>
#include <crosswarp/std/complex.h>
#include <crosswarp/std/numbers.h>
#include <crosswarp/std/span.h>

namespace cuda {

namespace std {
using namespace ::std;
}

__CW_FUNCTION_OBJECT(maximum, _Tp, __a < __b ? __b : __a)
__CW_FUNCTION_OBJECT(minimum, _Tp, __b < __a ? __b : __a)

template <class _Tp, class _Up>
__CW_CONSTEXPR auto ceil_div(_Tp __a, _Up __b) {
  return __a / __b + (__a % __b != 0);
}

}  // namespace cuda
