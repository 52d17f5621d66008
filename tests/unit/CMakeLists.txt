# Tests of the library's insides. Each PART_test.cpp is a test of its own.
find_package(doctest REQUIRED)
file(GLOB tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.cpp)

add_executable(crosswarp-unit main.cpp ${tests})
target_link_libraries(crosswarp-unit PRIVATE crosswarp_internal doctest::doctest)
target_compile_definitions(crosswarp-unit PRIVATE DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
target_compile_options(crosswarp-unit PRIVATE -O0)

foreach(file IN LISTS tests)
  string(REPLACE "_test.cpp" "" part ${file})
  add_test(NAME unit.${part} COMMAND crosswarp-unit --source-file=*/${file})
  set_tests_properties(unit.${part} PROPERTIES FAIL_REGULAR_EXPRESSION "test cases: +0 ")
endforeach()
