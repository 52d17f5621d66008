// A capture: the queue that only writes its commands down, and all that they need to run later.
#pragma once

#include <crosswarp/queue.hpp>

#include <functional>
#include <memory>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "core/backend.hpp"

namespace crosswarp::core {

/// Throws Error (invalid_argument), saying that `operation` cannot be part of a graph.
[[noreturn]] void refuse_capture(std::string_view operation);

/// Takes the place of the backend's queue while a thread captures. Since core has checked each
/// command by then, a replay checks nothing.
class Recording final : public backend::Queue {
 public:
  /// For as long as it lives, this thread's work on `queue` goes to `recording`.
  class Scope {
   public:
    Scope(const QueueState& queue, Recording& recording);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

   private:
    friend Recording;
    const QueueState& queue_;
    Recording& recording_;
    const Scope* outer_;
  };

  /// What this thread captures from `queue`, if anything.
  static Recording* of(const QueueState& queue);

  explicit Recording(DeviceState& device) : device_(device) {}

  /// Keeps what a command refers to alive.
  void keep(std::shared_ptr<const void> object);
  /// Says that the next launch's last argument is this message buffer.
  void expect_messages(const AnyBuffer& buffer) { messages_ = buffer; }
  /// A temporary. Commands run in order, so one that only they still hold is handed out again.
  AnyBuffer scratch(std::size_t count, std::size_t element_size);

  /// `messages` takes the place of the message buffer that was recorded.
  void replay(backend::Queue& queue, const AnyBuffer& messages) const;
  std::size_t size() const { return commands_.size(); }
  bool uses_blas() const { return uses_blas_; }
  /// Empty unless a kernel may print or assert.
  const AnyBuffer& messages() const { return messages_; }

  /// Called before each run, with the queue that runs it.
  std::vector<std::function<void(const crosswarp::Queue&)>> preludes;

  void launch(const backend::Launch& launch) override;
  void write(backend::Place to, const void* from, std::size_t bytes,
             backend::Transfer transfer) override;
  void read(backend::Place from, void* to, std::size_t bytes, backend::Transfer transfer) override;
  void copy(backend::Place from, backend::Place to, std::size_t bytes) override;
  void fill(backend::Place to, std::size_t bytes, std::span<const std::byte> pattern) override;
  void gemm(const backend::Gemm& gemm) override;

  std::shared_ptr<backend::Event> record(bool) override { refuse_capture("record"); }
  bool wait(const std::shared_ptr<backend::Event>&) override { refuse_capture("wait"); }
  void finish() override { refuse_capture("finish"); }
  void* native() override { refuse_capture("native"); }

 private:
  struct Replay {
    backend::Queue& queue;
    backend::Place messages;
  };

  DeviceState& device_;
  std::vector<std::function<void(const Replay&)>> commands_;
  std::unordered_map<const void*, std::shared_ptr<const void>> kept_;
  std::vector<AnyBuffer> scratch_;
  AnyBuffer messages_;
  bool uses_blas_ = false;
};

}  // namespace crosswarp::core
