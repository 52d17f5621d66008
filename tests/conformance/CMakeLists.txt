# One executable. Each PART_test.cpp is also a test of its own, so that parts run side by side.
find_package(doctest REQUIRED)
file(GLOB tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.cpp)
list(TRANSFORM tests REPLACE "_test\\.cpp$" "" OUTPUT_VARIABLE parts)
set(CROSSWARP_CONFORMANCE_PARTS "" CACHE STRING "The parts of the conformance suite, if not all")
if(CROSSWARP_CONFORMANCE_PARTS)
  set(parts ${CROSSWARP_CONFORMANCE_PARTS})
  list(TRANSFORM parts APPEND _test.cpp OUTPUT_VARIABLE tests)
endif()

add_executable(crosswarp-conformance main.cpp harness.cpp ${tests})
target_link_libraries(crosswarp-conformance PRIVATE
  crosswarp::crosswarp crosswarp_test_kernels doctest::doctest crosswarp_fmt Threads::Threads)
target_link_libraries(crosswarp-conformance PRIVATE crosswarp_kernel_sources)
target_compile_definitions(crosswarp-conformance PRIVATE DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
# Compiling the tests takes longer than running their references, which must not be contracted.
target_compile_options(crosswarp-conformance PRIVATE
  $<$<NOT:$<CONFIG:Debug>>:-Og> -ffp-contract=off)
list(JOIN parts "\",\"" quoted_parts)
set_source_files_properties(main.cpp PROPERTIES
  COMPILE_DEFINITIONS "CROSSWARP_CONFORMANCE_PARTS=\"${quoted_parts}\"")

foreach(part IN LISTS parts)
  add_test(NAME conformance.${part} COMMAND crosswarp-conformance ${part})
endforeach()
if(barriers IN_LIST parts)
  add_test(NAME conformance.small_stack COMMAND sh -c "ulimit -s 256 && exec \"$0\" \"$@\""
    $<TARGET_FILE:crosswarp-conformance> barriers "--test-case=*16 KiB each*")
  set_tests_properties(conformance.small_stack PROPERTIES FAIL_REGULAR_EXPRESSION "test cases: +0 ")
endif()

add_executable(crosswarp-process-probe process_probe.cpp)
target_link_libraries(crosswarp-process-probe PRIVATE crosswarp::crosswarp)
add_dependencies(crosswarp-conformance crosswarp-process-probe)
