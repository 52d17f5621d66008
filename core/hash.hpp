// Hashes of contents.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace crosswarp::core {

/// XXH3-64, as protocol::Dependency has it.
std::uint64_t hash_of(std::string_view bytes);

/// XXH3-128, as 32 hexadecimal digits.
std::string digest_of(std::string_view bytes);

}  // namespace crosswarp::core
