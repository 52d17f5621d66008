add_subdirectory(conformance/kernels)
add_subdirectory(compiler)

crosswarp_sanitize_folder()
add_subdirectory(unit)
add_subdirectory(backends)
add_subdirectory(conformance)
add_subdirectory(cli)
add_subdirectory(differential)
