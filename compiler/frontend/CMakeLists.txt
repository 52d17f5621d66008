target_sources(crosswarp_compiler PRIVATE
  clang_setup.cpp
  host_code.cpp
  includes.cpp
  interface.cpp
  parse.cpp
  respell.cpp
  translation.cpp
)
