// How the command tells of failures and warnings, on standard error.
#pragma once

#include <array>
#include <csignal>
#include <exception>
#include <string>
#include <string_view>

namespace crosswarp::cli {

/// Prints the failure, and then the compiler's log if it has one. `device` may be empty.
void print_failure(const std::exception& error, std::string_view device = {});

/// Prints the failure that ends the command, as JSON too if asked, and gives the exit status.
int report_failure(const std::exception& error, bool json);

/// While one lives, a segmentation fault or a bus error ends the command as a failure with this
/// message. A kernel on a CPU runs inside the process, so its stray access is such a signal.
class CrashReport {
 public:
  CrashReport(const std::string& message, bool json);
  CrashReport(const CrashReport&) = delete;
  CrashReport& operator=(const CrashReport&) = delete;
  ~CrashReport();

 private:
  static constexpr std::array signals{SIGSEGV, SIGBUS};
  static void on_signal(int number);

  std::string errors_;
  std::string output_;
  std::array<struct sigaction, signals.size()> earlier_{};
};

/// Prints the compiler's warnings or remarks, if there are any.
void print_warnings(std::string_view text);

/// Throws if standard output did not take all that was written to it.
void finish_output();

}  // namespace crosswarp::cli
