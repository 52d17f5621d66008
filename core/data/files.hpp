// Whole files in and out. Failures are std::runtime_error, and name the path.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

namespace crosswarp::data {

std::string read_file(const std::string& path);

/// Writes `pieces` one after another. A reader of `path` sees the old file or the whole new one.
void replace_file(const std::string& path, std::initializer_list<std::string_view> pieces);

/// Throws what `replace_file` would for a path that cannot be written, before work is spent on it.
void check_replaceable(const std::string& path);

}  // namespace crosswarp::data
