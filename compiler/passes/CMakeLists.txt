target_sources(crosswarp_compiler PRIVATE
  primitives.cpp
)
