// The device code of the shared kernels, which is embedded in the library.
#pragma once

#include <crosswarp/program.hpp>

#include <map>
#include <string>
#include <string_view>

namespace crosswarp::kernels {

struct EmbeddedSource {
  std::string_view text;
  CompileOptions options;
};

/// kernels/`family`/`name`.cu, which may include `headers` too.
EmbeddedSource embedded_source(std::string_view family, std::string_view name,
                               std::map<std::string, std::string> headers = {});

/// Every file's name and text, one after another.
std::string all_embedded_text();

/// A new program from such a source.
Program embedded_program(const Device& device, std::string_view family, std::string_view name,
                         std::map<std::string, std::string> headers = {});

}  // namespace crosswarp::kernels
