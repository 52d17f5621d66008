target_sources(crosswarp_compiler PRIVATE
  clang_setup.cpp
  host_code.cpp
  includes.cpp
  interface.cpp
  parse.cpp
  respell.cpp
  translation.cpp
)

set(cuda_options "")
foreach(file IN ITEMS common.options cuda.options)
  file(STRINGS ${file} options REGEX "^-")
  list(APPEND cuda_options ${options})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
endforeach()

# The CUDA prelude, precompiled for the CPU and for plain OpenCL. clang_setup.cpp finds each by the
# macros in its name.
set(preludes "")
foreach(name IN ITEMS LIBCLC LIBCLC-SHORT_PRELUDE LOOSE_MATH-SHORT_PRELUDE)
  string(REGEX REPLACE "([A-Z_]+)-?" "-D__CROSSWARP_\\1__=1;" macros ${name})
  list(APPEND preludes ${CMAKE_CURRENT_BINARY_DIR}/${name}.pch)
  add_custom_command(OUTPUT ${name}.pch
    COMMAND ${CROSSWARP_CLANG} -cc1 -triple nvptx64-nvidia-cuda -target-cpu sm_75
      -target-feature +ptx80 ${cuda_options} -D__CUDA_ARCH__=700 ${macros}
      -emit-pch -fno-pch-timestamp -relocatable-pch -isysroot ${device_include_root}
      -isystem ${device_include_root} ${device_include_root}/cuda.h -o ${name}.pch
    DEPENDS ${device_header_paths} common.options cuda.options
    VERBATIM)
endforeach()
add_custom_target(crosswarp_preludes DEPENDS ${preludes})
add_dependencies(crosswarp_compiler crosswarp_preludes)
crosswarp_embed_files(crosswarp_compiler clang_inputs
  FILES common.options cuda.options opencl.options ${preludes})
