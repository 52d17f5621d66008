// A slot's lock keeps its model in step with what is queued. No operation waits for its work
// unless it reads, so handles are dropped and memory is reused while the devices are still busy.
#include "tests/stress/worker.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <stdexcept>
#include <thread>

namespace crosswarp::stress {
namespace {

void require_sum(Word got, std::span<const Word> model) {
  require_equal(Words{got}, Words{std::accumulate(model.begin(), model.end(), Word{})}, "the sum");
}

}  // namespace

const std::vector<Worker::Operation>& Worker::operations() {
  static const std::vector<Operation> table{
      {.name = "allocate", .weight = 40, .on_one = &Worker::allocate},
      {.name = "drop", .weight = 20, .on_one = &Worker::drop},
      {.name = "relocate", .weight = 60, .on_one = &Worker::relocate},
      {.name = "write", .weight = 70, .on_one = &Worker::write},
      {.name = "fill", .weight = 40, .on_one = &Worker::fill},
      {.name = "read", .weight = 90, .on_one = &Worker::read},
      {.name = "pinned transfers", .weight = 5, .on_one = &Worker::through_pinned_memory},
      {.name = "launch", .weight = 150, .on_one = &Worker::launch},
      {.name = "launch in scratch", .weight = 40, .on_one = &Worker::launch_in_scratch},
      {.name = "reduce", .weight = 60, .on_one = &Worker::reduce},
      {.name = "capture", .weight = 10, .on_one = &Worker::capture},
      {.name = "run a graph", .weight = 40, .on_one = &Worker::run_graph},
      {.name = "copy", .weight = 90, .on_two = &Worker::copy},
      {.name = "split", .weight = 30, .on_two = &Worker::split},
      {.name = "replace an array", .weight = 10, .on_array = &Worker::replace_array},
      {.name = "reshape an array", .weight = 15, .on_array = &Worker::reshape_array},
      {.name = "write an array", .weight = 25, .on_array = &Worker::write_array},
      {.name = "read an array", .weight = 30, .on_array = &Worker::read_array},
      {.name = "launch on an array", .weight = 80, .on_array = &Worker::launch_on_array},
      {.name = "reduce an array", .weight = 25, .on_array = &Worker::reduce_array},
      {.name = "run the shared graph", .weight = 45, .unlocked = &Worker::run_shared_graph},
      {.name = "time a queue", .weight = 19, .unlocked = &Worker::time_queue},
      {.name = "replace a queue", .weight = 5, .unlocked = &Worker::replace_queue},
      {.name = "trim the pool", .weight = 1, .unlocked = &Worker::trim}};
  return table;
}

Worker::Worker(Commons& commons, std::uint64_t seed) : commons_(commons), random_state_(seed) {
  for (const Site& site : commons.sites)
    own_queues_.push_back(std::make_shared<Queue>(site.device));
}

void Worker::step() {
  static const unsigned total_weight =
      std::accumulate(operations().begin(), operations().end(), 0U,
                      [](unsigned sum, const Operation& next) { return sum + next.weight; });
  auto operation = operations().begin();
  for (std::size_t left = below(total_weight); left >= operation->weight; ++operation) {
    left -= operation->weight;
  }
  try {
    perform(*operation);
  } catch (const std::exception& error) {
    throw std::runtime_error(fmt::format("{}: {}", operation->name, error.what()));
  }
}

void Worker::perform(const Operation& operation) {
  if (operation.unlocked != nullptr) return (this->*operation.unlocked)(any_site());
  if (operation.on_array != nullptr) {
    ArraySlot& slot = commons_.arrays[below(commons_.arrays.size())];
    const std::scoped_lock lock(slot.mutex);
    return (this->*operation.on_array)(slot);
  }
  const auto filled = [&](BufferSlot& slot) -> BufferSlot& {
    if (slot.site == nullptr) allocate(slot);
    return slot;
  };
  auto& slots = commons_.buffers;
  const std::size_t index = below(slots.size());
  if (operation.on_one != nullptr) {
    const std::scoped_lock lock(slots[index].mutex);
    return (this->*operation.on_one)(filled(slots[index]));
  }
  BufferSlot& other = slots[(index + 1 + below(slots.size() - 1)) % slots.size()];
  const std::scoped_lock lock(slots[index].mutex, other.mutex);
  (this->*operation.on_two)(filled(slots[index]), filled(other));
}

void Worker::finish() const {
  for (const SharedQueue& queue : own_queues_) queue->finish();
}

std::size_t Worker::below(std::size_t bound) {
  random_state_ = random_state_ * 6364136223846793005 + 1442695040888963407;
  return (random_state_ >> 32) * bound >> 32;
}

/// Most are small, and a few are large enough for a CPU's workers to share.
std::size_t Worker::any_size() { return 1 + below(below(50) == 0 ? most_words : 2U << below(10)); }

Range Worker::any_range(std::size_t size) {
  if (below(4) == 0) return {0, size};
  const std::size_t offset = below(size);
  return {offset, below(size - offset + 1)};
}

SharedQueue& Worker::own_queue(const Site& site) {
  std::size_t index = 0;
  while (&commons_.sites[index] != &site) ++index;
  return own_queues_[index];
}

SharedQueue Worker::any_queue(const Site& site) {
  const std::size_t index = below(site.queues.size() + 1);
  return index < site.queues.size() ? site.queues[index] : own_queue(site);
}

void Worker::scramble(std::span<Word> values) {
  const Word stride = any_factor();
  Word next = any_word();
  for (Word& value : values) value = next += stride;
}

void Worker::hand_over(BufferSlot& slot, const SharedQueue& queue) {
  const SharedQueue last = std::exchange(slot.last_queue, queue);
  if (last == queue) return;
  switch (below(16)) {
    case 0: return last->finish();
    case 1: return last->record().wait();
    case 2:
      for (const Event event = last->record(); !event.done();) std::this_thread::yield();
      return;
    default: queue->wait(last->record());
  }
}

const Queue& Worker::queue_for(BufferSlot& slot) {
  hand_over(slot, any_queue(*slot.site));
  return *slot.last_queue;
}

void Worker::allocate(BufferSlot& slot) {
  Site& site = any_site();
  const SharedQueue queue = any_queue(site);
  Words model(any_size());
  scramble(model);
  slot.reset({&site, queue->upload(model), std::move(model), queue});
}

void Worker::drop(BufferSlot& slot) {
  launch(slot);
  slot.reset();
}

/// If the old memory were reused before the copy had read it, the new would be wrong.
void Worker::relocate(BufferSlot& slot) {
  Site& site = any_site();
  const Buffer<Word> moved(site.device, slot.buffer.size());
  hand_over(slot, any_queue(below(2) == 0 ? site : *slot.site));
  slot.last_queue->copy(slot.buffer, moved);
  slot.reset({&site, moved, std::move(slot.model), slot.last_queue});
}

void Worker::write(BufferSlot& slot) {
  const Range range = any_range(slot.model.size());
  Words passing(range.count);
  scramble(passing);
  queue_for(slot).write(range.of(slot.buffer), passing);
  std::ranges::copy(passing, range.of(slot.model).begin());
}

void Worker::fill(BufferSlot& slot) {
  const Range range = any_range(slot.model.size());
  const Word value = any_word();
  queue_for(slot).fill(range.of(slot.buffer), value);
  std::ranges::fill(range.of(slot.model), value);
}

void Worker::read(BufferSlot& slot) {
  require_equal(queue_for(slot).download(slot.buffer), slot.model, "the buffer");
}

/// Swaps the buffer's contents for new ones, whose host buffer is dropped in flight.
void Worker::through_pinned_memory(BufferSlot& slot) {
  const Queue& queue = queue_for(slot);
  const HostBuffer<Word> old(slot.site->device, slot.model.size());
  queue.read_async(slot.buffer, old);
  const Event arrival = queue.record();
  const Words wanted = slot.model;
  scramble(slot.model);
  const HostBuffer<Word> fresh(slot.site->device, slot.model.size());
  std::ranges::copy(slot.model, fresh.begin());
  queue.write_async(slot.buffer, fresh);
  arrival.wait();
  require_equal(old, wanted, "the host buffer");
}

void Worker::launch(BufferSlot& slot) {
  const Range range = any_range(slot.model.size());
  const Word factor = any_factor();
  const Kernel kernel = below(8) == 0 ? slot.site->program.kernel("advance") : slot.site->advance;
  commons_.advance(queue_for(slot), kernel, range.of(slot.buffer), factor);
  Commons::advance(range.of(slot.model), factor);
}

void Worker::launch_in_scratch(BufferSlot& slot) {
  const Queue& queue = queue_for(slot);
  const Word factor = any_factor();
  const Buffer<Word> scratch = queue.scratch<Word>(slot.buffer.size());
  queue.copy(slot.buffer, scratch);
  commons_.advance(queue, slot.site->advance, scratch, factor);
  queue.copy(scratch, slot.buffer);
  Commons::advance(slot.model, factor);
}

void Worker::reduce(BufferSlot& slot) {
  const Range range = any_range(slot.model.size());
  require_sum(sum_on(queue_for(slot), range.of(slot.buffer)), range.of(slot.model));
}

/// Other threads go on using the queue meanwhile. Only the graph keeps its temporary buffer.
void Worker::capture(BufferSlot& slot) {
  slot.graph_range = any_range(slot.model.size());
  slot.graph_factor = any_factor();
  const SharedQueue queue = any_queue(*slot.site);
  slot.graph = queue->capture([&] {
    const Buffer<Word> values = slot.graph_range.of(slot.buffer);
    const Buffer<Word> temporary(slot.site->device, values.size());
    queue->copy(values, temporary);
    commons_.advance(*queue, slot.site->advance, temporary, slot.graph_factor);
    queue->copy(temporary, values);
  });
}

void Worker::run_graph(BufferSlot& slot) {
  if (slot.graph_factor == 0) capture(slot);
  queue_for(slot).run(slot.graph);
  Commons::advance(slot.graph_range.of(slot.model), slot.graph_factor);
}

void Worker::copy(BufferSlot& from, BufferSlot& to) {
  const std::size_t count = 1 + below(std::min(from.model.size(), to.model.size()));
  const Range source{below(from.model.size() - count + 1), count};
  const Range destination{below(to.model.size() - count + 1), count};
  const SharedQueue queue = any_queue(below(2) == 0 ? *from.site : *to.site);
  hand_over(from, queue);
  hand_over(to, queue);
  queue->copy(source.of(from.buffer), destination.of(to.buffer));
  std::ranges::copy(source.of(from.model), destination.of(to.model).begin());
}

/// Afterwards two threads can work in one allocation at once.
void Worker::split(BufferSlot& from, BufferSlot& to) {
  const std::size_t size = from.model.size();
  if (size < 2) return copy(from, to);
  const std::size_t cut = 1 + below(size - 1);
  const auto part = [&](Range range) {
    const std::span<Word> model = range.of(from.model);
    return BufferState{from.site, range.of(from.buffer), Words(model.begin(), model.end()),
                       from.last_queue};
  };
  to.reset(part({cut, size - cut}));
  from.reset(part({0, cut}));
}

void Worker::replace_array(ArraySlot& slot) {
  slot.model = Words(any_size());
  slot.array = Array<Word>({slot.model.size()});
}

void Worker::reshape_array(ArraySlot& slot) {
  slot.model.resize(any_size());
  slot.array.reshape({slot.model.size()});
}

void Worker::write_array(ArraySlot& slot) {
  const Range range = any_range(slot.model.size());
  scramble(range.of(slot.model));
  std::ranges::copy(range.of(slot.model), slot.array.mutable_host().subspan(range.offset).begin());
}

void Worker::read_array(ArraySlot& slot) {
  require_equal(slot.array.host(), slot.model, "the array");
}

void Worker::launch_on_array(ArraySlot& slot) {
  const Site& site = any_site();
  const Word factor = any_factor();
  commons_.advance(*any_queue(site), site.advance, slot.array, factor);
  Commons::advance(slot.model, factor);
}

void Worker::reduce_array(ArraySlot& slot) {
  const SharedQueue queue = any_queue(any_site());
  require_sum(sum_on(*queue, slot.array.on(*queue)), slot.model);
}

void Worker::run_shared_graph(Site& site) {
  any_queue(site)->run(site.counting);
  site.runs_queued.fetch_add(1, std::memory_order_relaxed);
}

void Worker::time_queue(Site& site) {
  const SharedQueue queue = any_queue(site);
  const Event start = queue->record();
  const double elapsed = queue->record().milliseconds_since(start);
  if (!(elapsed >= 0) || !start.done()) {
    throw std::runtime_error(fmt::format("two events in order are {} ms apart", elapsed));
  }
}

/// Whichever thread lets go of the old queue last closes it.
void Worker::replace_queue(Site& site) { own_queue(site) = std::make_shared<Queue>(site.device); }

void Worker::trim(Site& site) { site.device.trim_memory(); }

}  // namespace crosswarp::stress
