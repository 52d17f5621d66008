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
if(TARGET crosswarp::mpi)
  add_executable(mpi_product mpi_product.cpp)
  target_link_libraries(mpi_product PRIVATE crosswarp::mpi)
endif()
