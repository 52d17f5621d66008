// Host memory that knows which of its bytes have been written.
#include "backends/check/memory.hpp"

#include <algorithm>
#include <cstdlib>

namespace crosswarp::backend::check {
namespace {

/// Calls `visit` with each word of a range of bits and the range's bits in it, while it says so.
bool for_each_word(std::size_t first, std::size_t count, auto visit) {
  while (count != 0) {
    const std::size_t taken = std::min(count, 64 - first % 64);
    if (!visit(first / 64, ~std::uint64_t{0} >> (64 - taken) << first % 64)) return false;
    first += taken;
    count -= taken;
  }
  return true;
}

}  // namespace

WrittenBytes::WrittenBytes(std::size_t bytes)
    : words_(static_cast<std::uint64_t*>(std::calloc(bytes / 64 + 1, sizeof(std::uint64_t)))) {
  if (!words_) throw Error(ErrorCode::out_of_memory, "the host has no memory left for the checker");
}

bool WrittenBytes::has_all(std::size_t first, std::size_t count) const {
  return for_each_word(first, count, [&](std::size_t word, std::uint64_t bits) {
    return (words_[word] & bits) == bits;
  });
}

void WrittenBytes::set(std::size_t first, std::size_t count, bool written) {
  for_each_word(first, count, [&](std::size_t word, std::uint64_t bits) {
    words_[word] = written ? words_[word] | bits : words_[word] & ~bits;
    return true;
  });
}

void WrittenBytes::copy(std::size_t to, const WrittenBytes& source, std::size_t from,
                        std::size_t count) {
  if (source.has_all(from, count)) return set(to, count);
  for (std::size_t byte = 0; byte < count; ++byte)
    set(to + byte, 1, source.has_all(from + byte, 1));
}

CheckedMemory* Heap::below(std::uint64_t address) const {
  const auto above = by_address.upper_bound(address);
  return above == by_address.begin() ? nullptr : std::prev(above)->second;
}

CheckedMemory::CheckedMemory(Heap& heap, std::unique_ptr<Memory> host, std::size_t bytes,
                             bool is_borrowed)
    : size(bytes), written(bytes), heap_(heap), host_(std::move(host)) {
  native = host_->native;
  address = host_->address;
  if (is_borrowed) written.set(0, bytes);
  const std::lock_guard lock(heap_.mutex);
  entry_ = heap_.by_address.emplace(address, this);
}

CheckedMemory::~CheckedMemory() {
  const std::lock_guard lock(heap_.mutex);
  heap_.by_address.erase(entry_);
}

void CheckedMemory::renew(std::size_t bytes) {
  const std::lock_guard lock(heap_.mutex);
  size = bytes;
  written = WrittenBytes(bytes);
}

}  // namespace crosswarp::backend::check
