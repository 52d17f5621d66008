// How sizes, shapes and lists are spelled in messages.
#pragma once

#include <crosswarp/dim3.hpp>

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

namespace crosswarp::core {

/// "512 bytes", "1.5 GiB".
std::string spell_bytes(std::size_t bytes);
/// "256", "16x16", "8x8x4".
std::string spell_shape(Dim3 shape);
/// "1 argument", "3 arguments".
std::string spell_count(std::size_t count, std::string_view noun);
/// "a, b, c", or "none".
std::string spell_list(std::span<const std::string> items, std::string_view separator = ", ");

}  // namespace crosswarp::core
