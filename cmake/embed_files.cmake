# crosswarp_embed_files(<target> <name> [BASE <folder>] FILES <file>...)
#
# Puts files into a binary. The target can then include "embedded/<name>.hpp" and call
# crosswarp::embedded::<name>(), which maps each file's path to its contents. A path is relative to
# BASE (by default the current source folder); a file outside BASE goes by its name alone.
function(crosswarp_embed_files target name)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "BASE" "FILES")
  if(NOT arg_BASE)
    set(arg_BASE ${CMAKE_CURRENT_SOURCE_DIR})
  endif()

  set(paths "")
  set(blobs "")
  set(entries "")
  foreach(file IN LISTS arg_FILES)
    cmake_path(ABSOLUTE_PATH file BASE_DIRECTORY "${arg_BASE}" NORMALIZE OUTPUT_VARIABLE path)
    cmake_path(RELATIVE_PATH path BASE_DIRECTORY "${arg_BASE}" OUTPUT_VARIABLE key)
    if(key MATCHES "^\\.\\./")
      cmake_path(GET path FILENAME key)
    endif()
    list(LENGTH paths index)
    list(APPEND paths "${path}")
    set(symbol "crosswarp_${name}_${index}")
    string(APPEND blobs "CROSSWARP_EMBED(${symbol}, \"${path}\")\n")
    string(APPEND entries "      {\"${key}\", {${symbol}, ${symbol}_end}},\n")
  endforeach()

  set(folder ${PROJECT_BINARY_DIR}/generated/embedded)
  configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/embedded.hpp.in ${folder}/${name}.hpp @ONLY)
  configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/embedded.cpp.in ${folder}/${name}.cpp @ONLY)
  target_sources(${target} PRIVATE ${folder}/${name}.cpp)
  target_include_directories(${target} PRIVATE ${PROJECT_BINARY_DIR}/generated)
  set_source_files_properties(${folder}/${name}.cpp TARGET_DIRECTORY ${target}
    PROPERTIES OBJECT_DEPENDS "${paths}")
endfunction()
