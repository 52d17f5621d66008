// Runs the manual's programs, kernels and commands in a folder, as a reader would.
#include <sstream>

#include "tests/cli/workspace.hpp"
#include "tests/docs/manual.hpp"
#include "tests/docs/scene.hpp"

namespace crosswarp::docs {
namespace {

bool is_kernel(const Passage& block) {
  return block.language == "cuda" || block.language == "opencl";
}

std::string file_name_of(const Passage& kernel) {
  const std::string first = kernel.text.substr(0, kernel.text.find('\n'));
  if (first.starts_with("// ") && first.find(' ', 3) == std::string::npos) return first.substr(3);
  return "line_" + std::to_string(kernel.line) + (kernel.language == "cuda" ? ".cu" : ".cl");
}

/// The current folder while it lives. It has the manual's kernels, and looks like a built checkout.
struct ReadersFolder : cli::Workspace {
  ReadersFolder() {
    std::filesystem::current_path(folder());
    for (const Passage& block : manual) {
      if (is_kernel(block)) write(file_name_of(block), block.text);
    }
    write_array("x.npy", std::vector{0.25F, 0.5F, 0.75F});
    for (const char* name : {"samples", "bench"})
      std::filesystem::create_symlink(source_root / name, name);
    std::filesystem::create_directories("build/release");
    std::filesystem::create_symlink(std::filesystem::read_symlink("/proc/self/exe").parent_path(),
                                    "build/release/bin");
  }
  ~ReadersFolder() {
    std::error_code ignored;
    std::filesystem::current_path(before, ignored);
  }

  std::filesystem::path before = std::filesystem::current_path();
  std::vector<Passage> manual = read_manual();
};

/// With the lines that end in a backslash joined.
std::vector<std::string> commands_in(const Passage& block) {
  std::vector<std::string> commands;
  std::istringstream lines(block.text);
  for (std::string line; std::getline(lines, line);) {
    if (commands.empty() || !commands.back().ends_with('\\')) {
      commands.push_back(line);
    } else {
      commands.back() += "\n" + line;
    }
  }
  return commands;
}

bool is_quick(std::string_view command) {
  constexpr std::string_view folder = "build/release/bin/";
  if (command.starts_with(folder)) command.remove_prefix(folder.size());
  return std::ranges::any_of(
      std::array{"crosswarp run", "crosswarp compile", "crosswarp occupancy", "crosswarp devices"},
      [&](const char* start) { return command.starts_with(start); });
}

void run_fragments(const std::string& device) {
  configure({.device = device});
  for (const Fragment& fragment : fragments) {
    const std::string place = fragment.place;
    if (fragment.run == nullptr) {
      MESSAGE("skipped: ", place, " needs MPI ranks, and was only compiled");
      continue;
    }
    try {
      fragment.run();
    } catch (const Error& error) {
      const std::string reason = error.what();
      CHECK_MESSAGE(error.code() == ErrorCode::device_not_found, place, " on ", device, ": ",
                    reason);
      if (error.code() == ErrorCode::device_not_found) MESSAGE("skipped: ", place, ": ", reason);
    }
  }
  configure({});
}

TEST_CASE_FIXTURE(ReadersFolder, "the README's program prints what it says") {
  const auto program = std::ranges::find(manual, "cpp", &Passage::language);
  REQUIRE(program->page == "README.md");
  constexpr std::string_view mark = "// prints ";
  const std::size_t start = program->text.find(mark);
  REQUIRE(start != std::string::npos);
  const std::string promise = program->text.substr(start + mark.size());

  const cli::Outcome outcome = shell("crosswarp-docs-readme");
  CHECK_MESSAGE(outcome.status == 0, outcome.errors);
  CHECK(outcome.output == promise.substr(0, promise.find('\n') + 1));
}

TEST_CASE_FIXTURE(ReadersFolder, "the C++ fragments run on the CPU, and on the first GPU") {
  REQUIRE(!fragments.empty());
  // In place of crosswarp_embed, which has tests of its own.
  add_bundle(
      compile_bundle({"saxpy.cu"}, {.blocks = {{256}}, .targets = {"x86-64"}, .library = {"none"}})
          .bundle);
  run_fragments("cpu");
  const Device best = Device::select("gpu,cpu");
  if (best.info().kind == DeviceKind::gpu) run_fragments(best.id());
}

TEST_CASE_FIXTURE(ReadersFolder, "the kernels compile for every backend") {
  REQUIRE(std::ranges::any_of(manual, is_kernel));
  for (const Passage& block : manual) {
    if (!is_kernel(block)) continue;
    INFO(block.place());
    for (const char* target : {"cpu", "ptx", "opencl"})
      CHECK(compile_file(file_name_of(block), {.name = target, .block = 128}).warnings == "");
  }
}

TEST_CASE_FIXTURE(ReadersFolder, "the commands succeed") {
  int count = 0;
  for (const Passage& block : manual) {
    if (block.language != "sh") continue;
    for (const std::string& command : commands_in(block)) {
      if (!is_quick(command)) continue;
      const cli::Outcome outcome = shell(command + "\n");
      CHECK_MESSAGE(outcome.status == 0, block.place(), ": ", command, "\n", outcome.errors);
      ++count;
    }
  }
  CHECK(count > 0);
}

TEST_CASE_FIXTURE(ReadersFolder, "the commands print what the manual shows") {
  for (const Passage& block : manual) {
    if (block.language != "console") continue;
    INFO(block.place());
    cli::Outcome outcome;
    for (const std::string& line : commands_in(block)) {
      if (line.starts_with("$ ")) {
        outcome = shell(line.substr(2) + "\n");
      } else {
        cli::check_mentions(outcome.output + outcome.errors, line + "\n");
      }
    }
  }
}

}  // namespace
}  // namespace crosswarp::docs
