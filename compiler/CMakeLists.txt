set(CROSSWARP_PREBUILT_CC "" CACHE FILEPATH "A crosswarp-cc of these sources, to use and not build")
if(CROSSWARP_PREBUILT_CC)
  # Through a link it is the same build of the compiler, and so has the same entries in a cache.
  set(link ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/crosswarp-cc)
  file(MAKE_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
  file(CREATE_LINK ${CROSSWARP_PREBUILT_CC} ${link} SYMBOLIC)
  add_executable(crosswarp-cc IMPORTED GLOBAL)
  set_target_properties(crosswarp-cc PROPERTIES IMPORTED_LOCATION ${link})
  return()
endif()

include(${PROJECT_SOURCE_DIR}/cmake/llvm_archives.cmake)

# LLVM's headers change their allocators under a sanitizer, and its archives were built without.
if(NOT PROJECT_IS_TOP_LEVEL)
  add_compile_options(-fno-sanitize=all)
  add_link_options(-fno-sanitize=all)
endif()

# Everything but main, so that tests can run a pass alone.
add_library(crosswarp_compiler STATIC
  compile.cpp failure.cpp without_polly.cpp ${PROJECT_SOURCE_DIR}/core/compiler_protocol.cpp)
target_include_directories(crosswarp_compiler PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(crosswarp_compiler PUBLIC crosswarp_llvm)
# LLVM's archives ask for this only after the linker has left ours.
target_link_options(crosswarp_compiler INTERFACE LINKER:--undefined=_Z18getPollyPluginInfov)
# A compile spends its time inside LLVM, so optimising this code harder only slows the build.
target_compile_options(crosswarp_compiler PRIVATE $<$<NOT:$<CONFIG:Debug>>:-Og>)

find_program(CROSSWARP_CLANG NAMES clang++ PATHS ${llvm_binary_folder} NO_DEFAULT_PATH REQUIRED)

add_subdirectory(headers)
add_subdirectory(frontend)
add_subdirectory(passes)
add_subdirectory(targets/cpu)
add_subdirectory(targets/opencl)
add_subdirectory(targets/ptx)

add_executable(crosswarp-cc command_line.cpp main.cpp)
target_link_libraries(crosswarp-cc PRIVATE crosswarp_compiler)
target_compile_options(crosswarp-cc PRIVATE $<$<NOT:$<CONFIG:Debug>>:-Og>)
# Relocating LLVM's tables would add a third to the time that the compiler takes to start.
target_link_options(crosswarp-cc PRIVATE -no-pie)
