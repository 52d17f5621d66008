// The handles that all threads of the stress test share, each beside a model of what it holds.
#pragma once

#include <crosswarp/array.hpp>
#include <crosswarp/program.hpp>
#include <crosswarp/queue.hpp>

#include <array>
#include <atomic>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

namespace crosswarp::stress {

using Word = std::uint32_t;
using Words = std::vector<Word>;
/// The pointer tells one queue from another.
using SharedQueue = std::shared_ptr<const Queue>;

inline constexpr std::size_t most_words = 1 << 16;

/// Throws, naming `what` and the first difference, unless the two are equal.
void require_equal(std::span<const Word> got, std::span<const Word> wanted, std::string_view what);

/// The library's sum, which wraps around as the model's does.
Word sum_on(const Queue& queue, const Buffer<const Word>& values);

struct Range {
  std::size_t offset = 0;
  std::size_t count = 0;

  Buffer<Word> of(const Buffer<Word>& buffer) const { return buffer.slice(offset, count); }
  std::span<Word> of(Words& model) const { return std::span(model).subspan(offset, count); }
};

/// One device's handles, which threads use under no lock of the test's.
struct Site {
  explicit Site(const Device& device);

  Device device;
  std::array<SharedQueue, 2> queues;
  Program program;
  Kernel advance;
  /// Each run of `counting` adds one to `runs`.
  Buffer<Word> runs;
  Graph counting;
  std::atomic<Word> runs_queued = 0;
};

struct BufferState {
  Site* site = nullptr;  ///< Null while there is no buffer.
  Buffer<Word> buffer;   ///< May be a slice of the same memory as other slots have.
  Words model;
  SharedQueue last_queue;
  /// Advances `graph_range` by `graph_factor`, unless that is zero.
  Graph graph;
  Range graph_range;
  Word graph_factor = 0;
};

struct BufferSlot : BufferState {
  void reset(BufferState state = {}) { static_cast<BufferState&>(*this) = std::move(state); }

  std::mutex mutex;
};

struct ArraySlot {
  std::mutex mutex;
  Array<Word> array;
  Words model;
};

class Commons {
 public:
  explicit Commons(const std::vector<std::string>& device_specs);

  /// Queues the kernel `advance` on a buffer or an array.
  template <typename Values>
  void advance(const Queue& queue, const Kernel& kernel, const Values& values, Word factor) const {
    constexpr unsigned block = 64;
    queue.launch(kernel, {(values.size() + block - 1) / block, block}, values, values.size(),
                 factor, table_, table_size);
  }
  /// What that does to the model.
  static void advance(std::span<Word> values, Word factor);

  /// These are for the time between rounds. This one checks every slot, and empties it.
  void check_and_clear();
  /// Uses every kernel that an operation can need, so that none is compiled later.
  void load_kernels();

  std::deque<Site> sites;
  std::array<BufferSlot, 48> buffers;
  std::array<ArraySlot, 12> arrays;

 private:
  static constexpr Word table_size = 64;
  static Word table_entry(std::size_t index) { return 0x9E3779B9 * Word(index % table_size + 1); }

  /// Every launch on every queue reads it.
  Array<Word> table_{Shape{table_size}};
};

}  // namespace crosswarp::stress
