// One thread of the stress test, and the operations that it draws from.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "tests/stress/commons.hpp"

namespace crosswarp::stress {

class Worker {
 public:
  Worker(Commons& commons, std::uint64_t seed);

  /// Does one operation on shared handles. Throws if it fails, or gives what the model does not.
  void step();
  /// Waits for the queues that only this thread adds to.
  void finish() const;

 private:
  struct Operation {
    std::string_view name;
    unsigned weight;
    // One of these is set. Slots come locked, and with a buffer.
    void (Worker::*on_one)(BufferSlot&) = nullptr;
    void (Worker::*on_two)(BufferSlot&, BufferSlot&) = nullptr;
    void (Worker::*on_array)(ArraySlot&) = nullptr;
    void (Worker::*unlocked)(Site&) = nullptr;
  };
  static const std::vector<Operation>& operations();
  void perform(const Operation& operation);

  // Choices.
  std::size_t below(std::size_t bound);
  Word any_word() { return static_cast<Word>(below(std::size_t{1} << 32)); }
  Word any_factor() { return any_word() | 1; }
  std::size_t any_size();
  Range any_range(std::size_t size);
  Site& any_site() { return commons_.sites[below(commons_.sites.size())]; }
  SharedQueue any_queue(const Site& site);
  SharedQueue& own_queue(const Site& site);
  void scramble(std::span<Word> values);

  /// Makes the queue's next work follow all that the slot has had.
  void hand_over(BufferSlot& slot, const SharedQueue& queue);
  /// A queue of the slot's device, to which it has been handed over.
  const Queue& queue_for(BufferSlot& slot);

  void allocate(BufferSlot& slot);
  void drop(BufferSlot& slot);
  void relocate(BufferSlot& slot);
  void write(BufferSlot& slot);
  void fill(BufferSlot& slot);
  void read(BufferSlot& slot);
  void through_pinned_memory(BufferSlot& slot);
  void launch(BufferSlot& slot);
  void launch_in_scratch(BufferSlot& slot);
  void reduce(BufferSlot& slot);
  void capture(BufferSlot& slot);
  void run_graph(BufferSlot& slot);
  void copy(BufferSlot& from, BufferSlot& to);
  void split(BufferSlot& from, BufferSlot& to);

  void replace_array(ArraySlot& slot);
  void reshape_array(ArraySlot& slot);
  void write_array(ArraySlot& slot);
  void read_array(ArraySlot& slot);
  void launch_on_array(ArraySlot& slot);
  void reduce_array(ArraySlot& slot);

  void run_shared_graph(Site& site);
  void time_queue(Site& site);
  void replace_queue(Site& site);
  void trim(Site& site);

  Commons& commons_;
  std::uint64_t random_state_;
  std::vector<SharedQueue> own_queues_;  // One a site.
};

}  // namespace crosswarp::stress
