// libFuzzer's entry points.
//
//   crosswarp-fuzz --target=NAME [FOLDER | FILE...] [-OPTION=VALUE]...
//   crosswarp-fuzz --list-targets
//
// FOLDER keeps the corpus, and is given the target's seeds. A FILE is an input to run again.
#include <fmt/core.h>

#include <cstdint>
#include <cstdlib>

#include "tests/fuzz/target.hpp"

namespace crosswarp::fuzz {
namespace {

const Target* chosen_target;

const Target& target_in(std::span<char*> arguments) {
  std::string names;
  for (const Target* target : targets()) {
    for (const std::string_view argument : arguments) {
      if (argument == fmt::format("--target={}", target->name)) return *target;
    }
    names += fmt::format("{}\n", target->name);
  }
  if (arguments.size() == 1 && arguments[0] == std::string_view("--list-targets")) {
    fmt::print("{}", names);
    std::exit(0);
  }
  fmt::print(stderr, "--target=NAME must be one of:\n{}", names);
  std::exit(2);
}

void write_seeds(const Target& target, const std::filesystem::path& folder) {
  std::filesystem::create_directories(folder);
  int index = 0;
  for (const std::string& seed : target.seeds()) {
    std::ofstream(folder / fmt::format("seed-{}", ++index), std::ios::binary) << seed;
  }
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" [[gnu::visibility("default")]] int LLVMFuzzerInitialize(int* count, char*** words) {
  const std::span arguments(*words + 1, *words + *count);
  chosen_target = &target_in(arguments);
  for (const std::string_view argument : arguments) {
    if (argument.starts_with('-')) continue;
    if (!std::filesystem::is_regular_file(argument)) write_seeds(*chosen_target, argument);
    break;
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  chosen_target->feed({reinterpret_cast<const char*>(bytes), size});
  return 0;
}
// NOLINTEND(readability-identifier-naming)

}  // namespace crosswarp::fuzz
