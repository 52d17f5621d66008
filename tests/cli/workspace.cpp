// Runs commands in the folder through the shell, and collects what they print.
#include "tests/cli/workspace.hpp"

#include <sys/wait.h>

#include <cstdlib>
#include <filesystem>

#include "cli/data.hpp"
#include "embedded/cli_test_kernels.hpp"
#include "tests/own_cache.hpp"

namespace crosswarp::cli {
namespace {

std::string shell_word(const std::string& text) {
  std::string word = "'";
  for (const char letter : text) word += letter == '\'' ? "'\\''" : std::string(1, letter);
  return word + "'";
}

}  // namespace

std::string Outcome::last_line() const {
  const std::string lines = output.substr(0, output.size() - output.ends_with('\n'));
  return lines.substr(lines.rfind('\n') + 1);
}

void check_mentions(const std::string& text, std::string_view part) {
  INFO("looking for \"", std::string(part), "\" in: ", text);
  CHECK(text.find(part) != std::string::npos);
}

Workspace::Workspace() : folder_(std::filesystem::temp_directory_path() / "crosswarp é XXXXXX") {
  REQUIRE(mkdtemp(folder_.data()) != nullptr);
  for (const auto& [name, text] : embedded::cli_test_kernels()) write(std::string(name), text);
}

Workspace::~Workspace() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

Outcome Workspace::shell(const std::string& command) const {
  const std::string programs = shell_word(tests::executable_folder());
  const std::string script = "cd " + shell_word(folder_) + " && PATH=" + programs + ":" + programs +
                             "samples:$PATH && (" + command + ") >.output 2>.errors";
  const int status = std::system(script.c_str());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, read(".output"), read(".errors")};
}

Outcome Workspace::succeed(const std::string& words) const {
  Outcome outcome = shell("crosswarp " + words);
  INFO("crosswarp ", words, "\n", outcome.output, outcome.errors);
  REQUIRE(outcome.status == 0);
  return outcome;
}

void Workspace::fail(const std::string& words, int status,
                     const std::vector<std::string>& parts) const {
  INFO("crosswarp ", words);
  const Outcome outcome = shell("crosswarp " + words);
  CHECK(outcome.status == status);
  for (const std::string& part : parts) check_mentions(outcome.errors, part);
}

void Workspace::write(const std::string& name, std::string_view contents) const {
  replace_file(folder_ + "/" + name, {contents});
}

std::string Workspace::read(const std::string& name) const {
  return read_file(folder_ + "/" + name);
}

}  // namespace crosswarp::cli
