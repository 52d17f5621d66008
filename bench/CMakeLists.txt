crosswarp_sanitize_folder()

add_executable(crosswarp-first-launch first_launch.cpp)
target_link_libraries(crosswarp-first-launch PRIVATE crosswarp::crosswarp)

add_executable(crosswarp-compare
  compare.cpp
  everyday/nvcc.cpp
  everyday/race.cpp
  everyday/workloads.cpp
  everyday_suite.cpp
  expression_suite.cpp
  gemm_suite.cpp
  graph_suite.cpp
  launch_suite.cpp
  library_primitives.cpp
  loop_sum.cpp
  pipeline_suite.cpp
  primitives_suite.cpp)
crosswarp_embed_files(crosswarp-compare everyday_sources
  BASE ${CMAKE_CURRENT_SOURCE_DIR}/everyday FILES kernels.cl kernels.cu)
target_link_libraries(crosswarp-compare PRIVATE
  crosswarp_bench_workloads fmt::fmt Threads::Threads ${CMAKE_DL_LIBS})
add_dependencies(crosswarp-compare crosswarp-first-launch)

# CUB is a module of its own, so that everything else builds without nvcc. Toolkits before 12.4
# refuse GCC 13.
find_package(CUDAToolkit 12.4 QUIET)
if(CUDAToolkit_FOUND AND CUDAToolkit_NVCC_EXECUTABLE)
  set(module ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libcrosswarp-cub.so)
  add_custom_command(OUTPUT ${module}
    COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -std=c++17 -O1 -shared -Xcompiler=-fPIC
      -allow-unsupported-compiler -gencode=arch=compute_75,code=compute_75
      -gencode=arch=compute_90,code=compute_90 -I${PROJECT_SOURCE_DIR}
      ${CMAKE_CURRENT_SOURCE_DIR}/cub_module.cu -o ${module}
    DEPENDS cub_module.cu cub_module.hpp
    COMMENT "Building CUB's primitives with nvcc"
    VERBATIM)
  add_custom_target(crosswarp_cub DEPENDS ${module})
  add_dependencies(crosswarp-compare crosswarp_cub)
else()
  message(STATUS "No nvcc of CUDA 12.4 or later: crosswarp-compare leaves CUB out")
endif()
