# The language level, warnings and output folders that every target of the project shares.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

# Link-time optimisation could not place embedded files, nor make the static library's one object.
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION OFF)
string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION_${build_type} OFF)
if("${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${build_type}}" MATCHES "-flto")
  add_compile_options(-fno-lto)
endif()

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Release, Debug, RelWithDebInfo or MinSizeRel" FORCE)
  endif()
else()
  # The build type is the parent's to choose. It builds these sources once and does not edit them.
  add_compile_options("$<$<CONFIG:>:-Og;-DNDEBUG>")
  if(NOT DEFINED CMAKE_UNITY_BUILD)
    set(CMAKE_UNITY_BUILD ON)
  endif()
endif()

# The build tree has the shape of an installed one, so it runs wherever it is copied.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

# Installed programs and libraries find each other by relative paths, so the prefix can be moved.
if(CROSSWARP_INSTALL)
  include(GNUInstallDirs)
  file(RELATIVE_PATH crosswarp_bin_from_lib
    ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_BINDIR})
else()
  set(crosswarp_bin_from_lib ../bin)
endif()

# Option structs are meant to be initialised in part.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # GCC 12 reports overlaps in std::string's own concatenation (GCC bug 105329).
  add_compile_options(-Wno-restrict)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_UNITY_BUILD)
  # GCC takes each source of a unity build for a header, in which local types would be a mistake.
  add_compile_options(-Wno-subobject-linkage)
endif()
if(CROSSWARP_WARNINGS_AS_ERRORS)
  add_compile_options(-Werror)
elseif(NOT PROJECT_IS_TOP_LEVEL)
  # The parent's own -Werror and warnings reach this folder too.
  add_compile_options(-w)
endif()

# Builds the targets of the calling folder, and those below it, with CROSSWARP_SANITIZE.
macro(crosswarp_sanitize_folder)
  if(CROSSWARP_SANITIZE)
    add_compile_options(-fsanitize=${CROSSWARP_SANITIZE} -fno-sanitize-recover=all
      -fno-omit-frame-pointer)
    add_link_options(-fsanitize=${CROSSWARP_SANITIZE})
  endif()
endmacro()
