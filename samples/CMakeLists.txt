crosswarp_sanitize_folder()

# Each sample lands in bin/samples, with its kernel file, if it has one, beside it.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin/samples)
foreach(sample IN ITEMS matrix_add print_ids tiled_product reduction every_device
    array graph_pipeline mixed_precision convolution)
  add_executable(${sample} ${sample}.cpp)
  target_link_libraries(${sample} PRIVATE crosswarp::crosswarp)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${sample}.cu)
    configure_file(${sample}.cu ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${sample}.cu COPYONLY)
  endif()
endforeach()

# This one has its kernels inside. Without LIBRARY it would get them for more types.
add_executable(embedded embedded.cpp)
target_link_libraries(embedded PRIVATE crosswarp::crosswarp)
crosswarp_embed(embedded embedded.cu
  INSTANCES "activate<float>"
  DEFINES LIMIT=100
  BLOCKS 32,8
  LIBRARY gemm:f32 reduce:f32)

if(TARGET crosswarp::mpi)
  add_executable(mpi_product mpi_product.cpp)
  target_link_libraries(mpi_product PRIVATE crosswarp::mpi)
endif()
