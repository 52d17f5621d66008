target_sources(crosswarp_compiler PRIVATE
  architecture.cpp
  constant_bank.cpp
  expand_wide_integers.cpp
  lower_to_nvvm.cpp
  pad_triples.cpp
  ptx_target.cpp)
