// Writes the manual's C++ as two sources: one with all fragments, and the README's program.
#include <cstdio>
#include <sstream>

#include "tests/docs/manual.hpp"

namespace crosswarp::docs {
namespace {

/// Makes the compiler's errors point into the Markdown.
std::string line_mark(const Passage& block) {
  return "#line " + std::to_string(block.line) + " \"" + (source_root / block.page).string() +
         "\"\n";
}

bool extract(const char* fragments_path, const char* program_path) {
  std::ofstream program(program_path);
  std::string includes = "#include \"tests/docs/scene.hpp\"\n";
  std::string definitions;
  std::string table;
  for (int count = 0; const Passage& block : read_manual()) {
    if (block.language != "cpp") continue;
    if (block.page == "README.md") {
      program << line_mark(block) << block.text;
      continue;
    }
    const std::string name = "Example" + std::to_string(count++);
    definitions += "struct " + name + " : crosswarp::docs::Scene { void run() {\n";
    definitions += line_mark(block);
    std::istringstream lines(block.text);
    for (std::string line; std::getline(lines, line);) {
      const bool is_include = line.starts_with("#include");
      if (is_include) includes += line + "\n";
      definitions += is_include ? "\n" : line + "\n";
    }
    definitions += "}};\n";
    // Code that is never called needs no MPI to link.
    const bool needs_ranks = block.text.find("mpi::") != std::string::npos;
    table += "{\"" + block.place() + "\", " +
             (needs_ranks ? "nullptr" : "[] { " + name + "().run(); }") + "},\n";
  }
  std::ofstream fragments(fragments_path);
  fragments << includes << "namespace cw = crosswarp;\n"
            << definitions << "const std::vector<cw::docs::Fragment> cw::docs::fragments{\n"
            << table << "};\n";
  return fragments.flush() && program.flush();
}

}  // namespace
}  // namespace crosswarp::docs

int main(int argc, char** argv) try {
  if (argc == 3 && crosswarp::docs::extract(argv[1], argv[2])) return 0;
  std::fputs("expected two files that can be written: FRAGMENTS.cpp PROGRAM.cpp\n", stderr);
  return 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
