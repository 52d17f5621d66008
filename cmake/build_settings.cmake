# The language level, warnings and output folders that every target of the project shares.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

# The build tree has the shape of an installed one, so it runs wherever it is copied.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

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
endif()

# Builds the targets of the calling folder, and those below it, with CROSSWARP_SANITIZE.
macro(crosswarp_sanitize_folder)
  if(CROSSWARP_SANITIZE)
    add_compile_options(-fsanitize=${CROSSWARP_SANITIZE} -fno-sanitize-recover=all
      -fno-omit-frame-pointer)
    add_link_options(-fsanitize=${CROSSWARP_SANITIZE})
  endif()
endmacro()
