// crosswarp-cc: answers one request from standard input, or, given arguments, shows one of its
// stages.
#include <llvm/Support/ErrorHandling.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/raw_ostream.h>
#include <llvm/Support/thread.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

#include "compiler/command_line.hpp"
#include "compiler/compile.hpp"

namespace {

namespace protocol = crosswarp::protocol;

/// Clang recurses deeply, and the application may have lowered the limit that the main thread has.
constexpr unsigned stack_bytes = 64 << 20;

[[noreturn]] void leave(int status) {
  llvm::outs().flush();
  // LLVM's static destructors only cost time.
  std::_Exit(status);
}

[[noreturn]] void send(const protocol::Reply& reply) {
  llvm::outs() << protocol::encode(reply);
  leave(0);
}

void send_fatal_error(void*, const char* reason, bool) {
  const llvm::StringRef first_line = llvm::StringRef(reason).split('\n').first;
  send(protocol::Failure{protocol::FailureKind::internal,
                         "internal compiler error: " + first_line.str(), reason});
}

[[noreturn]] void serve() {
  llvm::install_fatal_error_handler(send_fatal_error);
  const auto input = llvm::MemoryBuffer::getSTDIN();
  const auto request = input ? protocol::decode_request((*input)->getBuffer()) : std::nullopt;
  if (!request) {
    llvm::errs() << "crosswarp-cc: the input is not a request of this version; see --help\n";
    leave(2);
  }
  send(crosswarp::compiler::compile(*request));
}

/// The library passes a pipe, and holds its other end for as long as it waits for the reply.
constexpr int lifeline = STDERR_FILENO + 1;

bool has_lifeline() {
  struct stat facts{};
  return fstat(lifeline, &facts) == 0 && S_ISFIFO(facts.st_mode);
}

/// Nobody would read the reply, or hold this process to its limits.
void leave_with_the_client() {
  pollfd hang_up{.fd = lifeline, .events = 0, .revents = 0};
  while (poll(&hang_up, 1, -1) < 0 && errno == EINTR) continue;
  if ((hang_up.revents & POLLHUP) != 0) std::_Exit(1);
}

}  // namespace

int main(int count, char** arguments) {
  const bool has_client = count == 1 && has_lifeline();
  llvm::thread worker(std::optional<unsigned>{stack_bytes}, [&] {
    if (count == 1) serve();
    leave(crosswarp::compiler::run_command_line({arguments + 1, arguments + count}));
  });
  if (has_client) leave_with_the_client();
  worker.join();
}
