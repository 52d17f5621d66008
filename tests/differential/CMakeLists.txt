add_executable(crosswarp-differential
  expressions.cpp
  generator.cpp
  main.cpp
  reducer.cpp
  syntax.cpp
  trial.cpp)
target_include_directories(crosswarp-differential PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(crosswarp-differential PRIVATE crosswarp::crosswarp fmt::fmt)
# Its time goes to the compilers that it starts.
target_compile_options(crosswarp-differential PRIVATE -O0)

add_test(NAME differential COMMAND crosswarp-differential --count 16)
