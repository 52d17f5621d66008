target_sources(crosswarp_compiler PRIVATE
                   architecture.cpp expand_wide_integers.cpp lower_to_nvvm.cpp pad_triples.cpp
                   ptx_target.cpp)
