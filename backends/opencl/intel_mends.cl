// Intel's clamp for CPUs lets NaN through, though OpenCL defines it by fmin and fmax.
#define clamp(x, low, high)                                \
  ({                                                       \
    __auto_type cw_x = (x);                                \
    __auto_type cw_low = (low);                            \
    cw_x = cw_x == cw_x ? cw_x : (__typeof__(cw_x))cw_low; \
    clamp(cw_x, cw_low, high);                             \
  })
