// The winners of tuning: a text file for each device, in the cache's folder.
#pragma once

#include <crosswarp/device.hpp>

#include <string>
#include <string_view>

namespace crosswarp::core {

/// The stored choice for a problem; empty if there is none. The file is read once, so this is cheap
/// enough for every call of the library.
std::string tuned_choice(const Device& device, std::string_view problem);

/// Reads the file again, for what other processes have stored since.
void refresh_tuning(const Device& device);

/// Stores a choice, or with an empty one forgets it. Neither text has a tab or a line break. Safe
/// against other threads and processes. Gives the file's path, or nothing if it cannot be written,
/// in which case the choice lasts as long as the process.
std::string store_choice(const Device& device, std::string_view problem, std::string_view choice);

}  // namespace crosswarp::core
