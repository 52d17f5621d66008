target_sources(crosswarp_internal PRIVATE
  common_blocks.cpp
  format.cpp
  module.cpp
  module_compiler.cpp
  programs.cpp
  registry.cpp
  state.cpp
  targets.cpp
  writer.cpp)

# The archive where there is one, so that the library needs no other package where it runs.
find_library(CROSSWARP_ZSTD NAMES libzstd.a zstd REQUIRED)
find_path(CROSSWARP_ZSTD_INCLUDE zstd.h REQUIRED)
add_library(crosswarp_zstd UNKNOWN IMPORTED GLOBAL)
set_target_properties(crosswarp_zstd PROPERTIES IMPORTED_LOCATION ${CROSSWARP_ZSTD}
  INTERFACE_INCLUDE_DIRECTORIES ${CROSSWARP_ZSTD_INCLUDE})
target_link_libraries(crosswarp_internal PRIVATE crosswarp_zstd)
