# Kernels that are compiled ahead of time, and then run with no compiler.
find_package(doctest REQUIRED)

add_executable(crosswarp-bundle-tests
  main.cpp
  embedded_test.cpp
  format_test.cpp
  library_test.cpp
  writing_test.cpp)
target_include_directories(crosswarp-bundle-tests PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(crosswarp-bundle-tests PRIVATE crosswarp::crosswarp doctest::doctest)
target_compile_definitions(crosswarp-bundle-tests PRIVATE DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
target_compile_options(crosswarp-bundle-tests PRIVATE -O0)
crosswarp_embed_files(crosswarp-bundle-tests stored_bundles FILES stored_v1.cwb)

# The library's kernels are those of the sample `embedded`, so the two share one compilation.
crosswarp_embed(crosswarp-bundle-tests shapes.cu reverse.cl
  INSTANCES "fill<int, 3>" "fill<double, 4>"
  DEFINES SCALE=7
  INCLUDE_DIRS include
  BLOCKS 256 places=16,4
  LIBRARY gemm:f32 reduce:f32)

function(crosswarp_bundle_test name suites device)
  add_test(NAME bundle.${name}
    COMMAND crosswarp-bundle-tests --test-suite=${suites} --device=${device})
  set_tests_properties(bundle.${name} PROPERTIES SKIP_RETURN_CODE 77
    FAIL_REGULAR_EXPRESSION "test cases: +0 ")
endfunction()

crosswarp_bundle_test(files format,writing cpu)
crosswarp_bundle_test(library library cpu)
foreach(device IN ITEMS cpu opencl cuda)
  crosswarp_bundle_test(${device} embedded ${device})
endforeach()

add_test(NAME bundle.cmake COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/embed_test.sh
  ${CMAKE_COMMAND} ${CMAKE_GENERATOR} ${CMAKE_CXX_COMPILER} $<TARGET_FILE:crosswarp::crosswarp>
  $<TARGET_FILE:crosswarp::cli> $<TARGET_FILE:crosswarp::cc>)
if(CROSSWARP_SANITIZE)
  set_tests_properties(bundle.cmake PROPERTIES ENVIRONMENT CXXFLAGS=-fsanitize=${CROSSWARP_SANITIZE})
endif()
