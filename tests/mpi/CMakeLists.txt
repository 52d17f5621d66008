# Ranks on this machine, which take turns over the devices of CROSSWARP_TEST_DEVICES.
find_package(doctest REQUIRED)

add_executable(crosswarp-mpi-tests ranks_test.cpp)
target_include_directories(crosswarp-mpi-tests PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(crosswarp-mpi-tests PRIVATE crosswarp::mpi doctest::doctest MPI::MPI_C)
target_compile_definitions(crosswarp-mpi-tests PRIVATE
  DOCTEST_CONFIG_SUPER_FAST_ASSERTS OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
target_compile_options(crosswarp-mpi-tests PRIVATE $<$<NOT:$<CONFIG:Debug>>:-Og>)

# Open MPI's own threads do not pass ThreadSanitizer, and it keeps memory until the process ends.
if(CROSSWARP_SANITIZE MATCHES thread)
  return()
endif()
set(ranks ${CMAKE_CURRENT_SOURCE_DIR}/local_ranks ${MPIEXEC_EXECUTABLE})
add_test(NAME mpi.two_ranks COMMAND ${ranks} 2 $<TARGET_FILE:crosswarp-mpi-tests>)
add_test(NAME mpi.three_ranks COMMAND ${ranks} 3 $<TARGET_FILE:crosswarp-mpi-tests>)
add_test(NAME mpi.failed_rank COMMAND ${ranks} 2 $<TARGET_FILE:crosswarp-mpi-tests> --give-up)
set_tests_properties(mpi.failed_rank PROPERTIES PASS_REGULAR_EXPRESSION "status 7\n")
set(names mpi.two_ranks mpi.three_ranks mpi.failed_rank)
if(CROSSWARP_BUILD_SAMPLES)
  add_test(NAME mpi.sample COMMAND ${ranks} 3 $<TARGET_FILE:mpi_product> cpu opencl,cpu)
  set_tests_properties(mpi.sample PROPERTIES PASS_REGULAR_EXPRESSION "are right.*status 0\n")
  list(APPEND names mpi.sample)
endif()
set_tests_properties(${names} PROPERTIES
  TIMEOUT 180 ENVIRONMENT_MODIFICATION "ASAN_OPTIONS=string_append::detect_leaks=0")
