find_package(doctest REQUIRED)

add_executable(crosswarp-check-tests check_test.cpp)
target_include_directories(crosswarp-check-tests PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(crosswarp-check-tests PRIVATE crosswarp::crosswarp doctest::doctest fmt::fmt)
target_compile_options(crosswarp-check-tests PRIVATE -O0)
crosswarp_embed_files(crosswarp-check-tests planted_bugs FILES planted.cl planted.cu)

add_test(NAME check COMMAND crosswarp-check-tests)

# A sample of the conformance suite, which launches a GPU's kernels from each family of the library.
set(library_cases "a float sum has*" "a graph of a sort*" "an expression is reduced*" "gemm keeps all*"
  "gemm of bytes*" "GEMV is right*" "the rows of a positive*" "transpose takes views*")
list(LENGTH library_cases count)
list(JOIN library_cases "," filter)
add_test(NAME check.library COMMAND crosswarp-conformance --test-case=${filter})
set_tests_properties(check.library PROPERTIES
  ENVIRONMENT "CROSSWARP_TEST_DEVICES=check/tuning=gpu;CROSSWARP_TEST_SMALL=1"
  PASS_REGULAR_EXPRESSION "test cases: +${count} \\| +${count} passed" FAIL_REGULAR_EXPRESSION "warning")
