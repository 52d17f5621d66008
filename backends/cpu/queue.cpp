// Launches, transfers and events as the scheduler's tasks.
#include "backends/cpu/queue.hpp"

#include <algorithm>
#include <cstring>
#include <new>
#include <type_traits>

#include "backends/cpu/blas.hpp"
#include "backends/cpu/memory.hpp"
#include "backends/cpu/program.hpp"

namespace crosswarp::backend::cpu {
namespace {

/// Fills and copies are shared out in pieces of this size.
constexpr std::size_t piece_bytes = 128 << 10;
/// Handing anything smaller to a worker costs more than doing it.
constexpr std::size_t trivial_bytes = 16 << 10;
/// The host may run this many tasks ahead of the workers.
constexpr std::uint64_t deepest_backlog = 8192;

std::size_t cells_for(std::size_t bytes) {
  return (bytes + sizeof(Task::Cell) - 1) / sizeof(Task::Cell);
}
std::uint64_t pieces_for(std::size_t bytes) { return (bytes + piece_bytes - 1) / piece_bytes; }

bool are_disjoint(std::span<const Argument> arguments) {
  for (const Argument& first : arguments) {
    if (first.place.memory == nullptr) continue;
    for (const Argument& second : arguments) {
      if (&second == &first || second.place.memory == nullptr) continue;
      // A texture, which has no extent, leads on to memory that may be any other argument's.
      const auto gap = static_cast<std::size_t>(pointer_to(second.place) - pointer_to(first.place));
      if (gap < first.extent) return false;
    }
  }
  return true;
}

struct RunBlocks {
  protocol::CpuEntry entry;
  protocol::CpuLaunch launch;

  void operator()(std::uint64_t first, std::uint64_t last, void* arena) const {
    entry(&launch, first, last, arena);
  }
};

struct CopyPieces {
  const std::byte* from;
  std::byte* to;
  std::size_t bytes;

  void operator()(std::uint64_t first, std::uint64_t last, void*) const {
    const std::size_t start = first * piece_bytes;
    std::memcpy(to + start, from + start, std::min(last * piece_bytes, bytes) - start);
  }
};

struct FillPieces {
  std::byte* to;
  std::size_t bytes;
  std::array<std::byte, 64> line;
  bool is_one_byte;

  void operator()(std::uint64_t first, std::uint64_t last, void*) const {
    std::byte* next = to + first * piece_bytes;
    std::size_t left = std::min(last * piece_bytes, bytes) - first * piece_bytes;
    if (is_one_byte) {
      std::memset(next, static_cast<int>(line[0]), left);
      return;
    }
    const auto pattern = line;  // A copy that the stores cannot alias stays in registers.
    for (; left >= pattern.size(); left -= pattern.size(), next += pattern.size()) {
      std::memcpy(next, pattern.data(), pattern.size());
    }
    std::memcpy(next, pattern.data(), left);
  }
};

struct Multiply {
  Gemm gemm;
  unsigned threads;

  void operator()(std::uint64_t, std::uint64_t, void*) const { run_blas_gemm(gemm, threads); }
};

/// A task's payload: its work, and then the bytes that the work refers to.
template <typename Work>
struct Payload {
  static_assert(std::is_trivially_copyable_v<Work>);

  Payload(Task& task, std::uint64_t items, const Work& value, std::size_t extra_bytes = 0) {
    task.items = items;
    task.run = [](const void* payload, std::uint64_t first, std::uint64_t last, void* arena) {
      (*static_cast<const Work*>(payload))(first, last, arena);
    };
    task.payload.resize(cells_for(sizeof(Work)) + cells_for(extra_bytes));
    work = new (task.payload.data()) Work(value);
    extra = reinterpret_cast<std::byte*>(task.payload.data() + cells_for(sizeof(Work)));
  }

  Work* work;
  std::byte* extra;
};

struct CpuEvent final : Event {
  CpuEvent(Scheduler& scheduler, std::shared_ptr<Stream> stream)
      : scheduler(scheduler), stream(std::move(stream)), count(this->stream->submitted()) {}

  bool done() override { return stream->has_completed(count); }
  void wait() override { scheduler.wait(*stream, count); }
  double milliseconds_since(const Event& start) override {
    const Clock::duration elapsed = *time - *static_cast<const CpuEvent&>(start).time;
    return std::chrono::duration<double, std::milli>(elapsed).count();
  }

  Scheduler& scheduler;
  std::shared_ptr<Stream> stream;
  std::uint64_t count;
  std::shared_ptr<Clock::time_point> time;
};

class CpuQueue final : public Queue {
 public:
  explicit CpuQueue(Scheduler& scheduler)
      : scheduler_(scheduler), stream_(scheduler.create_stream()) {}

  void launch(const Launch& launch) override {
    const auto& kernel = static_cast<const NativeKernel&>(launch.kernel);
    std::size_t cells = 0;
    for (const Argument& argument : launch.arguments) cells += cells_for(argument.size);

    Task& task = stream_->draft();
    task.arena_bytes = kernel.arena_bytes + launch.shared_bytes;
    task.brief_items = &kernel.brief_items;
    const Dim3 grid = launch.grid;
    const Dim3 block = launch.block;
    const RunBlocks work{kernel.entry,
                         {nullptr,
                          {grid.x, grid.y, grid.z},
                          {block.x, block.y, block.z},
                          are_disjoint(launch.arguments)}};
    const Payload payload(task, grid.volume(), work, cells * sizeof(Task::Cell));
    payload.work->launch.arguments = payload.extra;
    std::byte* next = payload.extra;
    for (const Argument& argument : launch.arguments) {
      std::memcpy(next, argument.bytes, argument.size);
      next += cells_for(argument.size) * sizeof(Task::Cell);
    }
    submit();
  }

  void write(Place to, const void* from, std::size_t bytes, Transfer transfer) override {
    if (transfer == Transfer::blocking && bytes <= trivial_bytes && !is_idle()) {
      const Payload payload(stream_->draft(), 1, CopyPieces{nullptr, pointer_to(to), bytes}, bytes);
      std::memcpy(payload.extra, from, bytes);
      payload.work->from = payload.extra;
      return submit();
    }
    move_bytes(CopyPieces{static_cast<const std::byte*>(from), pointer_to(to), bytes});
    if (transfer == Transfer::blocking && bytes > trivial_bytes) finish();
  }

  void read(Place from, void* to, std::size_t bytes, Transfer transfer) override {
    move_bytes(CopyPieces{pointer_to(from), static_cast<std::byte*>(to), bytes});
    if (transfer == Transfer::blocking) finish();
  }

  void copy(Place from, Place to, std::size_t bytes) override {
    move_bytes(CopyPieces{pointer_to(from), pointer_to(to), bytes});
  }

  void fill(Place to, std::size_t bytes, std::span<const std::byte> pattern) override {
    FillPieces work{pointer_to(to), bytes, {}, pattern.size() == 1};
    for (std::size_t start = 0; start < work.line.size(); start += pattern.size()) {
      std::memcpy(&work.line[start], pattern.data(), pattern.size());
    }
    move_bytes(work);
  }

  void gemm(const Gemm& gemm) override {
    const Payload payload(stream_->draft(), 1, Multiply{gemm, scheduler_.threads()});
    submit();
  }

  std::shared_ptr<Event> record(bool timed) override {
    const auto time = timed ? std::make_shared<Clock::time_point>() : nullptr;
    if (timed) {
      stream_->draft().stamp = time;
      submit();
    }
    auto event = std::make_shared<CpuEvent>(scheduler_, stream_);
    event->time = time;
    return event;
  }

  bool wait(const std::shared_ptr<Event>& event) override {
    const auto* own = dynamic_cast<const CpuEvent*>(event.get());
    if (own == nullptr || &own->scheduler != &scheduler_) return false;
    Task& task = stream_->draft();
    task.after = own->stream;
    task.after_count = own->count;
    submit();
    return true;
  }

  void finish() override { scheduler_.wait(*stream_, stream_->submitted()); }
  void* native() override { return nullptr; }

 private:
  bool is_idle() const { return stream_->has_completed(stream_->submitted()); }

  template <typename Work>
  void move_bytes(const Work& work) {
    if (work.bytes <= trivial_bytes && is_idle()) return work(0, 1, nullptr);
    const Payload payload(stream_->draft(), pieces_for(work.bytes), work);
    submit();
  }

  void submit() {
    scheduler_.submit(*stream_);
    const std::uint64_t count = stream_->submitted();
    if (count % (deepest_backlog / 2) == 0) scheduler_.wait(*stream_, count - deepest_backlog / 2);
  }

  Scheduler& scheduler_;
  std::shared_ptr<Stream> stream_;
};

}  // namespace

std::unique_ptr<Queue> make_queue(Scheduler& scheduler) {
  return std::make_unique<CpuQueue>(scheduler);
}

}  // namespace crosswarp::backend::cpu
