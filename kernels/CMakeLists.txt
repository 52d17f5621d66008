target_sources(crosswarp_internal PRIVATE
  bundled.cpp
  expression/evaluate.cpp
  expression/formula.cpp
  expression/node.cpp
  gemm/choice.cpp
  gemm/gemm.cpp
  gemm/shared_gemm.cpp
  histogram/histogram.cpp
  launching.cpp
  operands.cpp
  random/random.cpp
  reduce/lines.cpp
  reduce/reduce.cpp
  scan/scan.cpp
  sort/sort.cpp
  transpose/transpose.cpp
  tunable.cpp
  tune_library.cpp)

crosswarp_sanitize_folder()

# Apart, so that the tests can run every row of the tuning tables on any device.
add_library(crosswarp_kernel_sources STATIC sources.cpp)
target_include_directories(crosswarp_kernel_sources
  PUBLIC ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/core/include)
target_link_libraries(crosswarp_internal PRIVATE crosswarp_kernel_sources)
crosswarp_embed_files(crosswarp_kernel_sources kernel_sources FILES
  expression/add_up_formula.cu
  expression/assign_formula.cu
  expression/formula.cuh
  expression/operations.cuh
  expression/search_formula.cu
  gemm/gemm_combine.cu
  gemm/gemm_serial.cu
  gemm/gemm_panels.cu
  gemm/gemm_tensor.cu
  gemm/gemm_tiled.cu
  gemm/scaling.cuh
  histogram/bins.cuh
  histogram/count_bins.cu
  histogram/count_bins_staged.cu
  pack.cuh
  random/draw_elements.cu
  random/draw_rows.cu
  random/philox.cuh
  reduce/add_up.cu
  reduce/adding.cuh
  reduce/chunk.cuh
  reduce/find_extreme.cu
  reduce/lines.cuh
  reduce/reduce_across.cu
  reduce/reduce_along.cu
  reduce/searching.cuh
  scan/copy_matches.cu
  scan/copy_matches_serial.cu
  scan/count_matches.cu
  scan/matches.cuh
  scan/prefix_sums.cu
  scan/tiles.cuh
  sort/count_digits.cu
  sort/digits.cuh
  sort/place_chunks.cu
  sort/scatter_direct.cu
  sort/scatter_ranked.cu
  sort/scatter_staged.cu
  sums.cuh
  tile_place.cuh
  transpose/move_tiles.cu)
