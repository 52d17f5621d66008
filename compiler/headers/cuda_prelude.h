// What CUDA C++ has without any include.
//
// Every name here that CUDA does not define starts with two underscores or lives in `__cw`.
#pragma once

#include <crosswarp/cuda/qualifiers.h>
#include <crosswarp/primitives.h>

#include <crosswarp/c/assert.h>
#include <crosswarp/c/library.h>
#include <crosswarp/c/limits.h>
#include <crosswarp/c/types.h>
#include <crosswarp/cuda/atomics.h>
#include <crosswarp/cuda/block.h>
#include <crosswarp/cuda/cache_hints.h>
#include <crosswarp/cuda/float_intrinsics.h>
#include <crosswarp/cuda/integer_intrinsics.h>
#include <crosswarp/cuda/math.h>
#include <crosswarp/cuda/runtime_types.h>
#include <crosswarp/cuda/vector_types.h>
#include <crosswarp/cuda/warp.h>

// Few sources need the rest, so the compiler first tries without it. No name has overloads on both
// sides of this line, or a call could mean two things.
#ifndef __CROSSWARP_SHORT_PRELUDE__
#include <crosswarp/cuda/bessel.h>
#include <crosswarp/cuda/device_runtime.h>
#include <crosswarp/cuda/directed_rounding.h>
#include <crosswarp/cuda/other_names.h>
#include <crosswarp/cuda/simd_intrinsics.h>
#include <crosswarp/cuda/special_functions.h>
#include <crosswarp/cuda/textures.h>
#endif

// As with nvcc, what follows may fuse a product and a sum across statements and calls. The compiler
// chooses which, alike for all targets.
#pragma clang fp contract(fast)
