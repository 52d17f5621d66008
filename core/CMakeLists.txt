# The one part of the library that crosswarp-cc shares.
add_library(crosswarp_protocol OBJECT compiler_protocol.cpp)
target_include_directories(crosswarp_protocol PUBLIC ${PROJECT_SOURCE_DIR})

crosswarp_sanitize_folder()
