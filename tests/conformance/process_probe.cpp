// A small application, which process_test.cpp starts to see how the library behaves in a process.
//
//   crosswarp-process-probe SCENE DEVICE FILE
//
// FILE has a kernel `answer(int* out)`. Each scene prints what it saw.
#include <sys/wait.h>
#include <unistd.h>

#include <crosswarp/crosswarp.hpp>

#include <csignal>
#include <cstdio>
#include <map>
#include <string>
#include <vector>

namespace cw = crosswarp;

namespace {

struct Session {
  cw::Queue queue;
  cw::Kernel kernel;
  cw::Buffer<int> out;
  cw::Event event;

  void launch() const { queue.launch(kernel, {1, 1}, out); }
  int answer() const {
    launch();
    return queue.download(out).at(0);
  }
};

std::string device_name;
std::string file;
Session global_session;  // Made before any driver is loaded, so destroyed after them all.

Session open_session(const std::string& name = device_name) {
  const cw::Device device = cw::Device::select(name);
  return {cw::Queue(device), cw::Program::from_file(device, file).kernel("answer"),
          cw::Buffer<int>(device, 1)};
}

void answer() { std::printf("%d\n", open_session().answer()); }

void leave_with_work() {
  global_session = open_session();
  for (int round = 0; round < 100; ++round) global_session.launch();
  global_session.event = global_session.queue.record();
}

void use_cpu_first_and_last() {
  std::printf("%d\n", open_session("cpu").answer() + open_session().answer() +
                          open_session("cpu").answer());
}

void print_in_child(const Session* session) {
  std::fflush(stdout);
  if (const pid_t child = fork(); child != 0) {
    int status = 0;
    waitpid(child, &status, 0);
    if (status != 0) std::printf("the child ended with %d\n", status);
    return;
  }
  alarm(60);
  try {
    std::printf("%d\n", session != nullptr ? session->answer() : open_session().answer());
  } catch (const cw::Error& error) {
    std::puts(std::string(error.what()).find("fork") != std::string::npos ? "refused"
                                                                          : error.what());
  }
  global_session = {};
  std::fflush(stdout);
  _exit(0);
}

void fork_before_and_after() {
  print_in_child(nullptr);
  global_session = open_session();
  global_session.answer();
  global_session.launch();
  print_in_child(&global_session);
  std::printf("%d\n", global_session.answer());
}

void keep_handlers() {
  const auto handler = [](int) {};
  const std::vector signals{SIGINT,  SIGTERM, SIGHUP, SIGUSR1, SIGUSR2,
                            SIGPIPE, SIGSEGV, SIGFPE, SIGABRT};
  for (const int signal : signals) std::signal(signal, handler);
  answer();
  for (const int signal : signals) {
    if (std::signal(signal, SIG_DFL) != handler)
      std::printf("signal %d has another handler\n", signal);
  }
}

}  // namespace

int main(int count, char** arguments) {
  const std::map<std::string, void (*)()> scenes{{"answer", answer},
                                                 {"leave", leave_with_work},
                                                 {"mix", use_cpu_first_and_last},
                                                 {"fork", fork_before_and_after},
                                                 {"signals", keep_handlers}};
  if (count != 4) return 2;
  device_name = arguments[2];
  file = arguments[3];
  try {
    scenes.at(arguments[1])();
  } catch (const cw::Error& error) {
    std::puts(error.what());
    return 1;
  }
}
