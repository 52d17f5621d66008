// The spelling of sizes, shapes and lists.
#include "core/wording.hpp"

#include <fmt/core.h>

#include <array>

namespace crosswarp::core {

std::string spell_bytes(std::size_t bytes) {
  constexpr std::array units{"MiB", "GiB", "TiB", "PiB", "EiB"};
  double amount = static_cast<double>(bytes) / (1 << 20);
  if (amount < 16) return spell_count(bytes, "byte");
  std::size_t unit = 0;
  for (; amount >= 1024; ++unit) amount /= 1024;
  return fmt::format("{:.4g} {}", amount, units.at(unit));
}

std::string spell_shape(Dim3 shape) {
  if (shape.z != 1) return fmt::format("{}x{}x{}", shape.x, shape.y, shape.z);
  if (shape.y != 1) return fmt::format("{}x{}", shape.x, shape.y);
  return std::to_string(shape.x);
}

std::string spell_count(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string spell_list(std::span<const std::string> items, std::string_view separator) {
  if (items.empty()) return "none";
  std::string text = items.front();
  for (const std::string& item : items.subspan(1)) text.append(separator).append(item);
  return text;
}

}  // namespace crosswarp::core
