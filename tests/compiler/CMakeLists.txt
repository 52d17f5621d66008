# One executable. Each PART_test.cpp is also a test of its own, so that parts run side by side.
find_package(doctest REQUIRED)
file(GLOB tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.cpp)

add_executable(crosswarp-compiler-tests
  compile_source.cpp every_kernel.cpp main.cpp tools.cpp ${tests})
target_link_libraries(crosswarp-compiler-tests PRIVATE
  crosswarp_compiler crosswarp_test_kernels doctest::doctest fmt::fmt)
target_include_directories(crosswarp-compiler-tests PRIVATE ${PROJECT_SOURCE_DIR}/core/include)
target_compile_definitions(crosswarp-compiler-tests PRIVATE DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
target_compile_options(crosswarp-compiler-tests PRIVATE -O0)

set(library_folder ${PROJECT_SOURCE_DIR}/kernels)
file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS ${library_folder}/*.cu ${library_folder}/*.cuh)
crosswarp_embed_files(crosswarp-compiler-tests library_kernels BASE ${library_folder}
  FILES ${library_sources})

foreach(test IN LISTS tests)
  string(REGEX REPLACE "_test\\.cpp$" "" part ${test})
  add_test(NAME compiler.${part} COMMAND crosswarp-compiler-tests --source-file=*/${test})
endforeach()
# Without these libraries that part checks nothing.
set_tests_properties(compiler.amd PROPERTIES SKIP_REGULAR_EXPRESSION "rocm-device-libs is not installed")
