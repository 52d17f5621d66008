// What is fuzzed: readers of bytes that come from outside the library.
#pragma once

#include <source_location>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tests/temporary_folder.hpp"

namespace crosswarp::fuzz {

struct Target {
  std::string_view name;
  /// Inputs to start from, which between them use every part of the format.
  std::vector<std::string> (*seeds)();
  /// Gives any bytes to the reader, and requires what must hold of its answer.
  void (*feed)(std::string_view input);
};

extern const Target bundle_target;
extern const Target cache_target;
extern const Target device_spec_target;
extern const Target npy_target;
extern const Target tuning_target;

std::span<const Target* const> targets();

/// Aborts unless `holds`, which makes libFuzzer save the input.
void require(bool holds, std::string_view property,
             std::source_location place = std::source_location::current());

/// The folder of this process's kernel cache, from the first call on.
const tests::TemporaryFolder& cache_folder();

/// A file in a sealed input gets the length or the checksum that it needs, which no mutation would
/// find. Otherwise it reaches the reader as it is.
struct Input {
  /// The first byte says which.
  explicit Input(std::string_view input)
      : is_sealed(input.empty() || input.front() % 2 != 0), bytes(input.substr(!input.empty())) {}

  static std::string sealed(std::string_view bytes) { return "1" + std::string(bytes); }
  static std::string raw(std::string_view bytes) { return "0" + std::string(bytes); }

  bool is_sealed;
  std::string_view bytes;
};

}  // namespace crosswarp::fuzz
