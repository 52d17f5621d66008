crosswarp_sanitize_folder()

# Each sample lands in bin/samples, with its kernel file beside it.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin/samples)
foreach(sample IN ITEMS matrix_add print_ids tiled_product reduction every_device)
  add_executable(${sample} ${sample}.cpp)
  target_link_libraries(${sample} PRIVATE crosswarp::crosswarp)
  configure_file(${sample}.cu ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${sample}.cu COPYONLY)
endforeach()
