target_sources(crosswarp_compiler PRIVATE
  build.cpp
  c_types.cpp
  control_flow.cpp
  expressions.cpp
  form.cpp
  guard_regions.cpp
  kernel_text.cpp
  legalise.cpp
  lower_atomics.cpp
  lower_primitives.cpp
  own_counters.cpp
  patterns.cpp
  place_pointers.cpp
  predicate.cpp
  stages.cpp
  statements.cpp
  steps.cpp
  support_code.cpp
)

crosswarp_embed_files(crosswarp_compiler opencl_support
  BASE ${CMAKE_CURRENT_SOURCE_DIR}/support
  FILES amd.cl amd_matrices.cl block.cl local_memory.cl memory.cl numbers.cl nvidia.cl steps.cl
    sub_groups.cl
)
