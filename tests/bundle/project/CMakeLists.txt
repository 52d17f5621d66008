# The application that embed_test.sh builds. Its kernels are in a static library.
cmake_minimum_required(VERSION 3.20)
project(application CXX)

# What find_package would give, from a build tree.
add_library(crosswarp::crosswarp UNKNOWN IMPORTED)
set_target_properties(crosswarp::crosswarp PROPERTIES IMPORTED_LOCATION ${LIBRARY}
  INTERFACE_INCLUDE_DIRECTORIES ${ROOT}/core/include INTERFACE_COMPILE_FEATURES cxx_std_20)
foreach(tool IN ITEMS cli cc)
  add_executable(crosswarp::${tool} IMPORTED)
  set_target_properties(crosswarp::${tool} PROPERTIES IMPORTED_LOCATION ${${tool}})
endforeach()
include(${ROOT}/cmake/crosswarp_embed.cmake)

add_compile_options(-Wall -Wextra -Wpedantic -Werror)
add_library(kernels STATIC)
target_link_libraries(kernels PUBLIC crosswarp::crosswarp)
target_compile_definitions(kernels PRIVATE TENS=4 HUNDREDS=1)
crosswarp_embed(kernels put.cu
  INSTANCES "put<int, 2>"
  DEFINES $<TARGET_PROPERTY:kernels,COMPILE_DEFINITIONS>
  INCLUDE_DIRS "my headers"
  BLOCKS 1
  TARGETS x86-64 opencl-local-memory
  LIBRARY none
  PREFIX mine/
  NO_SOURCE)

add_executable(application application.cpp)
target_link_libraries(application PRIVATE kernels)
