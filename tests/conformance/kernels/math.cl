// The math functions that OpenCL C shares with CUDA, each over its own row of operands.
#include "math_rows.cuh"

#define ROW(value, ...)                   \
  {                                       \
    const T x = xs[place], y = ys[place]; \
    rows[place] = value;                  \
    place += get_global_size(0);          \
  }

#define T(value) (T)(value)
#define VECTOR(first, second) ((Vector)(first, second))
#define int(value) (int)(value)
#define KERNEL(Number)                                                              \
  __kernel void math_##Number(__global const Number* xs, __global const Number* ys, \
                              __global Number* rows) {                              \
    typedef Number T;                                                               \
    typedef Number##2 Vector;                                                       \
    int place = get_global_id(0), whole;                                            \
    T part;                                                                         \
    COMMON_MATH(ROW) OPENCL_MATH(ROW)                                               \
  }

KERNEL(float)
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
KERNEL(double)
#endif
