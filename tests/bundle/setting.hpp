// What the bundles' tests share.
#pragma once

#include <doctest/doctest.h>

#include <crosswarp/crosswarp.hpp>
#include <string>
#include <vector>

#include "tests/expect_error.hpp"

namespace crosswarp::tests {

/// The device of the option --device.
Device tested_device();
/// The file of the option --bundle; empty without it.
std::string given_bundle();

/// As on a customer's machine: no compiler, and nowhere to keep a cache.
struct WithoutCompiler : Configured {
  WithoutCompiler() : Configured({.cache_dir = "", .compiler = "/nonexistent/crosswarp-cc"}) {}
};

/// Whole numbers from -5 to 5, whose sums and products are exact.
inline std::vector<float> small_numbers(std::size_t count, std::size_t seed) {
  std::vector<float> values(count);
  for (std::size_t i = 0; i < count; ++i) {
    values[i] = static_cast<float>(((i + seed) * 2654435761 >> 7) % 11) - 5;
  }
  return values;
}

/// A copy that starts `skipped` elements into its allocation.
inline Buffer<float> upload_at(const Queue& queue, const std::vector<float>& values,
                               std::size_t skipped) {
  Buffer<float> buffer =
      Buffer<float>(queue.device(), values.size() + skipped).slice(skipped, values.size());
  queue.write(buffer, values);
  return buffer;
}

}  // namespace crosswarp::tests
