target_sources(crosswarp_internal PRIVATE
  access_check.cpp
  block_run.cpp
  device.cpp
  findings.cpp
  memory.cpp
  ordering.cpp
  program.cpp
  queue.cpp
  shadow.cpp
  shuffle_taints.cpp
  standstill.cpp)
