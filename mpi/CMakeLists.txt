# crosswarp::mpi is a library of its own, so that libcrosswarp.so starts where MPI is absent.
crosswarp_sanitize_folder()

add_library(crosswarp_mpi_code STATIC communicator.cpp devices.cpp session.cpp staging.cpp)
target_include_directories(crosswarp_mpi_code PRIVATE include ${PROJECT_SOURCE_DIR})
target_compile_definitions(crosswarp_mpi_code PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
target_link_libraries(crosswarp_mpi_code PRIVATE crosswarp::crosswarp crosswarp_fmt MPI::MPI_C)

if(crosswarp_is_static)
  crosswarp_static_library(crosswarp_mpi crosswarp-mpi crosswarp_mpi_code crosswarp_fmt)
  # The project that finds the installed package may not have enabled C.
  target_link_libraries(crosswarp_mpi INTERFACE
    $<LINK_ONLY:$<BUILD_INTERFACE:MPI::MPI_C>$<INSTALL_INTERFACE:MPI::MPI_CXX>>)
else()
  crosswarp_shared_library(crosswarp_mpi crosswarp-mpi crosswarp_mpi_code)
endif()
target_include_directories(crosswarp_mpi
  INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(crosswarp_mpi INTERFACE crosswarp::crosswarp)
add_library(crosswarp::mpi ALIAS crosswarp_mpi)
