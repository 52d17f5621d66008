// Formatting and decoding what kernels print.
#include "core/messages.hpp"

#include <doctest/doctest.h>

#include <bit>
#include <cstring>
#include <vector>

#include "core/device_printf.hpp"

namespace crosswarp::core {
namespace {

using protocol::MessageItem;
using protocol::MessageKind;

PrintItem item(int value) { return {MessageItem::word, static_cast<std::uint32_t>(value)}; }
PrintItem item(long value) { return {MessageItem::double_word, static_cast<std::uint64_t>(value)}; }
PrintItem item(double value) { return {MessageItem::real, std::bit_cast<std::uint64_t>(value)}; }
PrintItem item(const char* text) { return {MessageItem::text, 0, text}; }

template <typename... Arguments>
std::string printed(std::string_view format, Arguments... arguments) {
  std::string output;
  append_formatted(output, format, std::vector<PrintItem>{item(arguments)...});
  return output;
}

TEST_CASE("conversions print as C's do") {
  CHECK(printed("%d %i %u %x %#X %#o", -5, 7, -1, 255, 255, 8) == "-5 7 4294967295 ff 0XFF 010");
  CHECK(printed("%hhd %hu %lld %zu %lx", 255, 65537, -1L << 40, 1L << 33, -1L) ==
        "-1 1 -1099511627776 8589934592 ffffffffffffffff");
  CHECK(printed("[%5d|%-5d|%05d|%+.3d]", 42, 42, 42, 42) == "[   42|42   |00042|+042]");
  CHECK(printed("%f %.2e %g %G %a %Lf", 1.5, 1234.5, 1e-5, 1e20, 1.0, 2.0) ==
        "1.500000 1.23e+03 1e-05 1E+20 0x1p+0 2.000000");
  CHECK(printed("%c%3c %s|%.2s|%-4s|", 'a', 'b', "one", "two", "x") == "a  b one|tw|x   |");
  CHECK(printed("%*d|%*d|%.*f", 4, 1, -4, 2, 1, 0.25) == "   1|2   |0.2");
  CHECK(printed("100%% %p %s", 0x1234L, 0L) == "100% 0x1234 (null)");
  CHECK(printed("%100d", 1).size() == 100);
}

TEST_CASE("OpenCL C's vector conversions separate elements with commas") {
  CHECK(printed("%2.1v4hlf", 1.0, 2.0, 3.0, 4.5) == "1.0,2.0,3.0,4.5");
  CHECK(printed("%#v2hhx %v2ld %d", 255, 16, -1L, 2L, 3) == "0xff,0x10 -1,2 3");
}

TEST_CASE("a format that does not fit its arguments is harmless") {
  CHECK(printed("%d %d %s", 1) == "1 %d %s");
  CHECK(printed("%n %y %", 1) == "%n %y %");
  CHECK(printed("%v4f", 1.0) == "%v4f");
  CHECK(printed("%s", 0x10L) == "0x10");
  CHECK(printed("%ld %d", -1, (1L << 32) + 2) == "-1 2");
  CHECK(printed("%99999999999d", 1).size() == 65536);
}

/// Appends a record of a format and one word.
void add_record(std::vector<std::uint32_t>& words, MessageKind kind, std::string_view format,
                std::uint32_t argument) {
  const auto text_words = static_cast<std::uint32_t>((format.size() + 3) / 4);
  words.insert(words.end(), {text_words + 6, static_cast<std::uint32_t>(kind),
                             static_cast<std::uint32_t>(MessageItem::text),
                             static_cast<std::uint32_t>(format.size())});
  words.resize(words.size() + text_words);
  std::memcpy(words.data() + words.size() - text_words, format.data(), format.size());
  words.insert(words.end(), {static_cast<std::uint32_t>(MessageItem::word), argument});
}

TEST_CASE("records become output, and the first failure") {
  std::vector<std::uint32_t> words;
  add_record(words, MessageKind::print, "one %d\n", 1);
  add_record(words, MessageKind::failure, "thread %d failed\n", 3);
  add_record(words, MessageKind::print, "two %d\n", 2);
  add_record(words, MessageKind::failure, "thread %d failed\n", 4);
  words.push_back(0);
  add_record(words, MessageKind::print, "stale %d\n", 0);

  const Messages messages = decode_messages({.dropped = 7, .failed = 1}, words);
  CHECK(messages.output == "one 1\ntwo 2\n");
  CHECK(messages.failure == "thread 3 failed (and 1 more)");
  CHECK(messages.dropped == 7);
}

TEST_CASE("a failure whose record was dropped is still a failure") {
  CHECK_FALSE(decode_messages({.dropped = 1, .failed = 1}, {}).failure.empty());
}

TEST_CASE("a damaged record spares those before it") {
  std::vector<std::uint32_t> whole;
  add_record(whole, MessageKind::print, "first %d\n", 1);
  const std::size_t second = whole.size();
  add_record(whole, MessageKind::print, "second %d\n", 2);
  for (std::size_t index = second; index < whole.size(); ++index) {
    for (const std::uint32_t damage : {0U, 1U, 3U, 0x7fffffffU, 0xffffffffU}) {
      std::vector<std::uint32_t> words = whole;
      words[index] = damage;
      CHECK(decode_messages({}, words).output.starts_with("first 1\n"));
    }
  }
}

}  // namespace
}  // namespace crosswarp::core
