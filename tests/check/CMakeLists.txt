find_package(doctest REQUIRED)

add_executable(crosswarp-check-tests check_test.cpp)
target_include_directories(crosswarp-check-tests PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(crosswarp-check-tests PRIVATE crosswarp::crosswarp doctest::doctest fmt::fmt)
target_compile_options(crosswarp-check-tests PRIVATE -O0)
crosswarp_embed_files(crosswarp-check-tests planted_bugs FILES planted.cl planted.cu)

add_test(NAME check COMMAND crosswarp-check-tests)
