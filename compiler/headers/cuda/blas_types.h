// cublas_v2.h: the types that kernels get through it.
#pragma once

#include <crosswarp/cuda/complex.h>
#include <crosswarp/narrow/bfloat16.h>
