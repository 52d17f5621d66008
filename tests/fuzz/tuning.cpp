// A tuning file gives the choices of its sound lines, whatever lies between them, and keeps them
// when another is stored.
//
// A sealed input is the lines after the heading. Those that end in a tab get their checksum.
#include <fmt/core.h>

#include <map>
#include <sstream>

#include "core/files.hpp"
#include "core/hash.hpp"
#include "core/tuning_store.hpp"
#include "tests/fuzz/target.hpp"

namespace crosswarp::fuzz {
namespace {

constexpr std::string_view tuning_heading = "crosswarp tuning 1\n";

std::string with_checksum(std::string_view fields) {
  return fmt::format("{}\t{:016x}", fields, core::hash_of(fields));
}

void feed_tuning(std::string_view bytes) {
  cache_folder();
  static const Device device = Device::select("cpu");
  static const std::string path = core::store_choice(device, "problem", "choice");

  const Input input(bytes);
  std::string file(input.is_sealed ? tuning_heading : input.bytes);
  std::map<std::string, std::string> sound;
  std::istringstream lines{std::string(input.is_sealed ? input.bytes : "")};
  for (std::string line; std::getline(lines, line); file += line + '\n') {
    const std::size_t tab = line.find('\t');
    if (!line.ends_with('\t') || tab + 1 == line.size()) continue;
    line.pop_back();
    sound.emplace(line.substr(0, tab), line.substr(tab + 1));
    line = with_checksum(line);
  }
  require(core::replace_file(path, {file}), "the file can be written");

  const auto require_choices = [&] {
    core::refresh_tuning(device);
    for (const auto& [problem, choice] : sound) {
      require(core::tuned_choice(device, problem) == choice, "a sound line gives its choice");
    }
  };
  require_choices();
  require(core::store_choice(device, "added", "winner") == path, "a choice can be stored");
  sound["added"] = "winner";
  require_choices();
}

std::vector<std::string> tuning_seeds() {
  return {Input::sealed("cpu, 2 units\ngemm f32\ttiled 64\t\nsum\t256\tdamaged\nsort\t4\t\n"),
          Input::raw(std::string(tuning_heading) + with_checksum("scan\trow 2") + '\n')};
}

}  // namespace

const Target tuning_target{"tuning", tuning_seeds, feed_tuning};

}  // namespace crosswarp::fuzz
