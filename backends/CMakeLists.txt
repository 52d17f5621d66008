target_sources(crosswarp_internal PRIVATE device_options.cpp registry.cpp)

foreach(backend IN ITEMS check cpu cuda opencl)
  add_subdirectory(${backend})
endforeach()
