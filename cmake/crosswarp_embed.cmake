# crosswarp_embed(<target> [<file>...]
#   [INSTANCES <instance>...] [DEFINES <name>[=<value>]...] [INCLUDE_DIRS <folder>...]
#   [BLOCKS [<kernel>=]<x>[,<y>[,<z>]]...] [TARGETS <name>...] [LIBRARY <operation>...]
#   [PREFIX <text>] [FAST_MATH] [DEBUG] [NO_SOURCE])
#
# Compiles kernels while <target> builds, and links them into it. docs/bundles.md has the rest.

cmake_policy(PUSH)
cmake_policy(VERSION 3.20...3.25)

# Adds to `target` the source that `crosswarp bundle <word>...` writes. Targets that ask for the same
# words share it, which spares them compiling the library's kernels twice.
function(_crosswarp_add_bundle target title files)
  string(SHA256 key "${files};${ARGN}")
  string(SUBSTRING ${key} 0 12 key)
  set(name crosswarp_bundle_${key})
  set(folder "${CMAKE_BINARY_DIR}/crosswarp_bundles")
  set(source "${folder}/${name}.cpp")

  if(NOT TARGET ${name})
    add_custom_command(OUTPUT "${source}"
      COMMAND "${CMAKE_COMMAND}" -E make_directory "${folder}"
      COMMAND "${CMAKE_COMMAND}" -E env "CROSSWARP_CC=$<TARGET_FILE:crosswarp::cc>"
        "$<TARGET_FILE:crosswarp::cli>" bundle ${files} ${ARGN}
        -o "${source}" --depfile "${folder}/${name}.d" --symbol ${name}
      DEPENDS ${files} "$<TARGET_FILE:crosswarp::cli>" "$<TARGET_FILE:crosswarp::cc>"
        "$<TARGET_FILE:crosswarp::crosswarp>"
      DEPFILE "${folder}/${name}.d"
      COMMENT "Compiling ${title} for every device"
      COMMAND_EXPAND_LISTS VERBATIM)
    add_custom_target(${name} DEPENDS "${source}")
  endif()

  add_dependencies(${target} ${name})
  target_sources(${target} PRIVATE "${source}")
  set_source_files_properties("${source}" TARGET_DIRECTORY ${target} PROPERTIES
    GENERATED ON SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON SKIP_AUTOGEN ON)
  get_target_property(type ${target} TYPE)
  if(type STREQUAL "STATIC_LIBRARY")
    # Nothing refers to the object, so the linker would leave it in the archive.
    target_link_options(${target} INTERFACE LINKER:--undefined=${name})
  endif()
endfunction()

# Appends <flag><item> to the list `words` for each item. A generator expression may give any number.
function(_crosswarp_add_words flag)
  foreach(item IN LISTS ARGN)
    if(item MATCHES "^\\$<.*>$")
      list(APPEND words "$<$<BOOL:${item}>:${flag}$<JOIN:${item},$<SEMICOLON>${flag}>>")
    else()
      list(APPEND words "${flag}${item}")
    endif()
  endforeach()
  set(words "${words}" PARENT_SCOPE)
endfunction()

function(_crosswarp_make_absolute list)
  set(paths "")
  foreach(path IN LISTS ${list})
    if(NOT path MATCHES "^\\$<")
      cmake_path(ABSOLUTE_PATH path NORMALIZE)
    endif()
    list(APPEND paths "${path}")
  endforeach()
  set(${list} "${paths}" PARENT_SCOPE)
endfunction()

function(crosswarp_embed target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "FAST_MATH;DEBUG;NO_SOURCE" "PREFIX"
    "INSTANCES;DEFINES;INCLUDE_DIRS;BLOCKS;TARGETS;LIBRARY")
  if(NOT TARGET ${target})
    message(FATAL_ERROR "crosswarp_embed: there is no target ${target}; add it first")
  endif()
  get_target_property(type ${target} TYPE)
  if(NOT type MATCHES "^(EXECUTABLE|(STATIC|SHARED|MODULE|OBJECT)_LIBRARY)$")
    message(FATAL_ERROR "crosswarp_embed: ${target} compiles no code, so it can hold no kernels")
  endif()
  if(NOT arg_LIBRARY)
    set(arg_LIBRARY default)
  endif()

  set(words "")
  _crosswarp_add_words(--target= ${arg_TARGETS})
  set(target_words "${words}")

  # The library's kernels are a bundle of their own, which no edit of the application's touches.
  list(REMOVE_ITEM arg_LIBRARY none)
  if(arg_LIBRARY)
    list(SORT arg_LIBRARY)
    _crosswarp_add_words(--library= ${arg_LIBRARY})
    list(JOIN arg_LIBRARY ", " title)
    _crosswarp_add_bundle(${target} "Crosswarp's kernels (${title})" "" ${words})
  endif()

  set(files "${arg_UNPARSED_ARGUMENTS}")
  if(NOT files)
    if(NOT arg_LIBRARY OR arg_INSTANCES OR arg_DEFINES OR arg_INCLUDE_DIRS OR arg_BLOCKS)
      message(FATAL_ERROR "crosswarp_embed: name the files of kernels right after ${target}")
    endif()
    return()
  endif()
  list(JOIN files ", " title)
  _crosswarp_make_absolute(files)
  _crosswarp_make_absolute(arg_INCLUDE_DIRS)
  list(TRANSFORM arg_DEFINES REPLACE "^-D" "")

  set(words ${target_words} --library=none)
  _crosswarp_add_words(--instance= ${arg_INSTANCES})
  _crosswarp_add_words(-D ${arg_DEFINES})
  _crosswarp_add_words(-I ${arg_INCLUDE_DIRS})
  _crosswarp_add_words(--block= ${arg_BLOCKS})
  _crosswarp_add_words(--prefix= ${arg_PREFIX})
  foreach(flag IN ITEMS FAST_MATH DEBUG NO_SOURCE)
    if(arg_${flag})
      string(TOLOWER --${flag} word)
      string(REPLACE _ - word ${word})
      list(APPEND words ${word})
    endif()
  endforeach()
  _crosswarp_add_bundle(${target} "${title}" "${files}" ${words})
endfunction()

cmake_policy(POP)
