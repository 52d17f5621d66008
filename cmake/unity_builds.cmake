# With CMAKE_UNITY_BUILD, which the presets set, a target's sources under one CMakeLists.txt are
# compiled as one file. Most of a build, and of clang-tidy's time, goes to headers, and this reads them
# once a folder. The price is that names local to a file must differ from those of its neighbours.

function(crosswarp_unite_folders folder)
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(sources ${target} SOURCES)
    list(FILTER sources INCLUDE REGEX "\\.cpp$")
    set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
    foreach(source IN LISTS sources)
      cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${folder})
      cmake_path(IS_PREFIX PROJECT_BINARY_DIR ${source} generated)
      if(NOT generated)
        cmake_path(GET source PARENT_PATH home)
        while(NOT EXISTS ${home}/CMakeLists.txt)
          cmake_path(GET home PARENT_PATH home)
        endwhile()
        cmake_path(GET home FILENAME group)
        set_source_files_properties(${source} TARGET_DIRECTORY ${target}
          PROPERTIES UNITY_GROUP ${group})
      endif()
    endforeach()
  endforeach()

  get_directory_property(children DIRECTORY ${folder} SUBDIRECTORIES)
  foreach(child IN LISTS children)
    crosswarp_unite_folders(${child})
  endforeach()
endfunction()
