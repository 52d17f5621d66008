# A project of its own that uses Crosswarp. Copy the folder, then build it with an installed copy:
#
#   cmake -B build -DCMAKE_PREFIX_PATH=/where/crosswarp/is && cmake --build build
#
# or let it fetch and build one:
#
#   cmake -B build -DCROSSWARP_REPOSITORY=URL -DCROSSWARP_REVISION=COMMIT && cmake --build build
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)

set(CROSSWARP_REPOSITORY "" CACHE STRING "Crosswarp's git URL; empty to use an installed copy")
set(CROSSWARP_REVISION main CACHE STRING "The commit, tag or branch to fetch")
if(CROSSWARP_REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(crosswarp
    GIT_REPOSITORY ${CROSSWARP_REPOSITORY} GIT_TAG ${CROSSWARP_REVISION})
  FetchContent_MakeAvailable(crosswarp)
else()
  find_package(crosswarp 0.1 REQUIRED)
endif()

add_executable(matrix matrix.cpp)
target_link_libraries(matrix PRIVATE crosswarp::crosswarp)

add_executable(reduction reduction.cpp)
target_link_libraries(reduction PRIVATE crosswarp::crosswarp)

add_executable(embedded embedded.cpp)
target_link_libraries(embedded PRIVATE crosswarp::crosswarp)
# Without `LIBRARY none`, gemm and the reductions would be embedded too.
crosswarp_embed(embedded square.cu INSTANCES "square<int>" LIBRARY none)
