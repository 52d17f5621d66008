// The line of JSON that ends standard output under --json.
#pragma once

#include <crosswarp/device.hpp>

#include <cstdio>
#include <exception>
#include <functional>
#include <nlohmann/json.hpp>

namespace crosswarp::cli {

using Json = nlohmann::ordered_json;

/// Bytes that are not UTF-8, from a path or a source line, become U+FFFD.
inline std::string json_line(const Json& object) {
  return object.dump(-1, ' ', false, Json::error_handler_t::replace);
}

inline void print_json(const Json& object) { std::puts(json_line(object).c_str()); }

/// {"code": …, "message": …}, and "log" for a CompileError.
Json describe_failure(const std::exception& error);

/// Calls `report_on` for each device that --device names, and gives the exit status. A device that
/// fails does not stop the others. Under --json the reports are printed as the list `key`.
int report_on_devices(const std::string& spec, bool json, const std::string& key,
                      const std::function<Json(const Device&)>& report_on);

}  // namespace crosswarp::cli
