// Reads the README and the pages of docs/.
//
// A fenced block's language says what the tests do with it:
//
//   cpp            Compiled and run, as a whole program in the README and elsewhere in scene.hpp.
//   cuda, opencl   Compiled for each target. A first line such as `// saxpy.cu` makes it a file
//                  that the other examples can use.
//   sh             Each `crosswarp run`, `compile`, `occupancy` or `devices` in it must succeed.
//   console        The command after `$ ` is run, and must print the lines that follow it.
#pragma once

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

namespace crosswarp::docs {

inline const std::filesystem::path source_root = CROSSWARP_SOURCE_DIR;

/// Lines of a page that belong together.
struct Passage {
  std::string place() const { return page + ":" + std::to_string(line); }

  std::string page;      ///< From the root: "docs/api.md".
  int line = 0;          ///< Its first.
  std::string language;  ///< That of a fenced block, which may be empty; else "prose".
  std::string text;
};

/// The whole manual, cut at its fences.
inline std::vector<Passage> read_manual() {
  std::vector<std::string> pages{"README.md"};
  for (const auto& file : std::filesystem::directory_iterator(source_root / "docs")) {
    if (file.path().extension() == ".md") pages.push_back("docs" / file.path().filename());
  }
  std::ranges::sort(pages);

  std::vector<Passage> passages;
  for (const std::string& page : pages) {
    std::ifstream file(source_root / page);
    passages.push_back({page, 1, "prose"});
    std::string line;
    for (int number = 1; std::getline(file, line); ++number) {
      if (line.starts_with("```")) {
        const bool opens = passages.back().language == "prose";
        passages.push_back({page, number + 1, opens ? line.substr(3) : "prose"});
      } else {
        passages.back().text += line + "\n";
      }
    }
  }
  return passages;
}

}  // namespace crosswarp::docs
