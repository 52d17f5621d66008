// Formatting what a kernel's printf recorded.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "core/compiler_protocol.hpp"

namespace crosswarp::core {

struct PrintItem {
  protocol::MessageItem kind = protocol::MessageItem::word;
  std::uint64_t bits = 0;
  std::string_view text;
};

/// Appends what printf would write in the C locale, with OpenCL C's vector conversions too. A
/// conversion that is unknown, or has no argument left, is copied as it stands.
void append_formatted(std::string& output, std::string_view format,
                      std::span<const PrintItem> arguments);

}  // namespace crosswarp::core
