target_sources(crosswarp_internal PRIVATE
  blas.cpp
  device.cpp
  host.cpp
  memory.cpp
  program.cpp
  queue.cpp
  scheduler.cpp
  threads.cpp)
