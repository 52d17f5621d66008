# What `cmake --install` copies, in three components: crosswarp_runtime is what an application
# ships, crosswarp_tools the command, and crosswarp_development what a build needs.

include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/crosswarp)
set(staged ${PROJECT_BINARY_DIR}/package_files)
file(RELATIVE_PATH lib_from_bin ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})

set_target_properties(crosswarp_static PROPERTIES EXPORT_NAME static)
set_target_properties(crosswarp-cc PROPERTIES EXPORT_NAME cc)
set_target_properties(crosswarp_cli PROPERTIES EXPORT_NAME cli)

# `crosswarp conform` runs the suite that lies beside it.
set(suite "")
if(TARGET crosswarp-conformance)
  set(suite crosswarp-conformance crosswarp-process-probe)
endif()
set_target_properties(crosswarp_cli ${suite} PROPERTIES INSTALL_RPATH $ORIGIN/${lib_from_bin})
if(lib_from_bin STREQUAL "../lib" AND NOT CMAKE_CONFIGURATION_TYPES AND PROJECT_IS_TOP_LEVEL)
  # Otherwise CMake pads the built programs' paths with empty entries, which mean the current folder.
  set_target_properties(crosswarp_cli ${suite} PROPERTIES BUILD_WITH_INSTALL_RPATH ON)
endif()

set(library_places
  LIBRARY COMPONENT crosswarp_runtime NAMELINK_COMPONENT crosswarp_development
  ARCHIVE COMPONENT crosswarp_development
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS crosswarp crosswarp_static EXPORT crosswarp-targets ${library_places})
install(TARGETS crosswarp-cc EXPORT crosswarp-targets COMPONENT crosswarp_runtime)
install(TARGETS crosswarp_cli EXPORT crosswarp-targets COMPONENT crosswarp_tools)
if(suite)
  install(TARGETS ${suite} COMPONENT crosswarp_tools)
endif()
install(DIRECTORY core/include/ TYPE INCLUDE COMPONENT crosswarp_development)
install(FILES README.md TYPE DOC COMPONENT crosswarp_development)
install(DIRECTORY docs samples TYPE DOC COMPONENT crosswarp_development
  REGEX "/samples/(CMakeLists\\.txt|consumer/build)$" EXCLUDE)
install(EXPORT crosswarp-targets NAMESPACE crosswarp:: DESTINATION ${package_folder}
  COMPONENT crosswarp_development)

configure_file(${CMAKE_CURRENT_LIST_DIR}/crosswarp-config.cmake.in
  ${staged}/crosswarp-config.cmake @ONLY)
write_basic_package_version_file(${staged}/crosswarp-config-version.cmake
  COMPATIBILITY SameMajorVersion)
install(FILES ${staged}/crosswarp-config.cmake ${staged}/crosswarp-config-version.cmake
  cmake/crosswarp_embed.cmake DESTINATION ${package_folder} COMPONENT crosswarp_development)

# pkg-config's files name every folder by the way there from their own.
function(crosswarp_install_pkg_config name)
  set(prefix_from_here ${CMAKE_INSTALL_PREFIX})
  cmake_path(RELATIVE_PATH prefix_from_here BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig)
  foreach(kind IN ITEMS BIN INCLUDE LIB)
    file(RELATIVE_PATH ${kind} ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_${kind}DIR})
  endforeach()
  configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/${name}.pc.in ${staged}/${name}.pc @ONLY)
  install(FILES ${staged}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig
    COMPONENT crosswarp_development)
endfunction()
if(NOT CROSSWARP_ZSTD MATCHES "\\.a$")
  set(shared_zstd " -lzstd")
endif()
crosswarp_install_pkg_config(crosswarp)

if(TARGET crosswarp_mpi)
  set_target_properties(crosswarp_mpi PROPERTIES EXPORT_NAME mpi
    INSTALL_RPATH $ORIGIN INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)
  install(TARGETS crosswarp_mpi EXPORT crosswarp-mpi-targets ${library_places})
  install(DIRECTORY mpi/include/ TYPE INCLUDE COMPONENT crosswarp_development)
  install(EXPORT crosswarp-mpi-targets NAMESPACE crosswarp:: DESTINATION ${package_folder}
    COMPONENT crosswarp_development)
  crosswarp_install_pkg_config(crosswarp-mpi)
endif()

include(${CMAKE_CURRENT_LIST_DIR}/notices.cmake)
if(PROJECT_IS_TOP_LEVEL)
  include(${CMAKE_CURRENT_LIST_DIR}/packages.cmake)
endif()
