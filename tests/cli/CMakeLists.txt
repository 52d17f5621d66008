# Tests of the programs that users run: the command and the samples.
find_package(doctest REQUIRED)

# The manual's tests use these too.
add_library(crosswarp_workspace STATIC main.cpp workspace.cpp)
target_link_libraries(crosswarp_workspace PUBLIC crosswarp_cli_data doctest::doctest)
target_compile_definitions(crosswarp_workspace PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
target_compile_options(crosswarp_workspace PUBLIC -O0)
crosswarp_embed_files(crosswarp_workspace cli_test_kernels FILES arguments.cu local_sum.cl)
add_dependencies(crosswarp_workspace crosswarp_cli)

add_executable(crosswarp-cli-tests
  agreement_test.cpp
  compile_test.cpp
  conform_test.cpp
  debugger_test.cpp
  input_test.cpp
  npy_test.cpp
  numbers_test.cpp
  reports_test.cpp
  run_test.cpp
  settings_test.cpp
  usage_test.cpp)
target_link_libraries(crosswarp-cli-tests PRIVATE crosswarp_workspace nlohmann_json::nlohmann_json)
if(CROSSWARP_BUILD_SAMPLES)
  target_sources(crosswarp-cli-tests PRIVATE samples_test.cpp)
  add_test(NAME samples COMMAND crosswarp-cli-tests --test-suite=samples)
endif()
add_test(NAME cli COMMAND crosswarp-cli-tests --test-suite-exclude=samples,debugger)
add_test(NAME debugger COMMAND crosswarp-cli-tests --test-suite=debugger)
set_tests_properties(debugger PROPERTIES SKIP_REGULAR_EXPRESSION "skipped: gdb")
add_test(NAME cli.conform COMMAND crosswarp_cli conform counters --device cpu --small)
