target_sources(crosswarp_compiler PRIVATE
  architecture.cpp
  lower_to_nvvm.cpp
  ptx_target.cpp
)
