// cufft.h: the types that kernels take from it.
#pragma once

#include <crosswarp/cuda/complex.h>

typedef float cufftReal;
typedef double cufftDoubleReal;
typedef cuComplex cufftComplex;
typedef cuDoubleComplex cufftDoubleComplex;
