target_sources(crosswarp_internal PRIVATE
  gemm/choice.cpp
  gemm/gemm.cpp
  gemm/shared_gemm.cpp
  launching.cpp
  operands.cpp
  reduce/reduce.cpp
  transpose/transpose.cpp
  tunable.cpp
  tune_library.cpp)

# Apart, so that the tests can run every row of the tuning tables on any device.
add_library(crosswarp_kernel_sources STATIC sources.cpp)
target_include_directories(crosswarp_kernel_sources
  PUBLIC ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/core/include)
target_link_libraries(crosswarp_internal PRIVATE crosswarp_kernel_sources)
crosswarp_embed_files(crosswarp_kernel_sources kernel_sources FILES
  gemm/gemm_combine.cu
  gemm/gemm_serial.cu
  gemm/gemm_panels.cu
  gemm/gemm_tensor.cu
  gemm/gemm_tiled.cu
  gemm/scaling.cuh
  pack.cuh
  reduce/add_up.cu
  reduce/chunk.cuh
  reduce/find_extreme.cu
  tile_place.cuh
  transpose/move_tiles.cu)
