// The device code of the shared kernels, which is embedded in the library.
#include "kernels/sources.hpp"

#include <string>
#include <utility>

#include "embedded/kernel_sources.hpp"

namespace crosswarp::kernels {

EmbeddedSource embedded_source(std::string_view family, std::string_view name,
                               std::map<std::string, std::string> headers) {
  const auto& sources = embedded::kernel_sources();
  const std::string path = std::string(family) + "/" + std::string(name) + ".cu";
  // The folder does not exist, so no file on disk can stand in for a header.
  CompileOptions options{.headers = std::move(headers),
                         .name = "/<crosswarp>/" + path,
                         .dialect = Dialect::cuda,
                         .compiler = Compiler::crosswarp};
  for (const auto& [header, text] : sources) {
    if (header.ends_with(".cuh")) options.headers.emplace(header, text);
  }
  return {sources.at(path), std::move(options)};
}

std::string all_embedded_text() {
  std::string all;
  for (const auto& [path, text] : embedded::kernel_sources()) all.append(path).append(text);
  return all;
}

Program embedded_program(const Device& device, std::string_view family, std::string_view name,
                         std::map<std::string, std::string> headers) {
  const auto [text, options] = embedded_source(family, name, std::move(headers));
  return Program::from_source(device, text, options);
}

}  // namespace crosswarp::kernels
