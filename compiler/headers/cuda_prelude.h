// What CUDA C++ has without any include. This is parsed at every compile, so it stays small.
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
#include <crosswarp/cuda/integer_intrinsics.h>
#include <crosswarp/cuda/math.h>
#include <crosswarp/cuda/vector_types.h>
#include <crosswarp/cuda/warp.h>
