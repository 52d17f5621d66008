// Checking that a call fails, with the right code and a message that says the right things.
#pragma once

#include <doctest/doctest.h>

#include <crosswarp/configure.hpp>
#include <crosswarp/error.hpp>

#include <functional>
#include <initializer_list>
#include <source_location>
#include <string>

namespace crosswarp::tests {

inline void expect_error(ErrorCode code, std::initializer_list<std::string> phrases,
                         const std::function<void()>& call,
                         std::source_location place = std::source_location::current()) {
  INFO("expected at ", std::string(place.file_name()), ":", place.line());
  try {
    call();
  } catch (const Error& error) {
    const std::string message = error.what();
    INFO(message);
    CHECK(std::string(name_of(error.code())) == std::string(name_of(code)));
    for (const std::string& phrase : phrases) {
      CHECK_MESSAGE(message.find(phrase) != std::string::npos, "the message lacks: ", phrase);
    }
    return;
  }
  FAIL_CHECK("nothing was thrown");
}

/// Puts the default configuration back when the test ends.
struct Configured {
  explicit Configured(const Configuration& configuration) { configure(configuration); }
  Configured(const Configured&) = delete;
  Configured& operator=(const Configured&) = delete;
  ~Configured() { configure({}); }
};

}  // namespace crosswarp::tests
