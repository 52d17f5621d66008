# What `cpack` makes: a tarball and, on Debian and its relatives, a .deb.

set(CPACK_GENERATOR TGZ)
if(EXISTS /etc/debian_version)
  list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_PACKAGE_FILE_NAME crosswarp-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_VENDOR Crosswarp)
if(NOT CPACK_PACKAGE_CONTACT)
  set(CPACK_PACKAGE_CONTACT Crosswarp)
endif()
set(CPACK_PACKAGE_DESCRIPTION "\
Runs a kernel that was written once on NVIDIA GPUs through CUDA, on any
OpenCL device, or on the CPU. Drivers are loaded when they are first used.
This package has the library, its headers, the kernel compiler and the
command crosswarp.")
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/before_packing.cmake)
set(CPACK_CROSSWARP_MISSING_NOTICES "${crosswarp_missing_notices}")

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
# The library loads these with dlopen, and does without. before_packing.cmake finds the rest.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "ocl-icd-libopencl1 | libopencl1, libclblast1, libopenblas0")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "opencl-icd, libcuda1")
if(NOT crosswarp_is_static)
  file(WRITE ${staged}/triggers "activate-noawait ldconfig\n")
  set(provider "${PROJECT_VERSION_MAJOR} crosswarp (>= ${PROJECT_VERSION})")
  file(WRITE ${staged}/shlibs "libcrosswarp ${provider}\nlibcrosswarp-mpi ${provider}\n")
  set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${staged}/triggers ${staged}/shlibs)
  set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
endif()

include(CPack)
