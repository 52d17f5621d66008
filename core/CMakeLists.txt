# The one part of the library that crosswarp-cc shares.
add_library(crosswarp_protocol OBJECT compiler_protocol.cpp)
target_include_directories(crosswarp_protocol PUBLIC ${PROJECT_SOURCE_DIR})

crosswarp_sanitize_folder()

# Users' files, which the library and the command read and write in the same way.
add_library(crosswarp_data OBJECT data/files.cpp data/npy.cpp data/python_literal.cpp)
target_include_directories(crosswarp_data PRIVATE ${PROJECT_SOURCE_DIR} include)
target_link_libraries(crosswarp_data PRIVATE fmt::fmt)

# All of the library's code. backends/ and kernels/ add their sources to it, and the unit tests link
# it to reach what the shared library hides.
add_library(crosswarp_internal STATIC
  $<TARGET_OBJECTS:crosswarp_data>
  $<TARGET_OBJECTS:crosswarp_protocol>
  access_order.cpp
  architectures.cpp
  arguments.cpp
  array_files.cpp
  array_state.cpp
  buffer.cpp
  cache.cpp
  compile.cpp
  compiler_client.cpp
  compiler_process.cpp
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
set_source_files_properties(configuration.cpp PROPERTIES
  COMPILE_DEFINITIONS CROSSWARP_VERSION="${PROJECT_VERSION}")
target_include_directories(crosswarp_internal PUBLIC ${PROJECT_SOURCE_DIR} include)
target_link_libraries(crosswarp_internal PUBLIC fmt::fmt Threads::Threads ${CMAKE_DL_LIBS})

add_library(crosswarp SHARED $<TARGET_OBJECTS:crosswarp_internal> $<TARGET_OBJECTS:crosswarp_protocol>)
add_library(crosswarp::crosswarp ALIAS crosswarp)
target_include_directories(crosswarp PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_compile_features(crosswarp PUBLIC cxx_std_20)
target_link_libraries(crosswarp PRIVATE crosswarp_internal)
target_link_options(crosswarp PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:-z,nodelete)
set_target_properties(crosswarp PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION 0 LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
if(NOT CROSSWARP_SANITIZE)
  target_link_options(crosswarp PRIVATE LINKER:--no-undefined)
endif()
