# Every build has the targets and sweeps their seeds. The fuzz preset gives them to libFuzzer too.
add_library(crosswarp_fuzz_targets OBJECT
  bundle.cpp
  cache.cpp
  device_spec.cpp
  libfuzzer.cpp
  npy.cpp
  target.cpp
  tuning.cpp)
target_link_libraries(crosswarp_fuzz_targets PUBLIC crosswarp_internal crosswarp_zstd)

add_executable(crosswarp-fuzz-sweep sweep.cpp)
target_link_libraries(crosswarp-fuzz-sweep PRIVATE crosswarp_fuzz_targets)
add_test(NAME fuzz.sweep COMMAND crosswarp-fuzz-sweep)

if(CROSSWARP_SANITIZE MATCHES fuzzer)
  add_executable(crosswarp-fuzz)
  target_link_libraries(crosswarp-fuzz PRIVATE crosswarp_fuzz_targets)
  target_link_options(crosswarp-fuzz PRIVATE -fsanitize=fuzzer)
else()
  target_compile_options(crosswarp_fuzz_targets PRIVATE -O0)
  target_compile_options(crosswarp-fuzz-sweep PRIVATE -O0)
endif()
