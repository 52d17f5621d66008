# Which of our headers stands behind each name that a kernel file may include.

crosswarp_provide(cuda_prelude.h
  builtin_types.h cuda_runtime.h cuda_runtime_api.h cuda.h device_atomic_functions.h
  device_functions.h device_launch_parameters.h driver_types.h math_functions.h vector_functions.h
  vector_types.h
  cfloat climits cmath cstdarg cstddef cstdint cstdio cstdlib cstring ctime float.h inttypes.h
  limits.h math.h stdarg.h stdbool.h stddef.h stdint.h stdio.h stdlib.h string.h time.h)
crosswarp_provide(c/assert.h assert.h cassert)
