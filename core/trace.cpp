// Writing spans as JSON.
#include "core/trace.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <crosswarp/error.hpp>

#include <cerrno>
#include <chrono>
#include <cstring>
#include <tuple>

#include "core/configuration.hpp"
#include "core/process.hpp"

namespace crosswarp::core {
namespace {

constexpr int host_group = 1;
constexpr std::string_view trace_ending = "\n]}\n";

/// How many bytes the first character has, or zero if they are not UTF-8.
std::size_t character_size(std::string_view text) {
  const auto byte = [&](std::size_t index) {
    return index < text.size() ? static_cast<unsigned char>(text[index]) : 0;
  };
  const int lead = byte(0);
  if (lead < 0x80) return 1;
  if (lead < 0xc2 || lead > 0xf4) return 0;
  // Overlong forms, surrogates, and what lies past U+10FFFF.
  if ((lead == 0xe0 && byte(1) < 0xa0) || (lead == 0xed && byte(1) > 0x9f) ||
      (lead == 0xf0 && byte(1) < 0x90) || (lead == 0xf4 && byte(1) > 0x8f)) {
    return 0;
  }
  const std::size_t size = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
  for (std::size_t index = 1; index < size; ++index) {
    if ((byte(index) & 0xc0) != 0x80) return 0;
  }
  return size;
}

std::string json_string(std::string_view text) {
  std::string json = "\"";
  while (!text.empty()) {
    const std::size_t size = character_size(text);
    if (size == 0) {
      json += "\\ufffd";
    } else if (size == 1 && (text[0] < ' ' || text[0] == '"' || text[0] == '\\')) {
      json += fmt::format("\\u{:04x}", static_cast<int>(text[0]));
    } else {
      json += text.substr(0, size);
    }
    text.remove_prefix(size == 0 ? 1 : size);
  }
  return json + '"';
}

std::string track_label(std::string_view what, Trace::Track track, std::string_view name) {
  return fmt::format(R"({{"ph":"M","name":"{}_name","pid":{},"tid":{},"args":{{"name":{}}}}})",
                     what, track.group, track.number, json_string(name));
}

}  // namespace

Trace* Trace::current() {
  std::string path = configuration().trace.value_or("");
  if (path.empty() || in_forked_child()) return nullptr;
  if (const std::size_t mark = path.find("%p"); mark != std::string::npos) {
    path.replace(mark, 2, std::to_string(getpid()));
  }
  static const Immortal<std::mutex> mutex;
  static const Immortal<std::map<std::string, Trace>> traces;
  const std::lock_guard lock(*mutex);
  return &traces->try_emplace(path, path).first->second;
}

double Trace::now() {
  using Microseconds = std::chrono::duration<double, std::micro>;
  return Microseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

void Trace::format(std::string& batch, Track track, const Span& span) {
  batch += ",\n";
  batch += fmt::format(R"({{"ph":"X","cat":"{}","name":{},"pid":{},"tid":{},)"
                       R"("ts":{:.3f},"dur":{:.3f},"args":{{{}}}}})",
                       span.category, json_string(span.name), track.group, track.number, span.start,
                       span.duration, span.details);
}

Trace::Trace(const std::string& path)
    : owner_(getpid()),
      file_(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, DEFFILEMODE)) {
  if (file_.descriptor() < 0 ||
      !append("{\"traceEvents\":[\n" + track_label("process", {host_group}, "host"))) {
    throw Error(
        ErrorCode::file_error,
        fmt::format("cannot write a trace to {}, as CROSSWARP_TRACE or cw::configure asks: {}",
                    path, std::strerror(errno)));
  }
}

Trace::Track Trace::add_queue(const std::string& device) {
  const std::lock_guard lock(mutex_);
  const int next_group = host_group + 1 + static_cast<int>(last_queues_.size());
  Track& track = last_queues_.try_emplace(device, Track{next_group}).first->second;
  if (track.number == 0) append(",\n" + track_label("process", track, device));
  ++track.number;
  append(",\n" + track_label("thread", track, fmt::format("queue {}", track.number)));
  return track;
}

void Trace::write(std::string batch) noexcept {
  if (batch.empty() || getpid() != owner_) return;
  const std::lock_guard lock(mutex_);
  append(std::move(batch));
}

bool Trace::append(std::string text) {
  const auto write_at_end = [&](std::string_view bytes) {
    return lseek(file_.descriptor(), size_, SEEK_SET) >= 0 && file_.write_all(bytes);
  };
  if (write_at_end(text += trace_ending)) {
    size_ += static_cast<off_t>(text.size() - trace_ending.size());
    return true;
  }
  if (size_ != 0 && write_at_end(trace_ending)) {
    std::ignore = ftruncate(file_.descriptor(), size_ + static_cast<off_t>(trace_ending.size()));
  }
  return false;
}

TracedCompile::TracedCompile(std::string_view step, std::string_view subject) {
  if (trace_ == nullptr) return;
  span_ = {
      .category = "compile", .name = fmt::format("{} {}", step, subject), .start = Trace::now()};
}

TracedCompile::~TracedCompile() {
  if (trace_ == nullptr) return;
  span_.duration = Trace::now() - span_.start;
  std::string batch;
  Trace::format(batch, {host_group, gettid()}, span_);
  trace_->write(std::move(batch));
}

}  // namespace crosswarp::core
