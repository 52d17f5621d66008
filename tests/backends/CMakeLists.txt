# What only one backend has: its native objects, its options, and its driver's failings.
find_package(doctest REQUIRED)

add_executable(crosswarp-backend-tests main.cpp absence_test.cpp fault_test.cpp opencl_test.cpp)
target_link_libraries(crosswarp-backend-tests PRIVATE crosswarp_internal doctest::doctest)
target_compile_definitions(crosswarp-backend-tests PRIVATE DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
target_compile_options(crosswarp-backend-tests PRIVATE $<$<NOT:$<CONFIG:Debug>>:-Og>)

# Runs a suite in a process of its own. It is skipped if its DEVICE is missing.
function(crosswarp_backend_test name suite)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "DEVICE" "ENVIRONMENT")
  add_test(NAME backends.${name}
    COMMAND crosswarp-backend-tests --test-suite=${suite} --device=${arg_DEVICE})
  set_tests_properties(backends.${name} PROPERTIES SKIP_RETURN_CODE 77
    FAIL_REGULAR_EXPRESSION "test cases: +0 " ENVIRONMENT_MODIFICATION "${arg_ENVIRONMENT}")
endfunction()

crosswarp_backend_test(opencl opencl DEVICE opencl)
crosswarp_backend_test(opencl_without_driver no_opencl_driver
  ENVIRONMENT OCL_ICD_VENDORS=set:${CMAKE_CURRENT_BINARY_DIR} OCL_ICD_FILENAMES=unset:)
crosswarp_backend_test(opencl_without_device no_opencl_device DEVICE cpu
  ENVIRONMENT OCL_ICD_VENDORS=set:libpocl.so.2 OCL_ICD_FILENAMES=unset: POCL_DEVICES=set:none)
crosswarp_backend_test(opencl_listed_drivers listed_opencl_drivers)
crosswarp_backend_test(opencl_fault fault DEVICE opencl:nvidia)

target_sources(crosswarp-backend-tests PRIVATE amd_model_test.cpp)
crosswarp_embed_files(crosswarp-backend-tests amd_model FILES amd_model.cl amd_model.cu)
crosswarp_backend_test(amd_model amd_model)

add_library(crosswarp_fake_drivers MODULE fake_drivers/objects.cpp fake_drivers/opencl.cpp)
target_include_directories(crosswarp_fake_drivers PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_options(crosswarp_fake_drivers PRIVATE -O0)
target_link_options(crosswarp_fake_drivers PRIVATE LINKER:-soname,libcuda.so.1)
set_target_properties(crosswarp_fake_drivers PROPERTIES
  PREFIX "" OUTPUT_NAME fake_drivers LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_dependencies(crosswarp-backend-tests crosswarp_fake_drivers)
target_sources(crosswarp-backend-tests PRIVATE
  driver_faults_test.cpp driver_limits_test.cpp faked_device.cpp)
crosswarp_backend_test(fake_drivers fake_drivers)

if(NOT CROSSWARP_CUDA OR NOT CROSSWARP_CUDA_INCLUDE_DIR)
  crosswarp_backend_test(cuda_left_out no_cuda_backend)
  return()
endif()

set(cuda_tests cuda_test.cpp nvrtc_test.cpp occupancy_test.cpp)
target_sources(crosswarp-backend-tests PRIVATE ${cuda_tests})
target_sources(crosswarp_fake_drivers PRIVATE fake_drivers/cuda.cpp)
target_compile_definitions(crosswarp-backend-tests PRIVATE CROSSWARP_FAKES_CUDA)
foreach(target IN ITEMS crosswarp-backend-tests crosswarp_fake_drivers)
  target_include_directories(${target} SYSTEM PRIVATE ${CROSSWARP_CUDA_INCLUDE_DIR})
endforeach()

crosswarp_backend_test(architectures architectures)
crosswarp_backend_test(cuda cuda DEVICE cuda)
crosswarp_backend_test(cuda_fault fault DEVICE cuda)
crosswarp_backend_test(cuda_without_device no_cuda_device)
crosswarp_backend_test(cuda_old_driver old_cuda_driver)
crosswarp_backend_test(nvrtc nvrtc)
