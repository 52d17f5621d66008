# The headers that device code sees. This folder is `crosswarp/` to them, and the names that users
# include are short files made from the table below.

set(include_root ${CMAKE_CURRENT_BINARY_DIR}/include)
file(MAKE_DIRECTORY ${include_root})
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${include_root}/crosswarp SYMBOLIC)

file(GLOB_RECURSE device_headers CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.h)
list(TRANSFORM device_headers PREPEND crosswarp/)

# Sources often define these as macros, sometimes ahead of their includes.
set(shield "")
set(unshield "")
foreach(name IN ITEMS abs max min)
  string(APPEND shield "#pragma push_macro(\"${name}\")\n#undef ${name}\n")
  string(APPEND unshield "#pragma pop_macro(\"${name}\")\n")
endforeach()

# Makes each name that follows `header` include it.
macro(crosswarp_provide header)
  foreach(name ${ARGN})
    file(CONFIGURE OUTPUT ${include_root}/${name}
      CONTENT "${shield}#include <crosswarp/${header}>\n${unshield}")
    list(APPEND device_headers ${name})
  endforeach()
endmacro()
include(include_names.cmake)

find_file(CROSSWARP_OPENCL_BASE_HEADER opencl-c-base.h REQUIRED NO_DEFAULT_PATH
  PATHS ${llvm_library_folder}/clang/19/include)

# The front end precompiles the prelude from these.
list(TRANSFORM device_headers PREPEND ${include_root}/ OUTPUT_VARIABLE paths)
set(device_header_paths ${paths} PARENT_SCOPE)
set(device_include_root ${include_root} PARENT_SCOPE)

crosswarp_embed_files(crosswarp_compiler device_headers BASE ${include_root}
  FILES ${device_headers} ${CROSSWARP_OPENCL_BASE_HEADER})
