// A queue that puts a timed event on each side of a command, and never waits for one.
#include "core/traced_queue.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <deque>
#include <mutex>
#include <unordered_map>

#include "core/process.hpp"
#include "core/trace.hpp"
#include "core/wording.hpp"

namespace crosswarp::core {
namespace {

std::atomic<bool> any_queue_traced;

/// A kernel that takes over a dead one's address renames it before its first launch.
struct KernelNames {
  std::mutex mutex;
  std::unordered_map<const backend::Kernel*, std::string> names;
};

KernelNames& kernel_names() {
  static const Immortal<KernelNames> instance;
  return *instance;
}

std::string traced_name(const backend::Kernel& kernel) {
  const std::lock_guard lock(kernel_names().mutex);
  return kernel_names().names.try_emplace(&kernel, "kernel").first->second;
}

class TracedQueue final : public backend::Queue {
 public:
  TracedQueue(std::shared_ptr<backend::Queue> queue, Trace& trace, Trace::Track track)
      : queue_(std::move(queue)), trace_(trace), track_(track) {}

  void launch(const backend::Launch& launch) override {
    timed({"launch", traced_name(launch.kernel),
           fmt::format(R"("grid":"{}","block":"{}","shared_bytes":{})", spell_shape(launch.grid),
                       spell_shape(launch.block), launch.shared_bytes)},
          [&] { queue_->launch(launch); });
  }
  void write(backend::Place to, const void* from, std::size_t bytes,
             backend::Transfer transfer) override {
    timed(moving("write", bytes), [&] { queue_->write(to, from, bytes, transfer); });
  }
  void read(backend::Place from, void* to, std::size_t bytes, backend::Transfer transfer) override {
    timed(moving("read", bytes), [&] { queue_->read(from, to, bytes, transfer); });
  }
  void copy(backend::Place from, backend::Place to, std::size_t bytes) override {
    timed(moving("copy", bytes), [&] { queue_->copy(from, to, bytes); });
  }
  void fill(backend::Place to, std::size_t bytes, std::span<const std::byte> pattern) override {
    timed(moving("fill", bytes), [&] { queue_->fill(to, bytes, pattern); });
  }
  void gemm(const backend::Gemm& gemm) override {
    timed({"launch", "vendor gemm",
           fmt::format(R"("m":{},"n":{},"k":{},"batch":{})", gemm.m, gemm.n, gemm.k, gemm.batch)},
          [&] { queue_->gemm(gemm); });
  }
  void run(backend::Graph& graph) override {
    timed({"launch", "graph"}, [&] { queue_->run(graph); });
  }

  std::shared_ptr<backend::Event> record(bool is_timed) override {
    return queue_->record(is_timed);
  }
  bool wait(const std::shared_ptr<backend::Event>& event) override { return queue_->wait(event); }
  void* native() override { return queue_->native(); }

  void finish() override {
    try {
      queue_->finish();
    } catch (const Error&) {
      write_done(true);
      throw;
    }
    write_done(true);
  }

 private:
  struct Command {
    Trace::Span span;  ///< Its start is when the host gave the command, until the device tells.
    std::shared_ptr<backend::Event> before;
    std::shared_ptr<backend::Event> after;
  };

  /// A queue that is never waited for looks at its events this often.
  static constexpr std::size_t batch_size = 256;

  static Trace::Span moving(const char* name, std::size_t bytes) {
    return {"copy", name, fmt::format(R"("bytes":{})", bytes)};
  }

  template <typename Send>
  void timed(Trace::Span span, const Send& send) {
    span.start = Trace::now();
    auto before = queue_->record(true);
    send();
    pending_.push_back({std::move(span), std::move(before), queue_->record(true)});
    if (pending_.size() % batch_size == 0) write_done(false);
  }

  /// Devices tell only intervals. Each command is placed after the one before it by the device's
  /// clock, but never before the host gave it, which pulls the two clocks together.
  void measure(Command& command) {
    Trace::Span& span = command.span;
    try {
      span.duration = std::max(0.0, 1e3 * command.after->milliseconds_since(*command.before));
      if (last_) {
        const double gap = std::max(0.0, 1e3 * command.before->milliseconds_since(*last_));
        span.start = std::max(span.start, last_end_ + gap);
      }
      last_ = command.after;
      last_end_ = span.start + span.duration;
    } catch (const Error&) {
      // The device is lost, or the application made this queue without profiling.
      span.details += span.details.empty() ? R"("timed":false)" : R"(,"timed":false)";
    }
  }

  void write_done(bool finished) {
    std::string batch;
    for (; !pending_.empty() && (finished || pending_.front().after->done());
         pending_.pop_front()) {
      Command& command = pending_.front();
      measure(command);
      Trace::format(batch, track_, command.span);
    }
    trace_.write(std::move(batch));
  }

  std::shared_ptr<backend::Queue> queue_;
  Trace& trace_;
  Trace::Track track_;
  std::deque<Command> pending_;
  std::shared_ptr<backend::Event> last_;
  double last_end_ = 0;
};

}  // namespace

std::shared_ptr<backend::Queue> traced(std::shared_ptr<backend::Queue> queue,
                                       const DeviceInfo& device) {
  Trace* const trace = Trace::current();
  if (trace == nullptr) return queue;
  any_queue_traced = true;
  return std::make_shared<TracedQueue>(
      std::move(queue), *trace, trace->add_queue(fmt::format("{} ({})", device.id, device.name)));
}

void name_for_trace(const backend::Kernel& kernel, const std::string& name) {
  if (!any_queue_traced.load(std::memory_order_relaxed)) return;
  const std::lock_guard lock(kernel_names().mutex);
  kernel_names().names[&kernel] = name;
}

}  // namespace crosswarp::core
