target_sources(crosswarp_compiler PRIVATE
  access_groups.cpp
  arrange_threads.cpp
  block_emitter.cpp
  call_checker.cpp
  carry_choices.cpp
  carry_masks.cpp
  copy_loop.cpp
  define_arithmetic.cpp
  disjoint_buffers.cpp
  guess_strides.cpp
  interleave.cpp
  lane_loop.cpp
  lane_shape.cpp
  linear_address.cpp
  link_scheduler.cpp
  lock_step.cpp
  pace_loops.cpp
  prefetch_tiles.cpp
  prepare_step.cpp
  private_arrays.cpp
  promote_sums.cpp
  scalar_loops.cpp
  scattered_access.cpp
  shape_analysis.cpp
  shape_rules.cpp
  shared_object.cpp
  split_vectors.cpp
  split_walks.cpp
  step_function.cpp
  target.cpp
  thread_executor.cpp
  unroll_walks.cpp
  vector_executor.cpp
  vectorise.cpp
  warp_arithmetic.cpp
  warp_atomics.cpp
  warp_builder.cpp
  warp_memory.cpp
  warp_operations.cpp
  weigh_executors.cpp
  widen_indices.cpp
  word_gather.cpp
)

# Code that is linked into kernels is kept as bitcode.
function(add_bitcode name)
  cmake_path(GET name FILENAME output)
  add_custom_command(OUTPUT ${output}.bc
    COMMAND ${CROSSWARP_CLANG} --target=x86_64-unknown-linux-gnu -std=c++20 -O2 -fPIC
      -fno-exceptions -fno-strict-aliasing -Wall -Wextra -Werror ${ARGN} -I${PROJECT_SOURCE_DIR}
      -emit-llvm -c ${CMAKE_CURRENT_SOURCE_DIR}/${name}.cpp -o ${output}.bc -MD -MF ${output}.d
    DEPENDS ${name}.cpp
    DEPFILE ${output}.d
    VERBATIM)
  set(bitcode ${bitcode} ${output}.bc PARENT_SCOPE)
endfunction()
set(bitcode)
foreach(part angles exponentials logarithms roots)
  add_bitcode(math/${part} -fno-slp-vectorize -fno-math-errno)
endforeach()
# The schedulers are optimised only once a kernel's constants are known.
add_bitcode(schedulers -Xclang -disable-llvm-passes)
add_custom_target(crosswarp_cpu_bitcode DEPENDS ${bitcode})
add_dependencies(crosswarp_compiler crosswarp_cpu_bitcode)
crosswarp_embed_files(crosswarp_compiler cpu_bitcode BASE ${CMAKE_CURRENT_BINARY_DIR}
  FILES ${bitcode})
