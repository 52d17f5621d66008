// The kernel cache, and the library's manners in a process: exit, fork and signals.
#include <fmt/core.h>

#include <cstdio>

#include "tests/conformance/harness.hpp"
#include "tests/own_cache.hpp"
#include "tests/temporary_folder.hpp"

namespace crosswarp::conformance {
namespace {

using tests::TemporaryFolder;

constexpr std::string_view includes_value = R"(
#include "outer.h"
__global__ void answer(int* out) { *out = VALUE; }
)";

/// A folder with a kernel that answers 42, and a compiler that counts its runs.
struct Project : TemporaryFolder {
  Project() {
    write("answer.cu", includes_value);
    write("outer.h", "#define VALUE 42");
    write_script("cc", fmt::format("printf x >>'{}'; exec '{}crosswarp-cc'", *this / "runs",
                                   tests::executable_folder()));
  }

  std::size_t compiler_runs() const { return read("runs").size(); }
  std::string own_cache() const { return fmt::format("CROSSWARP_CACHE_DIR='{}'", *this / "cache"); }
};

/// process_probe.cpp, running.
class Probe {
 public:
  Probe(const Rig& rig, const Project& project, std::string_view scene,
        std::string_view environment = "") {
    const std::string command = fmt::format(
        "env {} CROSSWARP_CC='{}' '{}crosswarp-process-probe' {} '{}' '{}' 2>&1", environment,
        project / "cc", tests::executable_folder(), scene, rig.device.id(), project / "answer.cu");
    pipe_ = popen(command.c_str(), "re");
  }

  /// All that it wrote, and its status unless that is zero.
  std::string output() const {
    std::string text;
    for (int letter = 0; (letter = std::fgetc(pipe_)) != EOF;) text += static_cast<char>(letter);
    const int status = pclose(pipe_);
    return status == 0 ? text : fmt::format("{}status {}", text, status);
  }

 private:
  FILE* pipe_;
};

int answer_of(Rig& rig, const Program& program) {
  const auto out = rig.output<int>(1);
  rig.launch(program.kernel("answer"), {1, 1}, out);
  return rig.queue.download(out).at(0);
}

DEVICE_TEST("the cache sees an edit two includes deep, and a new header that shadows it") {
  const Project project;
  project.write("outer.h", "#include <inner.h>");
  const std::string inner = project.write("far/inner.h", "#define VALUE 42");
  const auto answer = [&] {
    return answer_of(rig,
                     Program::from_file(rig.device, project / "answer.cu",
                                        {.include_dirs = {project / "near", project / "far"}}));
  };
  CHECK(answer() == 42);

  const auto time = std::filesystem::last_write_time(inner);
  project.write("far/inner.h", "#define VALUE 43");
  std::filesystem::last_write_time(inner, time);
  CHECK(answer() == 43);

  const std::string shadow = project.write("near/inner.h", "#define VALUE 42");
  CHECK(answer() == 42);
  std::filesystem::remove(shadow);
  CHECK(answer() == 43);
}

DEVICE_TEST("the cache knows which folder a relative include was found in") {
  const TemporaryFolder folder;
  const auto original = std::filesystem::current_path();
  for (const int value : {42, 43}) {
    const std::string name = std::to_string(value);
    folder.write(name + "/outer.h", "#define VALUE " + name);
    std::filesystem::current_path(folder / name);
    const Program program = Program::from_source(rig.device, includes_value);
    std::filesystem::current_path(original);
    CHECK(answer_of(rig, program) == value);
  }
}

DEVICE_TEST("processes fill one cache together; then none compiles, and damage costs one rebuild") {
  const Project project;
  // The race is in core, and a driver takes seconds to start that many processes.
  const int crowd = rig.device.info().backend == "cpu" ? 16 : 1;
  std::vector<Probe> probes;
  for (int index = 0; index < crowd; ++index)
    probes.emplace_back(rig, project, "answer", project.own_cache());
  for (const Probe& probe : probes) CHECK(probe.output() == "42\n");

  const auto runs_of_next_process = [&] {
    const std::size_t before = project.compiler_runs();
    CHECK(Probe(rig, project, "answer", project.own_cache()).output() == "42\n");
    return project.compiler_runs() - before;
  };
  CHECK(runs_of_next_process() == 0);
  for (const std::string& entry : project.files_in("cache")) {
    std::filesystem::resize_file(entry, std::filesystem::file_size(entry) / 2);
  }
  CHECK(runs_of_next_process() > 0);
  CHECK(runs_of_next_process() == 0);
}

DEVICE_TEST("kernels run with no home, and with one that cannot be written") {
  const Project project;
  const std::string no_cache = "-u CROSSWARP_CACHE_DIR -u XDG_CACHE_HOME ";
  CHECK(Probe(rig, project, "answer", no_cache + "-u HOME").output() == "42\n");
  CHECK(Probe(rig, project, "answer", no_cache + "HOME='" + project / "outer.h'").output() ==
        "42\n");
  CHECK(Probe(rig, project, "answer", no_cache + "HOME='" + project / "home'").output() == "42\n");
  CHECK_FALSE(project.files_in("home/.cache/crosswarp").empty());
}

DEVICE_TEST("leaving main with global handles and queued work ends in silence") {
  const Project project;
  // A value of its own makes the driver compile while the process is leaving.
  project.write("outer.h", fmt::format("#define VALUE {}", getpid()));
  const std::string output = Probe(rig, project, "leave").output();
  CHECK_MESSAGE(output.empty(), output);
}

DEVICE_TEST("the CPU works before and after this device in one process") {
  const Project project;
  CHECK(Probe(rig, project, "mix").output() == "126\n");
}

DEVICE_TEST("a child that is forked early works, and one that is forked late is refused at once") {
  const Project project;
  CHECK(Probe(rig, project, "fork").output() == "42\nrefused\n42\n");
}

DEVICE_TEST("the application's signal handlers stay as it left them") {
  const Project project;
  CHECK(Probe(rig, project, "signals").output() == "42\n");
}

}  // namespace
}  // namespace crosswarp::conformance
