target_sources(crosswarp_internal PRIVATE
  blas.cpp
  description.cpp
  device.cpp
  driver.cpp
  memory.cpp
  pocl_folder.cpp
  program.cpp
  queue.cpp
  self_test.cpp)
crosswarp_embed_files(crosswarp_internal opencl_sources
  FILES intel_mends.cl oclgrind_mends.cl pocl_mends.cl self_test.cu split_launch.cl)
