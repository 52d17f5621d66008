# crosswarp::mpi is a library of its own, so that libcrosswarp.so starts where MPI is absent.
crosswarp_sanitize_folder()

add_library(crosswarp_mpi SHARED communicator.cpp devices.cpp session.cpp staging.cpp)
add_library(crosswarp::mpi ALIAS crosswarp_mpi)
target_include_directories(crosswarp_mpi
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(crosswarp_mpi PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
target_link_libraries(crosswarp_mpi PUBLIC crosswarp::crosswarp PRIVATE fmt::fmt MPI::MPI_C)
target_link_options(crosswarp_mpi PRIVATE
  LINKER:--version-script=${PROJECT_SOURCE_DIR}/core/exports.map LINKER:-z,nodelete)
set_target_properties(crosswarp_mpi PROPERTIES
  OUTPUT_NAME crosswarp-mpi EXPORT_NAME mpi VERSION ${PROJECT_VERSION} SOVERSION 0)
