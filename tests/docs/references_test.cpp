// Checks that what the manual points at exists: pages, headings, files, commands and options.
#include <cctype>
#include <set>
#include <sstream>

#include "tests/cli/workspace.hpp"
#include "tests/docs/manual.hpp"

namespace crosswarp::docs {
namespace {

/// Each text between `open` and the next of the characters in `ends`.
std::set<std::string> spans_of(const std::string& text, std::string_view open, const char* ends) {
  std::set<std::string> spans;
  for (std::size_t at = text.find(open); at != std::string::npos; at = text.find(open, at + 1)) {
    const std::size_t start = at + open.size();
    at = std::min(text.find_first_of(ends, start), text.size());
    spans.insert(text.substr(start, at - start));
  }
  return spans;
}

/// What GitHub makes of each heading.
std::set<std::string> anchors_of(const std::vector<Passage>& manual, const std::string& page) {
  std::set<std::string> anchors;
  for (const Passage& passage : manual) {
    if (passage.page != page || passage.language != "prose") continue;
    for (const std::string& heading : spans_of(passage.text, "# ", "\n")) {
      std::string anchor;
      for (const unsigned char letter : heading) {
        if (std::isalnum(letter) != 0 || letter == '-' || letter == '_')
          anchor += static_cast<char>(std::tolower(letter));
        if (letter == ' ') anchor += '-';
      }
      anchors.insert(anchor);
    }
  }
  return anchors;
}

std::set<std::string> options_in(const std::string& text) {
  std::set<std::string> options = spans_of(text, "--", " \n`,]|.;");
  std::erase_if(options,
                [](const std::string& name) { return name.empty() || name.starts_with('-'); });
  return options;
}

TEST_CASE("every link leads to a file, and to a heading of it") {
  const std::vector<Passage> manual = read_manual();
  for (const Passage& passage : manual) {
    if (passage.language != "prose") continue;
    for (const std::string& link : spans_of(passage.text, "](", ")")) {
      if (link.starts_with("https://")) continue;
      INFO(passage.page, " links to ", link);
      const std::size_t hash = link.find('#');
      std::filesystem::path target = passage.page;
      if (hash != 0) target = (target.parent_path() / link.substr(0, hash)).lexically_normal();
      CHECK(std::filesystem::exists(source_root / target));
      if (hash != std::string::npos)
        CHECK(anchors_of(manual, target).contains(link.substr(hash + 1)));
    }
  }
}

TEST_CASE("the README lists every page") {
  std::string readme;
  for (const Passage& passage : read_manual()) {
    if (passage.page == "README.md") {
      readme += passage.text;
    } else if (passage.line == 1) {
      cli::check_mentions(readme, "](" + passage.page + ")");
    }
  }
}

TEST_CASE("the files that the architecture names exist") {
  std::string paths;
  for (const char* folder :
       {"backends", "bench", "cli", "cmake", "compiler", "core", "kernels", "mpi", "tests"}) {
    for (const auto& file : std::filesystem::recursive_directory_iterator(source_root / folder))
      paths += file.path().string() + "\n";
  }
  for (const Passage& passage : read_manual()) {
    if (passage.page != "docs/architecture.md" || passage.language != "prose") continue;
    for (const std::string& span : spans_of(passage.text, "`", "`")) {
      const std::filesystem::path name = span;
      const bool is_source =
          std::set<std::string>{".cmake", ".cpp", ".cu", ".cuh", ".h", ".hpp"}.contains(
              name.extension());
      if (!is_source && !span.ends_with('/')) continue;
      const std::string ending = "/" + span + (is_source ? "\n" : "");
      CHECK_MESSAGE(paths.find(ending) != std::string::npos, span);
    }
  }
}

TEST_CASE_FIXTURE(cli::Workspace, "the command's page has each subcommand, and the true options") {
  std::string page;
  std::string manual;
  for (const Passage& passage : read_manual()) {
    manual += passage.text;
    if (passage.page == "docs/cli.md") page += passage.text;
  }
  std::string help = succeed("--help").output;
  std::istringstream lines(help.substr(help.find("Subcommands:")));
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with("  ") || line.starts_with("   ")) continue;
    const std::string name = line.substr(2, line.find(' ', 2) - 2);
    CHECK_MESSAGE(page.find("[`" + name + "`]") != std::string::npos, name);
    help += succeed(name + " --help").output;
  }
  const std::set<std::string> real = options_in(help);
  const std::set<std::string> documented = options_in(manual);
  REQUIRE(real.contains("grid"));
  for (const std::string& name : real) CHECK_MESSAGE(documented.contains(name), "--", name);
  for (const std::string& name : options_in(page)) CHECK_MESSAGE(real.contains(name), "--", name);
}

}  // namespace
}  // namespace crosswarp::docs
