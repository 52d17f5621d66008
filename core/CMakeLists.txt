# The one part of the library that crosswarp-cc shares.
add_library(crosswarp_protocol OBJECT compiler_protocol.cpp)
target_include_directories(crosswarp_protocol PUBLIC ${PROJECT_SOURCE_DIR})

crosswarp_sanitize_folder()

# All of the library's code. backends/ and kernels/ add their sources to it, and the unit tests link
# it to reach what the shared library hides.
add_library(crosswarp_internal STATIC
  $<TARGET_OBJECTS:crosswarp_protocol>
  error.cpp
  shared_library.cpp)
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
