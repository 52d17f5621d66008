// Lends the toolkit's libcu++ to sources that include the C++ library's headers under NVRTC.
#ifndef CROSSWARP_NVRTC_CPP_LIBRARY
#define CROSSWARP_NVRTC_CPP_LIBRARY

#include <cuda/std/array>
#include <cuda/std/cmath>
#include <cuda/std/limits>
#include <cuda/std/type_traits>
#include <cuda/std/utility>

// After libcu++, which has its own INFINITY.
#include <math.h>

namespace std {
using namespace ::cuda::std;
}

#endif
