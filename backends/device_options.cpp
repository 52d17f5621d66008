// The errors for options that a backend does not know.
#include "backends/device_options.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace crosswarp::backend {

void check_option_names(std::string_view backend, const Options& options,
                        std::initializer_list<std::string_view> known) {
  for (const auto& [name, value] : options) {
    if (std::ranges::find(known, name) != known.end()) continue;
    throw Error(
        ErrorCode::invalid_argument,
        fmt::format("{} devices have no option '{}'; they have: {}", backend, name,
                    known.size() == 0 ? "none" : fmt::format("{}", fmt::join(known, ", "))));
  }
}

void reject_option_value(std::string_view name, std::string_view value,
                         const std::vector<std::string_view>& choices) {
  throw Error(ErrorCode::invalid_argument,
              fmt::format("the device option '{}' is one of {}, but got '{}'", name,
                          fmt::join(choices, ", "), value));
}

}  // namespace crosswarp::backend
