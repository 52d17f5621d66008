target_sources(crosswarp_compiler PRIVATE
  machine_code.cpp
  cut_at_barriers.cpp
  divergence.cpp
  normalise_loops.cpp
  primitives.cpp
  spin_loops.cpp
  run_passes.cpp
)
