// The device code of the shared kernels, which is embedded in the library.
#pragma once

#include <crosswarp/program.hpp>

#include <string_view>

namespace crosswarp::kernels {

/// A new program from kernels/`family`/`name`.cu.
Program embedded_program(const Device& device, std::string_view family, std::string_view name);

}  // namespace crosswarp::kernels
