target_sources(crosswarp_internal PRIVATE
  gemm/gemm.cpp
  gemm/shared_gemm.cpp
  launching.cpp
  operands.cpp
  reduce/reduce.cpp
  transpose/transpose.cpp)

crosswarp_embed_files(crosswarp_internal kernel_sources FILES
  gemm/gemm_combine.cu
  gemm/gemm_tiled.cu
  pack.cuh
  reduce/add_up.cu
  reduce/chunk.cuh
  reduce/find_extreme.cu
  tile_place.cuh
  transpose/move_tiles.cu)
