// A queue that does each command at once, and keeps its findings for the next wait.
#include "backends/check/queue.hpp"

#include <chrono>
#include <cstdio>
#include <cstring>
#include <utility>

#include "backends/check/block_run.hpp"
#include "backends/check/program.hpp"
#include "backends/cpu/memory.hpp"

namespace crosswarp::backend::check {
namespace {

/// The findings of the first launch that had any. Those after it are mostly its consequences.
class Report {
 public:
  void add(std::string findings) {
    const std::lock_guard lock(mutex_);
    if (findings_.empty()) findings_ = std::move(findings);
  }
  void deliver() {
    const std::lock_guard lock(mutex_);
    if (!findings_.empty()) throw KernelError(std::exchange(findings_, {}), true);
  }

 private:
  std::mutex mutex_;
  std::string findings_;
};

struct PastEvent final : Event {
  explicit PastEvent(std::shared_ptr<Report> report) : report(std::move(report)) {}

  bool done() override { return true; }
  void wait() override { report->deliver(); }
  double milliseconds_since(const Event& start) override {
    return std::chrono::duration<double, std::milli>(time -
                                                     static_cast<const PastEvent&>(start).time)
        .count();
  }

  std::shared_ptr<Report> report;
  std::chrono::steady_clock::time_point time = std::chrono::steady_clock::now();
};

class CheckQueue final : public Queue {
 public:
  explicit CheckQueue(Heap& heap) : heap_(heap) {}

  void launch(const Launch& launch) override {
    const std::lock_guard lock(heap_.mutex);
    const Findings findings = run_checked(launch, heap_);
    for (const auto& [place, warning] : findings.warnings_by_place()) {
      if (static_cast<CheckedKernel&>(launch.kernel).warned_places.insert(place).second)
        std::fprintf(stderr, "crosswarp: %s\n", warning.c_str());
    }
    report_->add(findings.errors());
  }

  void write(Place to, const void* from, std::size_t bytes, Transfer) override {
    const std::lock_guard lock(heap_.mutex);
    std::memcpy(cpu::pointer_to(to), from, bytes);
    memory_at(to).written.set(to.offset, bytes);
  }

  void read(Place from, void* to, std::size_t bytes, Transfer) override {
    const std::lock_guard lock(heap_.mutex);
    std::memcpy(to, cpu::pointer_to(from), bytes);
  }

  void copy(Place from, Place to, std::size_t bytes) override {
    const std::lock_guard lock(heap_.mutex);
    std::memcpy(cpu::pointer_to(to), cpu::pointer_to(from), bytes);
    memory_at(to).written.copy(to.offset, memory_at(from).written, from.offset, bytes);
  }

  void fill(Place to, std::size_t bytes, std::span<const std::byte> pattern) override {
    const std::lock_guard lock(heap_.mutex);
    std::byte* start = cpu::pointer_to(to);
    std::memcpy(start, pattern.data(), pattern.size());
    for (std::size_t done = pattern.size(); done < bytes; done *= 2)
      std::memcpy(start + done, start, std::min(done, bytes - done));
    memory_at(to).written.set(to.offset, bytes);
  }

  void gemm(const Gemm&) override { throw Error(ErrorCode::internal, "check has no BLAS to call"); }

  std::shared_ptr<Event> record(bool) override { return std::make_shared<PastEvent>(report_); }
  bool wait(const std::shared_ptr<Event>& event) override { return event->done(); }
  void finish() override { report_->deliver(); }
  void* native() override { return nullptr; }

 private:
  Heap& heap_;
  std::shared_ptr<Report> report_ = std::make_shared<Report>();
};

}  // namespace

std::unique_ptr<Queue> make_queue(Heap& heap) { return std::make_unique<CheckQueue>(heap); }

}  // namespace crosswarp::backend::check
