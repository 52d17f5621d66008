// Turns an exception into a message, a JSON error and an exit status.
#include "cli/report.hpp"

#include <unistd.h>

#include <crosswarp/error.hpp>

#include <atomic>
#include <cstdio>
#include <new>
#include <system_error>
#include <tuple>

#include "cli/commands.hpp"
#include "cli/device_choice.hpp"
#include "cli/json_output.hpp"

namespace crosswarp::cli {
namespace {

template <typename Kind>
const Kind* as(const std::exception& error) {
  return dynamic_cast<const Kind*>(&error);
}

std::string_view code_of(const std::exception& error) {
  if (const auto* failure = as<Error>(error)) return name_of(failure->code());
  if (as<UsageError>(error)) return "usage";
  if (as<std::system_error>(error)) return name_of(ErrorCode::file_error);
  return as<std::bad_alloc>(error) ? name_of(ErrorCode::out_of_memory) : "failed";
}

const char* message_of(const std::exception& error) {
  return as<std::bad_alloc>(error) ? "the host is out of memory" : error.what();
}

std::atomic<const CrashReport*> crash_report = nullptr;

}  // namespace

CrashReport::CrashReport(const std::string& message, bool json)
    : errors_("crosswarp: " + message + "\n") {
  const Json report = {{"error", describe_failure(KernelError(message, false))}};
  if (json) output_ = "\n" + json_line(report) + "\n";
  crash_report = this;
  struct sigaction action{};
  action.sa_handler = on_signal;
  for (std::size_t i = 0; i < signals.size(); ++i) sigaction(signals[i], &action, &earlier_[i]);
}

CrashReport::~CrashReport() {
  for (std::size_t i = 0; i < signals.size(); ++i) sigaction(signals[i], &earlier_[i], nullptr);
}

void CrashReport::on_signal(int /*number*/) {
  // Several workers may fault at once. The first speaks for all.
  const CrashReport* const report = crash_report.exchange(nullptr);
  while (report == nullptr) pause();
  std::ignore = write(STDERR_FILENO, report->errors_.data(), report->errors_.size());
  std::ignore = write(STDOUT_FILENO, report->output_.data(), report->output_.size());
  _exit(exit_failed);
}

Json describe_failure(const std::exception& error) {
  Json description = {{"code", code_of(error)}, {"message", message_of(error)}};
  if (const auto* failure = as<CompileError>(error)) description["log"] = failure->log();
  return description;
}

void print_warnings(std::string_view text) {
  if (text.empty()) return;
  std::fflush(stdout);
  std::fwrite(text.data(), 1, text.size(), stderr);
  if (!text.ends_with('\n')) std::fputc('\n', stderr);
}

void print_failure(const std::exception& error, std::string_view device) {
  const std::string place = device.empty() ? "" : std::string(device) + ": ";
  print_warnings("crosswarp: " + place + message_of(error));
  const auto* failure = as<CompileError>(error);
  if (failure && failure->log() != failure->what()) print_warnings(failure->log());
}

int report_failure(const std::exception& error, bool json) {
  print_failure(error);
  if (json) print_json({{"error", describe_failure(error)}});
  return as<UsageError>(error) ? exit_usage : exit_failed;
}

int report_on_devices(const std::string& spec, bool json, const std::string& key,
                      const std::function<Json(const Device&)>& report_on) {
  Json report = {{key, Json::array()}};
  for (const Device& device : choose_devices(spec)) {
    try {
      report[key].push_back(report_on(device));
    } catch (const Error& error) {
      print_failure(error, device.id());
      report[key].push_back({{"device", device.id()}, {"error", describe_failure(error)}});
      if (!report.contains("error")) report["error"] = describe_failure(error);
    }
  }
  if (json) print_json(report);
  return report.contains("error") ? exit_failed : exit_done;
}

void finish_output() {
  if (std::fflush(stdout) != 0 || std::ferror(stdout)) {
    throw std::system_error(errno, std::generic_category(), "cannot write standard output");
  }
}

}  // namespace crosswarp::cli
