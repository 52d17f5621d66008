option(CROSSWARP_CUDA "Build the CUDA backend if the toolkit's headers are found" ON)

function(crosswarp_has_cuda_headers result folder)
  foreach(header IN ITEMS cudaTypedefs.h cublas_api.h nvrtc.h)
    if(NOT EXISTS ${folder}/${header})
      set(${result} FALSE PARENT_SCOPE)
      return()
    endif()
  endforeach()
  file(STRINGS ${folder}/cuda.h version REGEX "^#define CUDA_VERSION [0-9]+")
  string(REGEX MATCH "[0-9]+" version "${version}")
  if(NOT version GREATER_EQUAL 12000)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

# FindCUDAToolkit insists on libraries and a compiler, and only the headers are needed.
if(CROSSWARP_CUDA)
  find_program(nvcc nvcc NO_CACHE)
  if(nvcc)
    file(REAL_PATH ${nvcc} nvcc)
    cmake_path(SET beside_nvcc NORMALIZE ${nvcc}/../..)
  endif()
  find_path(CROSSWARP_CUDA_INCLUDE_DIR cuda.h
    HINTS ENV CUDA_PATH ENV CUDA_HOME ${beside_nvcc}
    PATHS /usr/local/cuda /opt/cuda
    PATH_SUFFIXES include
    VALIDATOR crosswarp_has_cuda_headers
    DOC "The folder of the CUDA toolkit's headers")
endif()

if(NOT CROSSWARP_CUDA)
  set(absence "CROSSWARP_CUDA was off")
elseif(NOT CROSSWARP_CUDA_INCLUDE_DIR)
  set(absence "the headers of a CUDA toolkit, 12.0 or newer, were not found")
endif()

if(absence)
  message(STATUS "CUDA backend: left out, because ${absence}")
  target_sources(crosswarp_internal PRIVATE absent.cpp)
  set_source_files_properties(absent.cpp TARGET_DIRECTORY crosswarp_internal
    PROPERTIES COMPILE_DEFINITIONS "CROSSWARP_CUDA_ABSENCE=\"${absence}\"")
  return()
endif()

message(STATUS "CUDA backend: built with the headers in ${CROSSWARP_CUDA_INCLUDE_DIR}")
# Apart, so that only this folder sees the toolkit, which has its own copy of OpenCL's headers.
crosswarp_sanitize_folder()
add_library(crosswarp_cuda OBJECT
  blas.cpp
  constant_copies.cpp
  device.cpp
  driver.cpp
  graph.cpp
  memory.cpp
  nvrtc.cpp
  nvrtc_files.cpp
  nvrtc_text.cpp
  program.cpp
  ptx_symbols.cpp
  queue.cpp
  vendor_program.cpp)
target_include_directories(crosswarp_cuda
  PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/core/include)
target_include_directories(crosswarp_cuda SYSTEM PRIVATE ${CROSSWARP_CUDA_INCLUDE_DIR})
target_link_libraries(crosswarp_cuda PRIVATE crosswarp_fmt)
crosswarp_embed_files(crosswarp_cuda nvrtc_headers
  BASE ${CMAKE_CURRENT_SOURCE_DIR}/nvrtc_headers FILES c_library.h cpp_library.h)
target_sources(crosswarp_internal PRIVATE $<TARGET_OBJECTS:crosswarp_cuda>)
