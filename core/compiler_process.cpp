// crosswarp-cc as a child process.
//
// Its three streams are files in memory, not pipes: neither side can block the other, and a child
// that dies early raises no SIGPIPE. Descriptor 3 is its lifeline: a pipe that hangs up when this
// process is gone, however that comes about.
#include "core/compiler_process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <spawn.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <crosswarp/error.hpp>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <ctime>

#include "core/configuration.hpp"
#include "core/files.hpp"
#include "core/trace.hpp"
#include "core/wording.hpp"

namespace crosswarp::core {
namespace {

constexpr std::uint32_t default_compile_seconds = 60;
constexpr std::uint32_t default_compile_mib = 4096;

[[noreturn]] void fail_to_start(const std::string& path, int error) {
  throw Error(ErrorCode::compiler_unavailable,
              fmt::format("cannot start the compiler {}: {}", path, std::strerror(error)));
}

pid_t spawn(const std::string& path, const File& input, const File& output, const File& errors,
            const File& lifeline) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input.descriptor(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output.descriptor(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, errors.descriptor(), STDERR_FILENO);
  posix_spawn_file_actions_adddup2(&actions, lifeline.descriptor(), STDERR_FILENO + 1);

  // The calling thread may have blocked signals that should still stop the compiler.
  sigset_t no_signals;
  sigemptyset(&no_signals);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &no_signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);

  pid_t child = 0;
  const std::array<char*, 2> arguments{const_cast<char*>(path.c_str()), nullptr};
  const int error =
      posix_spawn(&child, path.c_str(), &actions, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) fail_to_start(path, error);
  return child;
}

std::size_t resident_mib(pid_t child) {
  const std::string pages = read_file(fmt::format("/proc/{}/statm", child)).value_or("");
  const std::size_t second = pages.find(' ');
  if (second == std::string::npos) return 0;
  return std::strtoull(pages.c_str() + second, nullptr, 10) * getpagesize() >> 20;
}

[[noreturn]] void stop_compiler(pid_t child, const std::string& reason) {
  kill(child, SIGKILL);
  while (waitpid(child, nullptr, 0) < 0 && errno == EINTR) continue;
  throw Error(ErrorCode::limit_exceeded, reason);
}

/// The time that a child has computed, or has stood still. Waiting for a core counts as neither, so
/// a busy machine does not fail a compile.
class TimeSpent {
 public:
  static constexpr std::chrono::milliseconds look_interval{20};

  explicit TimeSpent(pid_t child) : has_clock_(clock_getcpuclockid(child, &clock_) == 0) {}

  std::chrono::nanoseconds after_interval() {
    timespec time{};
    if (has_clock_) clock_gettime(clock_, &time);
    const auto computed =
        std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
    // Intervals are counted, not timed, or else suspending the job would use up its time.
    still_ = computed > computed_ ? std::chrono::milliseconds(0) : still_ + look_interval;
    computed_ = std::max(computed_, computed);
    return std::max<std::chrono::nanoseconds>(computed_, still_);
  }

 private:
  clockid_t clock_{};
  bool has_clock_;
  std::chrono::nanoseconds computed_{};
  std::chrono::milliseconds still_{};
};

/// Gives zero if the application ignores SIGCHLD or reaps children itself.
int wait_for_status(pid_t child, const Configuration& settings, std::string_view subject) {
  const std::uint32_t most_seconds = settings.compile_seconds.value_or(default_compile_seconds);
  const std::uint32_t most_mib = settings.compile_mib.value_or(default_compile_mib);
  // Linux before 5.3 has no such descriptor, and polling is then a short sleep.
  const File ending(static_cast<int>(syscall(SYS_pidfd_open, child, 0)));
  pollfd ended{.fd = ending.descriptor(), .events = POLLIN, .revents = 0};
  const auto pause = ending.descriptor() < 0 ? 1 : TimeSpent::look_interval.count();

  TimeSpent spent(child);
  auto last_look = std::chrono::steady_clock::now();
  int status = 0;
  for (; waitpid(child, &status, WNOHANG) == 0; poll(&ended, 1, static_cast<int>(pause))) {
    const auto now = std::chrono::steady_clock::now();
    if (now - last_look < TimeSpent::look_interval) continue;
    last_look = now;
    if (most_seconds != 0 && spent.after_interval() > std::chrono::seconds(most_seconds)) {
      stop_compiler(child, fmt::format("compiling {} was stopped after {}; "
                                       "CROSSWARP_COMPILE_SECONDS raises the limit",
                                       subject, spell_count(most_seconds, "second")));
    }
    if (most_mib != 0 && resident_mib(child) > most_mib) {
      stop_compiler(child, fmt::format("compiling {} was stopped at {} MiB of memory; "
                                       "CROSSWARP_COMPILE_MIB raises the limit",
                                       subject, most_mib));
    }
  }
  return status;
}

std::string describe_ending(int status) {
  if (WIFSIGNALED(status)) return fmt::format("crashed ({})", strsignal(WTERMSIG(status)));
  if (WEXITSTATUS(status) != 0) return fmt::format("exited with status {}", WEXITSTATUS(status));
  return "gave no reply that this library can read; is it from another build of Crosswarp?";
}

}  // namespace

protocol::Reply run_compiler(const CompilerProgram& compiler, std::string_view request,
                             std::string_view subject) {
  const Configuration settings = configuration();
  const TracedCompile span("run", "crosswarp-cc");
  const File input = File::in_memory("crosswarp-request", request);
  const File output = File::in_memory("crosswarp-reply");
  const File errors = File::in_memory("crosswarp-errors");
  std::array ends{-1, -1};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) fail_to_start(compiler.path, errno);
  const File lifeline(ends[0]);
  const File held_end(ends[1]);
  const int status =
      wait_for_status(spawn(compiler.path, input, output, errors, lifeline), settings, subject);
  if (auto reply = protocol::decode_reply(output.read_all().value_or(""))) return std::move(*reply);

  std::string log = errors.read_all().value_or("");
  std::string message = fmt::format("the compiler {} {}", compiler.path, describe_ending(status));
  if (!log.empty()) message += ": " + log.substr(0, log.find('\n'));
  return protocol::Failure{protocol::FailureKind::internal, std::move(message), std::move(log)};
}

}  // namespace crosswarp::core
