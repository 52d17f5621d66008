# CPack runs this once the files are staged. It refuses a package that lacks a notice, and reads the
# .deb's dependencies from its binaries. CPack's own reading would make MPI one of them.

cmake_policy(VERSION 3.25)

if(CPACK_CROSSWARP_MISSING_NOTICES)
  message(FATAL_ERROR "A package must carry the terms of the code that it embeds. Name their files "
    "in ${CPACK_CROSSWARP_MISSING_NOTICES}, and configure again.")
endif()
if(NOT CPACK_GENERATOR STREQUAL "DEB")
  return()
endif()

find_program(shlibdeps dpkg-shlibdeps)
if(NOT shlibdeps)
  message(FATAL_ERROR "A .deb needs dpkg-shlibdeps, from dpkg-dev. `cpack -G TGZ` does without.")
endif()

# Gives the packages that some binaries need, as a list.
function(crosswarp_needed_packages result)
  set(folder ${CPACK_TOPLEVEL_DIRECTORY}/shlibdeps)
  file(WRITE ${folder}/debian/control "")
  # With this folder, the staged files count as one package, which needs no dependency on itself.
  file(MAKE_DIRECTORY ${CPACK_TEMPORARY_DIRECTORY}/DEBIAN)
  execute_process(COMMAND ${shlibdeps} -O --warnings=0 ${ARGN} WORKING_DIRECTORY ${folder}
    OUTPUT_VARIABLE line OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  file(REMOVE_RECURSE ${CPACK_TEMPORARY_DIRECTORY}/DEBIAN)
  string(REPLACE "shlibs:Depends=" "" line "${line}")
  string(REPLACE ", " ";" ${result} "${line}")
  return(PROPAGATE ${result})
endfunction()

file(GLOB_RECURSE binaries ${CPACK_TEMPORARY_DIRECTORY}/*)
set(mpi_library ${binaries})
list(FILTER binaries INCLUDE REGEX "/(crosswarp(-[a-z-]+)?|libcrosswarp\\.so\\.[0-9]+\\.[0-9.]+)$")
list(FILTER mpi_library INCLUDE REGEX "/libcrosswarp-mpi\\.so\\.[0-9]+\\.[0-9.]+$")

crosswarp_needed_packages(needed ${binaries})
list(JOIN needed ", " CPACK_DEBIAN_PACKAGE_DEPENDS)
if(mpi_library)
  crosswarp_needed_packages(needed ${mpi_library})
  list(FILTER needed INCLUDE REGEX mpi)
  list(JOIN needed ", " needed)
  string(APPEND CPACK_DEBIAN_PACKAGE_SUGGESTS ", ${needed}")
endif()
