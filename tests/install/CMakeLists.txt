# Crosswarp as its users get it: installed, packed, or inside another project. `check` has the tests.

set(environment
  BUILD=${PROJECT_BINARY_DIR}
  CLANG=${CROSSWARP_CLANG}
  CMAKE=${CMAKE_COMMAND}
  CMAKE_GENERATOR=${CMAKE_GENERATOR}
  CXX=${CMAKE_CXX_COMPILER}
  WORK=${CMAKE_CURRENT_BINARY_DIR})

function(crosswarp_install_test part)
  add_test(NAME install.${part} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check ${part})
  set_tests_properties(install.${part} PROPERTIES
    ENVIRONMENT "${environment}" SKIP_RETURN_CODE 77 ${ARGN})
endfunction()

crosswarp_install_test(prefix FIXTURES_SETUP prefix RESOURCE_LOCK install_manifest)
foreach(part IN ITEMS binaries conform consumer cuda_application finder headers pkg_config)
  crosswarp_install_test(${part} FIXTURES_REQUIRED prefix)
endforeach()
crosswarp_install_test(deb RESOURCE_LOCK install_manifest)
crosswarp_install_test(subproject)

# Never built here: it puts the other projects' sources where clang-tidy and editors find them.
file(GLOB sources ${PROJECT_SOURCE_DIR}/samples/consumer/*.cpp)
add_library(crosswarp_consumer_sources OBJECT EXCLUDE_FROM_ALL ${sources} finder/rank.cpp)
set_target_properties(crosswarp_consumer_sources PROPERTIES UNITY_BUILD OFF)
target_include_directories(crosswarp_consumer_sources PRIVATE ${PROJECT_SOURCE_DIR}/mpi/include)
target_link_libraries(crosswarp_consumer_sources PRIVATE crosswarp::crosswarp)
