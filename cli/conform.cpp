// `crosswarp conform`: runs the conformance suite that lies beside the command, and reports in
// Markdown. Each part has a process of its own, so a driver that crashes or hangs costs one part.

#include <fmt/core.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include <crosswarp/configure.hpp>
#include <crosswarp/error.hpp>

#include <algorithm>
#include <climits>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <memory>
#include <sstream>
#include <system_error>

#include "cli/commands.hpp"
#include "cli/json_output.hpp"

namespace crosswarp::cli {
namespace {

struct SuiteRun {
  std::string verdict;  ///< "passed", or how it failed.
  std::vector<std::string> lines;
};

/// The suite's executable, with a cache that it leaves nothing of.
class Suite {
 public:
  explicit Suite(std::uint64_t seconds)
      : path_(std::filesystem::read_symlink("/proc/self/exe").parent_path() /
              "crosswarp-conformance"),
        seconds_(static_cast<unsigned>(std::min<std::uint64_t>(seconds, INT_MAX))),
        cache_(std::filesystem::temp_directory_path() / "crosswarp-conform-XXXXXX") {
    if (access(path_.c_str(), X_OK) != 0) {
      throw Error(ErrorCode::unsupported,
                  fmt::format("cannot run {}: {}; it is built with CROSSWARP_BUILD_TESTS", path_,
                              std::strerror(errno)));
    }
    if (mkdtemp(cache_.data()) == nullptr) fail("cannot make " + cache_);
    setenv("CROSSWARP_TEST_CACHE_DIR", cache_.c_str(), 0);
  }
  Suite(const Suite&) = delete;
  Suite& operator=(const Suite&) = delete;
  ~Suite() {
    std::error_code ignored;
    std::filesystem::remove_all(cache_, ignored);
  }

  SuiteRun run(const std::string& word) const {
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> log(std::tmpfile(), std::fclose);
    if (!log) fail("cannot make a temporary file");
    const int descriptor = fileno(log.get());
    const pid_t child = fork();
    if (child < 0) fail("cannot start " + path_);
    if (child == 0) {
      dup2(descriptor, STDOUT_FILENO);
      dup2(descriptor, STDERR_FILENO);
      alarm(seconds_);
      execl(path_.c_str(), path_.c_str(), word.c_str(), nullptr);
      _exit(127);
    }
    int status = 0;
    while (waitpid(child, &status, 0) < 0) {
      if (errno != EINTR) fail("cannot wait for " + path_);
    }

    std::rewind(log.get());
    std::stringstream text;
    for (int letter = 0; (letter = std::fgetc(log.get())) != EOF;)
      text.put(static_cast<char>(letter));
    SuiteRun outcome{verdict_for(status), {}};
    for (std::string line; std::getline(text, line);) {
      if (!line.empty()) outcome.lines.push_back(line);
    }
    return outcome;
  }

 private:
  [[noreturn]] static void fail(const std::string& what) {
    throw std::system_error(errno, std::generic_category(), what);
  }

  static std::string verdict_for(int status) {
    if (WIFEXITED(status)) return WEXITSTATUS(status) == 0 ? "passed" : "failed";
    if (WTERMSIG(status) == SIGALRM) return "timed out";
    return fmt::format("crashed ({})", strsignal(WTERMSIG(status)));
  }

  std::string path_;
  unsigned seconds_;
  std::string cache_;
};

std::vector<std::string> parts_to_run(const Suite& suite, const std::vector<std::string>& wanted) {
  const SuiteRun listing = suite.run("--list-parts");
  std::string offer;
  for (const std::string& line : listing.lines) offer += (offer.empty() ? "" : ", ") + line;
  if (listing.verdict != "passed" || offer.empty()) {
    throw Error(ErrorCode::internal, "the conformance suite does not start: " + offer);
  }
  for (const std::string& part : wanted) {
    if (std::ranges::count(listing.lines, part) != 0) continue;
    throw UsageError(fmt::format("there is no part '{}'; the parts are {}", part, offer));
  }
  return wanted.empty() ? listing.lines : wanted;
}

void print_setting(const Device& device, bool small) {
  const DeviceInfo& info = device.info();
  utsname system{};
  uname(&system);
  fmt::print("### Crosswarp {} on {} ({})\n\n", version(), info.id, info.name);
  const std::pair<const char*, std::string> facts[] = {
      {"Vendor", info.vendor_name},
      {"Platform", info.platform},
      {"Driver", info.driver},
      {"Architecture", info.architecture},
      {"System", fmt::format("{} {} {}", system.sysname, system.release, system.machine)},
      {"Sizes", small ? "small" : "full"}};
  for (const auto& [name, fact] : facts) {
    if (!fact.empty()) fmt::print("- {}: {}\n", name, fact);
  }
  fmt::print("\n| Part | Result | Skips |\n|---|---|---|\n");
}

/// The start of a failed part's output, as a block of code.
std::string excerpt_of(const std::string& part, const SuiteRun& run) {
  constexpr std::size_t most_lines = 40;
  std::string text = fmt::format("\n#### {}: {}\n\n", part, run.verdict);
  for (std::size_t index = 0; index < std::min(run.lines.size(), most_lines); ++index) {
    text += fmt::format("    {}\n", run.lines[index].substr(0, 300));
  }
  if (run.lines.size() <= most_lines) return text;
  return text + fmt::format("    ({} more lines)\n", run.lines.size() - most_lines);
}

}  // namespace

int execute(const ConformCommand& command) {
  const Suite suite(command.seconds);
  const std::vector<std::string> parts = parts_to_run(suite, command.parts);
  const Device device = Device::select(command.device);
  setenv("CROSSWARP_TEST_DEVICES", device.id().c_str(), 1);
  setenv("CROSSWARP_TEST_SMALL", command.small ? "1" : "0", 1);

  print_setting(device, command.small);
  Json results = Json::array();
  std::string failures;
  std::string skips;
  std::size_t passed = 0;
  for (const std::string& part : parts) {
    std::fflush(stdout);
    const SuiteRun run = suite.run(part);
    std::size_t skipped = 0;
    for (const std::string& line : run.lines) {
      if (!line.starts_with("[conformance] skipped")) continue;
      skips += "- " + part + ":" + line.substr(line.find(' ')) + "\n";
      ++skipped;
    }
    fmt::print("| {} | {} | {} |\n", part, run.verdict, skipped);
    results.push_back({{"part", part}, {"result", run.verdict}, {"skips", skipped}});
    if (run.verdict == "passed") {
      ++passed;
    } else {
      failures += excerpt_of(part, run);
    }
  }
  fmt::print("\n{} of {} parts passed.\n{}", passed, parts.size(), failures);
  if (!skips.empty()) fmt::print("\n#### Skips\n\n{}", skips);
  if (command.json) print_json({{"device", device.id()}, {"parts", results}});
  return passed == parts.size() ? exit_done : exit_failed;
}

}  // namespace crosswarp::cli
