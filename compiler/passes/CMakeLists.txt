target_sources(crosswarp_compiler PRIVATE
  accessed_objects.cpp
  accessed_parts.cpp
  annotations.cpp
  cut_at_barriers.cpp
  divergence.cpp
  expand_constants.cpp
  expand_copies.cpp
  expose_variables.cpp
  follow_shuffles.cpp
  fuse_products.cpp
  globals.cpp
  infer_address_spaces.cpp
  inline_calls.cpp
  isolate_kernel.cpp
  keep_lanes_in_step.cpp
  link_math.cpp
  lower_builtins.cpp
  lower_messages.cpp
  machine_code.cpp
  mark_accesses.cpp
  mark_barrier_paths.cpp
  mark_functions.cpp
  marks.cpp
  normalise_control_flow.cpp
  normalise_loops.cpp
  opencl_builtins.cpp
  pack_halves.cpp
  parameters.cpp
  portable_kernel.cpp
  primitives.cpp
  refuse_unsupported.cpp
  run_passes.cpp
  spin_loops.cpp
  split_aggregates.cpp
  unroll_loops.cpp
  widen_bit_vectors.cpp
)

find_file(CROSSWARP_LIBCLC nvptx64--.bc REQUIRED PATHS /usr/lib/clc /usr/share/clc /usr/lib64/clc
  DOC "libclc's bitcode for nvptx64, from LLVM 19")
find_file(CROSSWARP_LIBDEVICE libdevice.10.bc PATH_SUFFIXES nvvm/libdevice
  HINTS ${CUDAToolkit_ROOT} ENV CUDA_PATH PATHS /usr/local/cuda /usr/lib/cuda
  DOC "NVIDIA's math library, which PTX then uses in place of libclc; OFF to do without")
set(math_libraries ${CROSSWARP_LIBCLC})
if(CROSSWARP_LIBDEVICE)
  list(APPEND math_libraries ${CROSSWARP_LIBDEVICE})
endif()
crosswarp_embed_files(crosswarp_compiler math_libraries FILES ${math_libraries})
