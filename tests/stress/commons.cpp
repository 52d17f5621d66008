// Making the shared handles, and checking them against their models.
#include "tests/stress/commons.hpp"

#include <fmt/core.h>

#include <crosswarp/reduce.hpp>

#include <algorithm>
#include <stdexcept>

#include "embedded/stress_kernels.hpp"

namespace crosswarp::stress {

void require_equal(std::span<const Word> got, std::span<const Word> wanted, std::string_view what) {
  if (got.size() != wanted.size()) {
    throw std::runtime_error(
        fmt::format("{} has {} elements, not {}", what, got.size(), wanted.size()));
  }
  if (std::equal(got.data(), got.data() + got.size(), wanted.data())) return;
  const auto [first, other] = std::ranges::mismatch(got, wanted);
  throw std::runtime_error(fmt::format("element {} of {} in {} is {:#x}, not {:#x}",
                                       first - got.begin(), got.size(), what, *first, *other));
}

Word sum_on(const Queue& queue, const Buffer<const Word>& values) {
  return static_cast<Word>(sum(queue, values.as<std::int32_t>()));
}

Site::Site(const Device& device)
    : device(device),
      queues{std::make_shared<Queue>(device), std::make_shared<Queue>(device)},
      program(Program::from_source(device, embedded::stress_kernels().at("kernels.cu"))),
      advance(program.kernel("advance")),
      runs(queues[0]->upload(Words{0})),
      counting(queues[0]->capture(
          [&] { queues[0]->launch(program.kernel("count_run"), {1, 1}, runs); })) {
  queues[0]->finish();
}

Commons::Commons(const std::vector<std::string>& device_specs) {
  for (const std::string& spec : device_specs) sites.emplace_back(Device::select(spec));
  const std::span<Word> table = table_.mutable_host();
  for (std::size_t i = 0; i < table.size(); ++i) table[i] = table_entry(i);
}

void Commons::advance(std::span<Word> values, Word factor) {
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = values[i] * factor + table_entry(i);
}

void Commons::check_and_clear() {
  for (BufferSlot& slot : buffers) {
    if (slot.site == nullptr) continue;
    slot.last_queue->finish();
    require_equal(slot.site->queues[0]->download(slot.buffer), slot.model, "a remaining buffer");
    slot.reset();
  }
  for (ArraySlot& slot : arrays) {
    require_equal(slot.array.host(), slot.model, "a remaining array");
    slot.array = Array<Word>();
    slot.model = Words();
  }
  for (Site& site : sites) {
    for (const SharedQueue& queue : site.queues) queue->finish();
    require_equal(site.queues[0]->download(site.runs), Words{site.runs_queued},
                  "the count of the shared graph's runs");
  }
}

void Commons::load_kernels() {
  for (const Site& site : sites) {
    const Queue& queue = *site.queues[0];
    const Buffer<Word> ones = queue.upload(Words(most_words + 1, 1));
    for (std::size_t count = most_words; count > 0; count /= 2) {
      for (const std::size_t offset : {0, 1}) {
        require_equal(Words{sum_on(queue, ones.slice(offset, count))}, Words{Word(count)}, "a sum");
      }
    }
    for (const std::size_t count : {std::size_t{1}, most_words}) {
      advance(queue, site.advance, ones.slice(0, count), 1);
    }
  }
}

}  // namespace crosswarp::stress
