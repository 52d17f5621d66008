// Runs a kernel on each device in a child process, and finds the first difference.
#include "tests/differential/trial.hpp"

#include <fmt/core.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <crosswarp/program.hpp>
#include <crosswarp/queue.hpp>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <functional>
#include <random>
#include <system_error>

#include "tests/differential/shared_value.hpp"

namespace crosswarp::differential {
namespace {

using Kind = Failure::Kind;
using Words = std::vector<unsigned>;

/// What the child is doing, which is all that is left of it if it dies.
struct Progress {
  void fail(Kind how, const std::string& why) {
    kind = how;
    why.copy(message, sizeof message - 1);
  }

  std::size_t kernel;
  std::size_t device;
  bool parsing;
  bool returned;
  std::optional<Kind> kind;
  char message[2000];
};

std::optional<Failure> in_child(const std::function<void(Progress&)>& work) {
  const SharedValue<Progress> progress;
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child < 0) throw std::system_error(errno, std::generic_category(), "fork");
  if (child == 0) {
    setpgid(0, 0);
    try {
      work(*progress);
    } catch (const std::exception& error) {
      progress->fail(progress->parsing ? Kind::unparsed : Kind::error, error.what());
    }
    progress->returned = true;
    _exit(0);
  }
  siginfo_t end{};
  waitid(P_PID, child, &end, WEXITED | WNOWAIT);
  kill(-child, SIGKILL);  // A compiler that it was waiting for.
  waitpid(child, nullptr, 0);

  if (!progress->returned && end.si_code == CLD_EXITED) {
    progress->fail(Kind::crash, fmt::format("the process exited with status {}", end.si_status));
  } else if (!progress->returned && end.si_status == SIGALRM) {
    progress->fail(Kind::timeout, "no answer in time");
  } else if (!progress->returned) {
    progress->fail(Kind::crash, fmt::format("the process died: {}", strsignal(end.si_status)));
  }
  if (!progress->kind) return std::nullopt;
  return Failure{*progress->kind, progress->kernel, progress->device, progress->message};
}

Device open_device(const std::string& name) {
  return Device::select(name == "nvrtc" ? "cuda" : name);
}

/// One device, with the program and the input on it.
class Contestant {
 public:
  Contestant(const std::string& name, const std::string& source) : queue_(open_device(name)) {
    program_ = Program::from_source(
        queue_.device(), source,
        {.name = "generated.cu",
         .compiler = name == "nvrtc" ? Compiler::vendor : Compiler::crosswarp});
    Words input(input_words);
    std::ranges::generate(input, std::mt19937());
    input_ = queue_.upload(input);
  }

  /// `out`, `board` and `cells`, one after another.
  Words run(const TestKernel& kernel) const {
    const std::size_t threads = kernel.grid.volume() * kernel.block.volume();
    const std::size_t output_words = output_rows * threads;
    const Buffer<unsigned> all(queue_.device(), output_words + threads + cell_words);
    queue_.fill(all, 0x0DB0DBu);
    const Launch shape = {kernel.grid, kernel.block,
                          dynamic_bytes_per_thread * kernel.block.volume()};
    queue_.launch(program_.kernel(kernel.name), shape, input_, all.slice(0, output_words),
                  all.slice(output_words, threads), all.slice(output_words + threads, cell_words),
                  0x9E3779B9u, near_the_top);
    return queue_.download(all);
  }

 private:
  Queue queue_;
  Program program_;
  Buffer<unsigned> input_;
};

std::string name_of_word(std::size_t index, const TestKernel& kernel) {
  const std::size_t threads = kernel.grid.volume() * kernel.block.volume();
  const std::size_t row = index / threads;
  if (row < output_rows) return fmt::format("out[{} * total + {}]", row, index % threads);
  if (row == output_rows) return fmt::format("board[{}]", index % threads);
  return fmt::format("cells[{}]", index - (output_rows + 1) * threads);
}

/// Blames the first device that differs from the judge, and tells what each has there.
void compare(const std::vector<Words>& results, const TestKernel& kernel, const Panel& panel,
             Progress& progress) {
  const Words& judged = results.front();
  const auto culprit =
      std::ranges::find_if(results, [&](const Words& got) { return got != judged; });
  if (culprit == results.end()) return;
  const std::size_t index = std::ranges::mismatch(judged, *culprit).in1 - judged.begin();
  std::string message = name_of_word(index, kernel) + " is";
  for (std::size_t device = 0; device < results.size(); ++device) {
    message += fmt::format("{} {:#x} on {}", device ? "," : "", results[device][index],
                           panel.devices[device]);
  }
  progress.device = culprit - results.begin();
  progress.fail(Kind::mismatch, message);
}

void run_all(std::span<const TestKernel> kernels, const Panel& panel, Progress& progress) {
  const auto turn_to = [&](std::size_t device) {
    progress.device = device;
    alarm(panel.timeout_seconds);
  };
  std::string source;
  for (const TestKernel& kernel : kernels) source += kernel.source;
  std::vector<Contestant> contestants;
  progress.parsing = true;
  for (const std::string& name : panel.devices) {
    turn_to(contestants.size());
    contestants.emplace_back(name, source);
  }
  progress.parsing = false;

  for (const TestKernel& kernel : kernels) {
    std::vector<Words> results;
    for (const Contestant& contestant : contestants) {
      turn_to(results.size());
      results.push_back(contestant.run(kernel));
    }
    compare(results, kernel, panel, progress);
    if (progress.kind) return;
    ++progress.kernel;
  }
}

}  // namespace

std::optional<Failure> first_failure(std::span<const TestKernel> kernels, const Panel& panel) {
  return in_child([&](Progress& progress) { run_all(kernels, panel, progress); });
}

std::optional<std::string> absence_of(const std::string& device) {
  const auto failure = in_child([&](Progress&) { open_device(device); });
  return failure ? std::optional(failure->message) : std::nullopt;
}

}  // namespace crosswarp::differential
