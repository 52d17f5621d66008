# Which of our headers stands behind each name that a kernel file may include.

crosswarp_provide(cuda_prelude.h
  builtin_types.h cuda.h cuda_runtime.h cuda_runtime_api.h device_atomic_functions.h
  device_functions.h device_launch_parameters.h driver_types.h math_functions.h vector_functions.h
  vector_types.h
  cfloat cinttypes climits cmath cstdarg cstddef cstdint cstdio cstdlib cstring ctime float.h
  inttypes.h limits.h math.h new stdarg.h stdbool.h stddef.h stdint.h stdio.h stdlib.h string.h
  time.h)
crosswarp_provide(c/assert.h assert.h cassert cuda/std/cassert)

crosswarp_provide(cuda/blas_types.h cublas.h cublasLt.h cublas_v2.h)
crosswarp_provide(cuda/complex.h cuComplex.h)
crosswarp_provide(cuda/fft_types.h cufft.h cufftXt.h)
crosswarp_provide(cuda/math_constants.h math_constants.h)
crosswarp_provide(cuda/pipeline.h cuda_pipeline.h cuda_pipeline_primitives.h)
crosswarp_provide(narrow/half.h cuda_fp16.h)
crosswarp_provide(narrow/bfloat16.h cuda_bf16.h)
crosswarp_provide(narrow/fp8.h cuda_fp8.h)
crosswarp_provide(random/distributions.h curand_kernel.h)
crosswarp_provide(mma/fragments.h mma.h)
crosswarp_provide(groups/groups.h cooperative_groups.h)
crosswarp_provide(groups/collectives.h
  cooperative_groups/memcpy_async.h cooperative_groups/reduce.h cooperative_groups/scan.h)
crosswarp_provide(cub/block.h
  cub/cub.cuh cub/block/block_load.cuh cub/block/block_reduce.cuh cub/block/block_scan.cuh
  cub/block/block_store.cuh cub/thread/thread_operators.cuh cub/util_ptx.cuh cub/util_type.cuh
  cub/warp/warp_reduce.cuh cub/warp/warp_scan.cuh)

crosswarp_provide(std/type_traits.h concepts type_traits)
crosswarp_provide(std/limits.h limits)
crosswarp_provide(std/utility.h initializer_list utility)
crosswarp_provide(std/bit.h bit)
crosswarp_provide(std/complex.h complex)
crosswarp_provide(std/numbers.h numbers)
crosswarp_provide(std/span.h span)
crosswarp_provide(std/tuple.h array functional tuple)
# Sources rely on the host's headers to bring std::min, std::numeric_limits and the like.
crosswarp_provide(std/algorithm.h
  algorithm chrono fstream iostream iterator map memory numeric random sstream string vector)
crosswarp_provide(std/atomic.h cuda/atomic cuda/std/atomic)
crosswarp_provide(std/pipeline.h cuda/barrier cuda/pipeline)
crosswarp_provide(std/thrust_namespace.h
  thrust/complex.h thrust/pair.h thrust/swap.h thrust/tuple.h)
crosswarp_provide(std/cuda_namespace.h
  cuda/cmath cuda/functional cuda/std/algorithm cuda/std/array cuda/std/bit cuda/std/cfloat
  cuda/std/climits cuda/std/cmath cuda/std/complex cuda/std/concepts cuda/std/cstddef
  cuda/std/cstdint cuda/std/functional cuda/std/initializer_list cuda/std/limits cuda/std/numbers
  cuda/std/numeric cuda/std/span cuda/std/tuple cuda/std/type_traits cuda/std/utility)
