// Reading and matching the names of devices.
#include "core/device_spec.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace crosswarp::core {
namespace {

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  while (true) {
    const std::size_t end = text.find(separator);
    parts.push_back(trimmed(text.substr(0, end)));
    if (end == std::string_view::npos) return parts;
    text.remove_prefix(end + 1);
  }
}

/// Of ASCII alone, whatever the locale.
std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
  return lower;
}

[[noreturn]] void refuse_spec(std::string_view text, std::string_view problem) {
  throw Error(ErrorCode::invalid_argument,
              fmt::format("the device '{}' {}; write it like cuda:1, opencl:amd or cpu/threads=4",
                          text, problem));
}

DeviceSpec parse_spec(std::string_view text) {
  const std::vector<std::string_view> parts = split(text, '/');
  const std::size_t colon = parts[0].find(':');
  DeviceSpec spec{lower_case(trimmed(parts[0].substr(0, colon)))};
  if (spec.family.empty()) refuse_spec(text, "names no backend");
  if (colon != std::string_view::npos) {
    spec.selector = lower_case(trimmed(parts[0].substr(colon + 1)));
    if (spec.selector.empty()) refuse_spec(text, "has nothing after its colon");
  }
  for (const std::string_view option : std::span(parts).subspan(1)) {
    const std::vector<std::string_view> sides = split(option, '=');
    if (sides.size() != 2 || sides[0].empty() || sides[1].empty()) {
      refuse_spec(text, "has an option that is not NAME=VALUE");
    }
    if (!spec.options.emplace(sides[0], sides[1]).second) refuse_spec(text, "sets an option twice");
  }
  return spec;
}

}  // namespace

bool DeviceSpec::selects(std::size_t index, const DeviceInfo& info) const {
  // A longer number is a model's, as in opencl:4090.
  const bool is_index = !selector.empty() && selector.size() <= 2 &&
                        selector.find_first_not_of("0123456789") == std::string::npos;
  if (is_index) return std::stoul(selector) == index;

  constexpr std::array<std::string_view, 4> short_names{"", "nvidia", "amd", "intel"};
  const std::array<std::string_view, 5> fields{
      short_names.at(static_cast<std::size_t>(info.vendor)), info.vendor_name, info.platform,
      info.name, info.architecture};
  return std::ranges::any_of(fields, [&](std::string_view field) {
    return lower_case(field).find(selector) != std::string::npos;
  });
}

bool DeviceSpec::names_platform(const DeviceInfo& info) const {
  return lower_case(info.platform).find(selector) != std::string::npos;
}

std::vector<DeviceSpec> parse_device_specs(std::string_view text) {
  std::vector<DeviceSpec> specs;
  for (const std::string_view item : split(text, ',')) specs.push_back(parse_spec(item));
  return specs;
}

std::string spell_options(const backend::Options& options) {
  std::string text;
  for (const auto& [name, value] : options) text += fmt::format("/{}={}", name, value);
  return text;
}

}  // namespace crosswarp::core
