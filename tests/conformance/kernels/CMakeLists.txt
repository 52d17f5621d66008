# The conformance kernels, embedded, for the conformance suite and the compiler's tests alike.
file(GLOB sources CONFIGURE_DEPENDS *.cu *.cl *.cuh *.h)
add_library(crosswarp_test_kernels STATIC catalogue.cpp)
target_include_directories(crosswarp_test_kernels PUBLIC ${PROJECT_SOURCE_DIR})
crosswarp_embed_files(crosswarp_test_kernels conformance_kernels FILES ${sources})
