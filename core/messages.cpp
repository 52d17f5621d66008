// The host's side of protocol::MessageHeader.
#include "core/messages.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "core/device_printf.hpp"

namespace crosswarp::core {
namespace {

using protocol::MessageHeader;
using protocol::MessageItem;
using Words = std::span<const std::uint32_t>;

constexpr std::size_t word_size = sizeof(std::uint32_t);

std::size_t words_in(std::size_t bytes) { return (bytes - sizeof(MessageHeader)) / word_size; }

/// Stops at the first item that is not whole.
void decode_items(Words words, std::vector<PrintItem>& items) {
  items.clear();
  while (words.size() >= 2 && words[0] <= static_cast<std::uint32_t>(MessageItem::text)) {
    PrintItem item{static_cast<MessageItem>(words[0]), words[1]};
    std::size_t length = item.kind == MessageItem::word ? 2 : 3;
    if (item.kind == MessageItem::text) length = 2 + (item.bits + word_size - 1) / word_size;
    if (length > words.size()) return;

    if (item.kind == MessageItem::text) {
      item.text = {reinterpret_cast<const char*>(words.data() + 2), item.bits};
      item.text = item.text.substr(0, item.text.find('\0'));
    } else if (item.kind != MessageItem::word) {
      item.bits |= std::uint64_t{words[2]} << 32;
    }
    items.push_back(item);
    words = words.subspan(length);
  }
}

}  // namespace

Messages decode_messages(const MessageHeader& header, Words words) {
  Messages messages{.dropped = header.dropped};
  std::size_t failures = 0;
  std::vector<PrintItem> items;
  for (; words.size() >= 2 && words[0] >= 2 && words[0] <= words.size();
       words = words.subspan(words[0])) {
    const bool is_failure = words[1] == static_cast<std::uint32_t>(protocol::MessageKind::failure);
    if (is_failure && ++failures > 1) continue;
    decode_items(words.subspan(2, words[0] - 2), items);
    if (items.empty()) continue;
    append_formatted(is_failure ? messages.failure : messages.output, items[0].text,
                     std::span(items).subspan(1));
  }

  while (messages.failure.ends_with('\n')) messages.failure.pop_back();
  if (messages.failure.empty() && (header.failed != 0 || failures != 0)) {
    messages.failure = "a kernel failed, and its message did not fit the message buffer";
  }
  if (failures > 1) messages.failure += fmt::format(" (and {} more)", failures - 1);
  return messages;
}

std::size_t message_buffer_bytes(const backend::Device& device) {
  const std::size_t spare =
      std::min(device.info.memory_bytes / 32, device.limits.max_allocation_bytes);
  return std::min(std::size_t{96} << 20, spare);
}

void clear_messages(backend::Queue& queue, backend::Place buffer, std::size_t bytes) {
  const MessageHeader empty{.capacity = static_cast<std::uint32_t>(words_in(bytes))};
  queue.fill(buffer, sizeof empty, std::as_bytes(std::span(&empty, 1)));
}

Messages collect_messages(backend::Queue& queue, backend::Place buffer, std::size_t bytes) {
  MessageHeader header{};
  queue.read(buffer, &header, sizeof header, backend::Transfer::blocking);
  if (header.used == 0 && header.dropped == 0 && header.failed == 0) return {};

  std::vector<std::uint32_t> words(std::min<std::size_t>(header.used, words_in(bytes)));
  if (!words.empty()) {
    queue.read({buffer.memory, buffer.offset + sizeof header}, words.data(),
               words.size() * word_size, backend::Transfer::blocking);
  }
  clear_messages(queue, buffer, bytes);
  return decode_messages(header, words);
}

}  // namespace crosswarp::core
