# NOTICES.txt: others' code that is inside the installed files, with the terms that came with it on
# this system. crosswarp_missing_notices lists those whose terms were not found.

set(notices_index "")
set(notices_texts "")
set(crosswarp_missing_notices "")

# crosswarp_notice(<key> <what> <where> <pattern>...)
#
# The terms are in the files of CROSSWARP_NOTICE_<key>, or else in all that match the patterns.
function(crosswarp_notice key what where)
  set(files ${CROSSWARP_NOTICE_${key}})
  if(NOT files)
    file(GLOB files LIST_DIRECTORIES false ${ARGN})
  endif()
  string(APPEND notices_index "- ${what}\n  in ${where}\n")
  string(REPEAT = 100 rule)
  string(APPEND notices_texts "\n${rule}\n${what}\n${rule}\n")
  if(NOT files)
    list(APPEND crosswarp_missing_notices CROSSWARP_NOTICE_${key})
    string(APPEND notices_texts "\nIts terms were not found on the system that built this copy.\n")
  endif()
  foreach(file IN LISTS files)
    file(READ ${file} text)
    string(APPEND notices_texts "\n${text}")
    # Debian's files only point to this licence, which asks to be passed on whole.
    set(apache /usr/share/common-licenses/Apache-2.0)
    if(text MATCHES ${apache} AND EXISTS ${apache})
      file(READ ${apache} text)
      string(APPEND notices_texts "\n${text}")
    endif()
  endforeach()
  return(PROPAGATE notices_index notices_texts crosswarp_missing_notices)
endfunction()

set(doc /usr/share/doc)
crosswarp_notice(FMT "fmt" "the libraries, and every program but crosswarp-cc"
  ${doc}/libfmt-dev/copyright)
crosswarp_notice(XXHASH "xxHash" "libcrosswarp" ${doc}/libxxhash-dev/copyright)
crosswarp_notice(LLVM "LLVM, Clang (with its header opencl-c-base.h), lld and libclc"
  "crosswarp-cc; libclc's functions also in the kernels that it compiles"
  ${doc}/llvm-19-dev/copyright)
if(CROSSWARP_ZLIB MATCHES "\\.a$")
  crosswarp_notice(ZLIB "zlib" crosswarp-cc ${doc}/zlib1g-dev/copyright)
endif()
if(CROSSWARP_ZSTD MATCHES "\\.a$")
  crosswarp_notice(ZSTD "Zstandard" "libcrosswarp and crosswarp-cc" ${doc}/libzstd-dev/copyright)
endif()
if(CROSSWARP_LIBDEVICE)
  file(REAL_PATH ${CROSSWARP_LIBDEVICE} libdevice)
  cmake_path(SET toolkit NORMALIZE ${libdevice}/../../..)
  # As NVIDIA's installer, its archives, its Python wheels, its .deb files and Debian's lay it out.
  crosswarp_notice(LIBDEVICE "libdevice, from NVIDIA's CUDA toolkit"
    "crosswarp-cc; its functions also in the PTX that it compiles"
    ${toolkit}/EULA.txt ${toolkit}/LICENSE ${toolkit}/*/nvidia_nvvm*/licenses/License.txt
    ${doc}/cuda-nvvm-*/copyright ${doc}/libnvvm-*/copyright ${doc}/nvidia-cuda-toolkit/copyright)
endif()
crosswarp_notice(CLI11 "CLI11" "the command crosswarp" ${doc}/libcli11-dev/copyright)
crosswarp_notice(JSON "JSON for Modern C++" "the command crosswarp"
  ${doc}/nlohmann-json3-dev/copyright)
if(TARGET crosswarp-conformance)
  crosswarp_notice(DOCTEST "doctest" crosswarp-conformance ${doc}/doctest-dev/copyright)
endif()

if(crosswarp_missing_notices)
  list(JOIN crosswarp_missing_notices ", " crosswarp_missing_notices)
  message(STATUS "Licence texts: packing needs the files named in ${crosswarp_missing_notices}")
endif()

file(WRITE ${staged}/NOTICES.txt "Crosswarp ${PROJECT_VERSION} contains this code of others:

${notices_index}
Their terms follow, as the packages that it was built from give them. A package's text may also
cover parts that Crosswarp does not contain.
${notices_texts}")
install(FILES ${staged}/NOTICES.txt TYPE DOC COMPONENT crosswarp_runtime)
