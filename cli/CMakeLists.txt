crosswarp_sanitize_folder()
if(NOT TARGET CLI11::CLI11)
  find_package(CLI11 REQUIRED)
endif()

# How the command reads, writes and compares data, apart so that the tests can reach them.
add_library(crosswarp_cli_data STATIC agreement.cpp numbers.cpp $<TARGET_OBJECTS:crosswarp_data>)
target_include_directories(crosswarp_cli_data PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(crosswarp_cli_data PUBLIC crosswarp::crosswarp crosswarp_fmt)

# What `bench` times, apart so that the comparisons in bench/ can time it too.
add_library(crosswarp_bench_workloads STATIC
  workloads/gemm.cpp
  workloads/measuring.cpp
  workloads/primitives.cpp)
target_include_directories(crosswarp_bench_workloads PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(crosswarp_bench_workloads PUBLIC crosswarp::crosswarp)

# These only parse options and write reports. Optimising CLI11 and the JSON library for them would
# double the time that this folder takes to build.
add_library(crosswarp_cli_commands OBJECT
  bench.cpp
  bundle.cpp
  cache.cpp
  compile.cpp
  conform.cpp
  devices.cpp
  inspect.cpp
  main.cpp
  occupancy.cpp
  report.cpp
  roofline.cpp
  run.cpp
  tune.cpp)
target_compile_options(crosswarp_cli_commands PRIVATE -O0)
target_link_libraries(crosswarp_cli_commands PUBLIC
  crosswarp_bench_workloads crosswarp_cli_data CLI11::CLI11 nlohmann_json::nlohmann_json)

add_executable(crosswarp_cli bound_arguments.cpp ceilings.cpp values.cpp)
set_target_properties(crosswarp_cli PROPERTIES OUTPUT_NAME crosswarp)
target_link_libraries(crosswarp_cli PRIVATE crosswarp_cli_commands)
crosswarp_embed_files(crosswarp_cli ceiling_kernels FILES ceilings.cl)
