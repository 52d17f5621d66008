# Tests of the manual. Its examples are taken from the Markdown itself.
find_package(doctest REQUIRED)
file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/*.md)

set(fragments ${PROJECT_BINARY_DIR}/generated/manual_fragments.cpp)
set(program ${PROJECT_BINARY_DIR}/generated/readme_program.cpp)
add_executable(crosswarp-docs-extract extract.cpp)
add_custom_command(OUTPUT ${fragments} ${program}
  COMMAND crosswarp-docs-extract ${fragments} ${program}
  DEPENDS crosswarp-docs-extract ${PROJECT_SOURCE_DIR}/README.md ${pages}
  VERBATIM)
add_custom_target(crosswarp_docs_examples DEPENDS ${fragments} ${program})

add_executable(crosswarp-docs-readme ${program})
target_link_libraries(crosswarp-docs-readme PRIVATE crosswarp::crosswarp)

add_executable(crosswarp-docs-tests examples_test.cpp references_test.cpp ${fragments})
target_link_libraries(crosswarp-docs-tests PRIVATE crosswarp_workspace crosswarp::crosswarp)
target_include_directories(crosswarp-docs-tests PRIVATE ${PROJECT_SOURCE_DIR}/mpi/include)
set_source_files_properties(${fragments} PROPERTIES
  COMPILE_OPTIONS "-Wno-unused-variable;-Wno-unused-but-set-variable")
add_dependencies(crosswarp-docs-readme crosswarp_docs_examples)
add_dependencies(crosswarp-docs-tests crosswarp-docs-readme)

foreach(target IN ITEMS crosswarp-docs-extract crosswarp-docs-readme crosswarp-docs-tests)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_definitions(${target} PRIVATE CROSSWARP_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_compile_options(${target} PRIVATE -O0)
endforeach()

add_test(NAME docs COMMAND crosswarp-docs-tests)
