# Tests of the manual. Its examples are taken from the Markdown itself.
find_package(doctest REQUIRED)
file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/*.md)

add_executable(crosswarp-docs-extract extract.cpp)
add_custom_command(OUTPUT fragments.cpp readme.cpp
  COMMAND crosswarp-docs-extract fragments.cpp readme.cpp
  DEPENDS crosswarp-docs-extract ${PROJECT_SOURCE_DIR}/README.md ${pages})
add_custom_target(crosswarp_docs_examples DEPENDS fragments.cpp readme.cpp)

add_executable(crosswarp-docs-readme ${CMAKE_CURRENT_BINARY_DIR}/readme.cpp)
target_link_libraries(crosswarp-docs-readme PRIVATE crosswarp::crosswarp)

add_executable(crosswarp-docs-tests
  examples_test.cpp references_test.cpp ${CMAKE_CURRENT_BINARY_DIR}/fragments.cpp)
target_link_libraries(crosswarp-docs-tests PRIVATE crosswarp_workspace crosswarp::crosswarp)
target_include_directories(crosswarp-docs-tests PRIVATE ${PROJECT_SOURCE_DIR}/mpi/include)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/fragments.cpp PROPERTIES
  COMPILE_OPTIONS "-Wno-unused-variable;-Wno-unused-but-set-variable")
add_dependencies(crosswarp-docs-readme crosswarp_docs_examples)
add_dependencies(crosswarp-docs-tests crosswarp-docs-readme)

foreach(target IN ITEMS crosswarp-docs-extract crosswarp-docs-readme crosswarp-docs-tests)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_definitions(${target} PRIVATE CROSSWARP_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_compile_options(${target} PRIVATE -O0)
endforeach()

add_test(NAME docs COMMAND crosswarp-docs-tests)
