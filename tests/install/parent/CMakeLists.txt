# A project that adds Crosswarp's sources to its own, and must find its settings as it left them.
cmake_minimum_required(VERSION 3.25)
project(parent VERSION 2.0 LANGUAGES CXX C)
enable_testing()

get_directory_property(cache_before CACHE_VARIABLES)
add_subdirectory(${SOURCE} crosswarp)
add_executable(application ${SOURCE}/samples/consumer/matrix.cpp)
target_link_libraries(application PRIVATE crosswarp::crosswarp)
add_executable(embedded EXCLUDE_FROM_ALL ${SOURCE}/samples/consumer/embedded.cpp)
target_link_libraries(embedded PRIVATE crosswarp::crosswarp)
crosswarp_embed(embedded ${SOURCE}/samples/consumer/square.cu)

# Beside Crosswarp's own entries, find_package notes what it has found.
get_directory_property(added CACHE_VARIABLES)
list(REMOVE_ITEM added ${cache_before})
list(FILTER added EXCLUDE REGEX "^(CROSSWARP_|crosswarp_|FIND_PACKAGE_MESSAGE|CMAKE_HAVE_LIBC_PTH)")
list(FILTER added EXCLUDE REGEX "^(fmt|nlohmann_json|CLI11)_DIR$")
if(added OR CMAKE_BUILD_TYPE)
  message(FATAL_ERROR "the parent's cache gained: ${added} ${CMAKE_BUILD_TYPE}")
endif()
