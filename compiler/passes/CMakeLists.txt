target_sources(crosswarp_compiler PRIVATE
  machine_code.cpp
  primitives.cpp
  run_passes.cpp
)
