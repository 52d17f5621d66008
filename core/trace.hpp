// The file that CROSSWARP_TRACE names: spans of time on tracks, in Chrome's trace format.
#pragma once

#include <sys/types.h>

#include <map>
#include <mutex>
#include <string>
#include <string_view>

#include "core/files.hpp"

namespace crosswarp::core {

/// Lives until the process ends. The file is whole JSON after every write, so a crash loses nothing
/// that was written, and there is nothing to close.
class Trace {
 public:
  struct Track {
    int group = 0;
    int number = 0;
  };

  struct Span {
    std::string_view category;
    std::string name;
    std::string details{};  ///< The members of a JSON object.
    double start = 0;       ///< By `now`.
    double duration = 0;
  };

  /// The trace that is asked for, or null. Throws Error (file_error) if it cannot be written.
  static Trace* current();
  /// Microseconds of the host's steady clock.
  static double now();
  /// Appends a span to a batch for `write`.
  static void format(std::string& batch, Track track, const Span& span);

  explicit Trace(const std::string& path);

  /// A new track in the device's group.
  Track add_queue(const std::string& device);
  /// A batch that the disk has no room for is dropped.
  void write(std::string batch) noexcept;

 private:
  bool append(std::string text);

  const pid_t owner_;
  const File file_;
  std::mutex mutex_;
  off_t size_ = 0;  // Without the closing brackets.
  std::map<std::string, Track> last_queues_;
};

/// Puts its own lifetime on the calling thread's track, if there is a trace.
class TracedCompile {
 public:
  TracedCompile(std::string_view step, std::string_view subject);
  TracedCompile(const TracedCompile&) = delete;
  TracedCompile& operator=(const TracedCompile&) = delete;
  ~TracedCompile();

 private:
  Trace* trace_ = Trace::current();
  Trace::Span span_;
};

}  // namespace crosswarp::core
