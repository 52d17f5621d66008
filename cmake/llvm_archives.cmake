# Defines crosswarp_llvm: the headers and static archives of Clang, LLVM and lld 19.
#
# The archives are named one by one, because the imported targets of Debian's packages pull in the
# shared libLLVM, and crosswarp-cc must run where that is not installed.

find_program(CROSSWARP_LLVM_CONFIG NAMES llvm-config-19 REQUIRED)

function(crosswarp_ask_llvm result)
  execute_process(COMMAND ${CROSSWARP_LLVM_CONFIG} ${ARGN} OUTPUT_VARIABLE answer
    OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  separate_arguments(answer UNIX_COMMAND "${answer}")
  set(${result} ${answer} PARENT_SCOPE)
endfunction()

crosswarp_ask_llvm(llvm_include_folder --includedir)
crosswarp_ask_llvm(llvm_library_folder --libdir)
crosswarp_ask_llvm(llvm_binary_folder --bindir)
crosswarp_ask_llvm(llvm_archives --link-static --libfiles
  x86 nvptx passes lto option linker irreader coverage frontenddriver frontendhlsl frontendopenmp
  windowsdriver debuginfodwarf)
# compiler/without_polly.cpp stands in for it.
list(FILTER llvm_archives EXCLUDE REGEX "/libPolly[^/]*$")
foreach(name clangCodeGen clangFrontend clangDriver clangSerialization clangParse clangSema
    clangAPINotes clangAnalysis clangEdit clangASTMatchers clangAST clangLex clangBasic clangSupport
    lldELF lldCommon)
  list(APPEND llvm_archives ${llvm_library_folder}/lib${name}.a)
endforeach()
list(JOIN llvm_archives "," llvm_archives)

find_library(CROSSWARP_ZLIB NAMES libz.a z REQUIRED)
find_library(CROSSWARP_ZSTD NAMES libzstd.a zstd REQUIRED)

add_library(crosswarp_llvm INTERFACE)
target_include_directories(crosswarp_llvm SYSTEM INTERFACE ${llvm_include_folder})
target_link_libraries(crosswarp_llvm INTERFACE
  "$<LINK_GROUP:RESCAN,${llvm_archives}>" ${CROSSWARP_ZLIB} ${CROSSWARP_ZSTD}
  Threads::Threads ${CMAKE_DL_LIBS})

# lld starts every code generator that LLVM was built with. Sending those calls to one that does no
# harm twice keeps the rest out of the binary.
crosswarp_ask_llvm(llvm_unused_targets --targets-built)
list(REMOVE_ITEM llvm_unused_targets X86 NVPTX)
foreach(name IN LISTS llvm_unused_targets)
  foreach(part Target TargetInfo TargetMC AsmPrinter AsmParser)
    target_link_options(crosswarp_llvm INTERFACE
      LINKER:--defsym=LLVMInitialize${name}${part}=LLVMInitializeX86TargetInfo)
  endforeach()
endforeach()

# lld links these archives ten times as fast as GNU ld.
if(EXISTS ${llvm_binary_folder}/ld.lld)
  target_link_options(crosswarp_llvm INTERFACE -B${llvm_binary_folder} -fuse-ld=lld)
endif()
target_link_options(crosswarp_llvm INTERFACE LINKER:--gc-sections)
