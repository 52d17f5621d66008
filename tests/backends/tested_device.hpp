// What the backends' tests share.
#pragma once

#include <doctest/doctest.h>

#include <crosswarp/crosswarp.hpp>
#include <functional>
#include <string>

namespace crosswarp::tests {

/// The device of the option --device.
Device tested_device();

/// Ends the process with the status that CTest counts as a skip.
[[noreturn]] void skip_suite(const std::string& reason);

/// Fails the test unless `action` throws an Error with this code, and with `words` in its message.
void expect_error(ErrorCode code, std::string_view words, const std::function<void()>& action);

}  // namespace crosswarp::tests
