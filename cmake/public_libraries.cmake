# The two forms of a library that users link. Both show only the names of core/exports.map, and both
# are made from one static library of code, so having the two costs no compiling.

if(DEFINED BUILD_SHARED_LIBS AND NOT BUILD_SHARED_LIBS)
  set(crosswarp_is_static TRUE)
else()
  set(crosswarp_is_static FALSE)
endif()

# crosswarp_shared_library(<target> <file name> <code>)
function(crosswarp_shared_library target name code)
  set(exports ${PROJECT_SOURCE_DIR}/core/exports.map)
  add_library(${target} SHARED $<TARGET_OBJECTS:${code}>)
  target_link_libraries(${target} PRIVATE ${code})
  # Threads and exit handlers outlive dlclose.
  target_link_options(${target} PRIVATE LINKER:--version-script=${exports} LINKER:-z,nodelete)
  if(NOT CROSSWARP_SANITIZE AND NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
    target_link_options(${target} PRIVATE LINKER:--no-undefined)
  endif()
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} LINK_DEPENDS ${exports}
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
endfunction()

# crosswarp_static_library(<target> <file name> <code> [<static library that the code uses>...])
#
# The archive holds one object, linked from all of these, in which every other name is local. So the
# application needs none of them, and may have another version of fmt.
function(crosswarp_static_library target name code)
  set(exports ${PROJECT_SOURCE_DIR}/core/exports.map)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${exports})
  file(READ ${exports} map)
  string(REGEX MATCHALL "_Z[^;]+" public "${map}")
  list(TRANSFORM public PREPEND --keep-global-symbol= OUTPUT_VARIABLE keep)
  list(TRANSFORM public PREPEND --weaken-symbol=! OUTPUT_VARIABLE leave_strong)
  list(TRANSFORM ARGN REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE archives)

  set(object ${CMAKE_CURRENT_BINARY_DIR}/$<CONFIG>/${name}.o)
  add_custom_command(OUTPUT ${object}
    COMMAND ${CMAKE_COMMAND} -E make_directory ${CMAKE_CURRENT_BINARY_DIR}/$<CONFIG>
    # The final link would discard a section group in favour of the application's own.
    COMMAND ${CMAKE_CXX_COMPILER} -r -nostdlib -fuse-ld=bfd -Wl,--force-group-allocation
      -Wl,--whole-archive $<TARGET_FILE:${code}> -Wl,--no-whole-archive ${archives} -o ${object}.all
    # GCC's "unique" symbols can be made local only by way of weak ones.
    COMMAND ${CMAKE_OBJCOPY} --wildcard --weaken-symbol=_Z* ${leave_strong} ${object}.all
    COMMAND ${CMAKE_OBJCOPY} --wildcard --localize-hidden ${keep} ${object}.all ${object}
    DEPENDS ${code} ${ARGN}
    BYPRODUCTS ${object}.all
    COMMENT "Linking lib${name}.a's one object"
    VERBATIM)
  # To find a program's file for a custom command, CMake also reads these sources with no CONFIG.
  set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/${name}.o PROPERTIES GENERATED ON)
  add_library(${target} STATIC ${object})
  target_link_options(${target} INTERFACE LINKER:-z,nodelete)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} LINKER_LANGUAGE CXX
    ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
endfunction()
