// The line of JSON that ends standard output under --json.
#pragma once

#include <cstdio>
#include <exception>
#include <nlohmann/json.hpp>

namespace crosswarp::cli {

using Json = nlohmann::ordered_json;

/// Bytes that are not UTF-8, from a path or a source line, become U+FFFD.
inline void print_json(const Json& object) {
  std::puts(object.dump(-1, ' ', false, Json::error_handler_t::replace).c_str());
}

/// {"code": …, "message": …}, and "log" for a CompileError.
Json describe_failure(const std::exception& error);

}  // namespace crosswarp::cli
