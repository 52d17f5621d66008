// The device code of the shared kernels, which is embedded in the library.
#pragma once

#include <crosswarp/program.hpp>

#include <map>
#include <string>
#include <string_view>

namespace crosswarp::kernels {

/// A new program from kernels/`family`/`name`.cu, which may include `headers` too.
Program embedded_program(const Device& device, std::string_view family, std::string_view name,
                         std::map<std::string, std::string> headers = {});

}  // namespace crosswarp::kernels
