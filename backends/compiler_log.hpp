// Reading the logs of the vendors' compilers.
#pragma once

#include <string>
#include <string_view>

namespace crosswarp::backend {

/// The first line that speaks of an error, or else the first line.
inline std::string first_error_in(std::string_view log) {
  const std::size_t error = log.find("error");
  const std::size_t start = error == std::string_view::npos ? 0 : log.rfind('\n', error) + 1;
  return std::string(log.substr(start, log.find('\n', start) - start));
}

}  // namespace crosswarp::backend
