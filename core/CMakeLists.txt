crosswarp_sanitize_folder()

# fmt without its shared library, for all that is installed. Version 9 is compiled once; any other
# is used as headers alone, which is slower to build.
add_library(crosswarp_fmt STATIC fmt_library.cpp)
if(fmt_VERSION MATCHES "^9\\.")
  target_compile_definitions(crosswarp_fmt
    PUBLIC $<TARGET_PROPERTY:fmt::fmt,INTERFACE_COMPILE_DEFINITIONS>)
  target_include_directories(crosswarp_fmt
    SYSTEM PUBLIC $<TARGET_PROPERTY:fmt::fmt,INTERFACE_INCLUDE_DIRECTORIES>)
else()
  target_link_libraries(crosswarp_fmt PUBLIC fmt::fmt-header-only)
endif()

# Users' files, which the library and the command read and write in the same way.
add_library(crosswarp_data OBJECT data/files.cpp data/npy.cpp data/python_literal.cpp)
target_include_directories(crosswarp_data PRIVATE ${PROJECT_SOURCE_DIR} include)
target_link_libraries(crosswarp_data PRIVATE crosswarp_fmt)

# All of the library's code. backends/ and kernels/ add their sources to it, and the unit tests link
# it to reach what the shared library hides.
add_library(crosswarp_internal STATIC
  $<TARGET_OBJECTS:crosswarp_data>
  access_order.cpp
  architectures.cpp
  arguments.cpp
  array_files.cpp
  array_state.cpp
  buffer.cpp
  cache.cpp
  compile.cpp
  compiler_client.cpp
  compiler_location.cpp
  compiler_process.cpp
  compiler_protocol.cpp
  configuration.cpp
  contest.cpp
  device.cpp
  device_catalogue.cpp
  device_copy.cpp
  device_printf.cpp
  device_spec.cpp
  error.cpp
  files.cpp
  graph.cpp
  hash.cpp
  kernel.cpp
  launch.cpp
  memory_pool.cpp
  messages.cpp
  occupancy.cpp
  pending_uses.cpp
  pipeline.cpp
  process.cpp
  program.cpp
  queue.cpp
  queue_state.cpp
  recording.cpp
  scalar_conversion.cpp
  shared_library.cpp
  source.cpp
  texture.cpp
  trace.cpp
  traced_queue.cpp
  tune.cpp
  tuning_store.cpp
  types.cpp
  wording.cpp)
add_subdirectory(bundle)
set_source_files_properties(configuration.cpp PROPERTIES
  COMPILE_DEFINITIONS CROSSWARP_VERSION="${PROJECT_VERSION}")
target_include_directories(crosswarp_internal PUBLIC ${PROJECT_SOURCE_DIR} include)
target_link_libraries(crosswarp_internal PUBLIC crosswarp_fmt Threads::Threads ${CMAKE_DL_LIBS})

# Where crosswarp-cc will be.
set(places CROSSWARP_BIN_FROM_LIB="${crosswarp_bin_from_lib}")
if(NOT PROJECT_IS_TOP_LEVEL)
  list(APPEND places CROSSWARP_PARENT_BUILD_FOLDER="${CMAKE_BINARY_DIR}"
    CROSSWARP_BUILT_CC_FOLDER="$<TARGET_FILE_DIR:crosswarp-cc>")
endif()
set_source_files_properties(compiler_location.cpp PROPERTIES COMPILE_DEFINITIONS "${places}")

# crosswarp::crosswarp is shared unless BUILD_SHARED_LIBS is off. crosswarp::static never is.
set(code crosswarp_internal crosswarp_kernel_sources crosswarp_fmt)
set(system_libraries Threads::Threads ${CMAKE_DL_LIBS})
if(CROSSWARP_ZSTD MATCHES "\\.a$")
  list(APPEND code crosswarp_zstd)
else()
  list(APPEND system_libraries ${CROSSWARP_ZSTD})
endif()
if(crosswarp_is_static)
  crosswarp_static_library(crosswarp crosswarp ${code})
  target_link_libraries(crosswarp INTERFACE ${system_libraries})
  add_library(crosswarp_static INTERFACE)
  target_link_libraries(crosswarp_static INTERFACE crosswarp)
else()
  crosswarp_shared_library(crosswarp crosswarp crosswarp_internal)
  crosswarp_static_library(crosswarp_static crosswarp ${code})
  target_link_libraries(crosswarp_static INTERFACE ${system_libraries})
endif()
foreach(target IN ITEMS crosswarp crosswarp_static)
  target_include_directories(${target}
    INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
  target_compile_features(${target} INTERFACE cxx_std_20)
endforeach()
add_library(crosswarp::crosswarp ALIAS crosswarp)
add_library(crosswarp::static ALIAS crosswarp_static)
