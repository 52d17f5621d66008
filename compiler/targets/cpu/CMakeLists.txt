target_sources(crosswarp_compiler PRIVATE
  access_groups.cpp
  block_emitter.cpp
  define_arithmetic.cpp
  lane_shape.cpp
  link_scheduler.cpp
  lock_step.cpp
  pace_loops.cpp
  prepare_step.cpp
  private_arrays.cpp
  shape_analysis.cpp
  shape_rules.cpp
  shared_object.cpp
  split_vectors.cpp
  step_function.cpp
  target.cpp
  thread_executor.cpp
  vector_executor.cpp
  vectorise.cpp
  warp_arithmetic.cpp
  warp_atomics.cpp
  warp_builder.cpp
  warp_memory.cpp
  warp_operations.cpp
  widen_indices.cpp
)

# The schedulers are linked into each kernel, so they are kept as bitcode that is yet to be optimised.
set(bitcode ${CMAKE_CURRENT_BINARY_DIR}/schedulers.bc)
add_custom_command(OUTPUT ${bitcode}
  COMMAND ${CROSSWARP_CLANG} --target=x86_64-unknown-linux-gnu -std=c++20 -O2 -fPIC -fno-exceptions
    -fno-strict-aliasing -Wall -Wextra -Werror -Xclang -disable-llvm-passes -I${PROJECT_SOURCE_DIR}
    -emit-llvm -c ${CMAKE_CURRENT_SOURCE_DIR}/schedulers.cpp -o ${bitcode}
  DEPENDS schedulers.cpp schedule.hpp ${PROJECT_SOURCE_DIR}/core/compiler_protocol.hpp
  VERBATIM)
add_custom_target(crosswarp_cpu_schedulers DEPENDS ${bitcode})
add_dependencies(crosswarp_compiler crosswarp_cpu_schedulers)
crosswarp_embed_files(crosswarp_compiler cpu_schedulers FILES ${bitcode})
