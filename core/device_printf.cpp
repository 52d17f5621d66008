// printf, one conversion at a time. The C library only ever sees a conversion that was rebuilt here
// to fit its argument, so no format can make it read or write anything else.
#include "core/device_printf.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <clocale>
#include <cstdio>
#include <optional>

namespace crosswarp::core {
namespace {

using protocol::MessageItem;

constexpr int widest_field = 1 << 16;

struct Conversion {
  std::string flags;
  int width = 0;
  int precision = -1;  ///< Negative if there is none, as `*` has it.
  int elements = 1;
  int bits = 32;
  char letter = 0;
};

bool is_one_of(char letter, std::string_view letters) {
  return letters.find(letter) != std::string_view::npos;
}

/// What is left of the format and of the arguments.
struct Cursor {
  std::string_view format;
  std::span<const PrintItem> arguments;

  bool take(std::string_view prefix) {
    if (!format.starts_with(prefix)) return false;
    format.remove_prefix(prefix.size());
    return true;
  }

  char take_letter() {
    const char letter = format.front();
    format.remove_prefix(1);
    return letter;
  }

  bool next_is_one_of(std::string_view letters) const {
    return !format.empty() && is_one_of(format.front(), letters);
  }

  const PrintItem& take_argument() {
    const PrintItem& argument = arguments.front();
    arguments = arguments.subspan(1);
    return argument;
  }

  int take_number() {
    if (!arguments.empty() && take("*")) {
      return std::clamp(static_cast<int>(take_argument().bits), -widest_field, widest_field);
    }
    int number = 0;
    while (next_is_one_of("0123456789")) {
      number = std::min(number * 10 + (take_letter() - '0'), widest_field);
    }
    return number;
  }

  int take_length_in_bits() {
    constexpr std::array<std::pair<std::string_view, int>, 9> lengths{{{"hh", 8},
                                                                       {"hl", 32},
                                                                       {"h", 16},
                                                                       {"ll", 64},
                                                                       {"l", 64},
                                                                       {"j", 64},
                                                                       {"z", 64},
                                                                       {"t", 64},
                                                                       {"L", 64}}};
    for (const auto& [length, bits] : lengths) {
      if (take(length)) return bits;
    }
    return 32;
  }

  /// Reads what follows a percent sign.
  std::optional<Conversion> take_conversion() {
    Conversion conversion;
    while (next_is_one_of("-+ #0")) conversion.flags += take_letter();
    conversion.width = take_number();
    if (take(".")) conversion.precision = take_number();
    if (take("v")) conversion.elements = take_number();
    conversion.bits = take_length_in_bits();
    if (!next_is_one_of("diouxXcspfFeEgGaA")) return std::nullopt;
    conversion.letter = take_letter();
    if (conversion.elements < 1 || conversion.elements > std::ssize(arguments)) return std::nullopt;
    return conversion;
  }
};

template <typename Value>
void append_value(std::string& output, const Conversion& conversion, std::string_view ending,
                  Value value) {
  const std::string format = "%" + conversion.flags + "*.*" + std::string(ending);
  const std::size_t start = output.size();
  const auto print = [&](std::size_t room) {
    output.resize(start + room);
    const int length = std::snprintf(output.data() + start, room + 1, format.c_str(),
                                     conversion.width, conversion.precision, value);
    return static_cast<std::size_t>(std::max(length, 0));
  };
  constexpr std::size_t usual_room = 32;
  const std::size_t length = print(usual_room);
  if (length > usual_room) print(length);
  output.resize(start + length);
}

void append_item(std::string& output, const Conversion& conversion, const PrintItem& item) {
  const char letter = conversion.letter;
  const int unused_bits = 64 - std::min(conversion.bits, item.kind == MessageItem::word ? 32 : 64);
  const unsigned long long top_aligned = item.bits << unused_bits;
  const std::string integer_ending{'l', 'l', letter};

  if (letter == 's' && (item.kind == MessageItem::text || item.bits == 0)) {
    const std::string text(item.kind == MessageItem::text ? item.text : "(null)");
    append_value(output, conversion, "s", text.c_str());
  } else if (is_one_of(letter, "sp")) {
    append_value(output, conversion, "p", std::bit_cast<void*>(item.bits));
  } else if (letter == 'c') {
    append_value(output, conversion, "c", static_cast<int>(item.bits & 0xff));
  } else if (is_one_of(letter, "di")) {
    append_value(output, conversion, integer_ending,
                 static_cast<long long>(top_aligned) >> unused_bits);
  } else if (is_one_of(letter, "ouxX")) {
    append_value(output, conversion, integer_ending, top_aligned >> unused_bits);
  } else {
    append_value(output, conversion, {&letter, 1}, std::bit_cast<double>(item.bits));
  }
}

/// Switches this thread to the C locale for a while.
class PlainLocale {
 public:
  PlainLocale() {
    static const locale_t plain = newlocale(LC_ALL_MASK, "C", nullptr);
    previous_ = uselocale(plain);
  }
  PlainLocale(const PlainLocale&) = delete;
  PlainLocale& operator=(const PlainLocale&) = delete;
  ~PlainLocale() { uselocale(previous_); }

 private:
  locale_t previous_;
};

}  // namespace

void append_formatted(std::string& output, std::string_view format,
                      std::span<const PrintItem> arguments) {
  const PlainLocale locale;
  Cursor cursor{format, arguments};
  while (!cursor.format.empty()) {
    const std::string_view start = cursor.format;
    if (cursor.take("%%")) {
      output += '%';
    } else if (!cursor.take("%")) {
      output += cursor.take_letter();
    } else if (const std::optional<Conversion> conversion = cursor.take_conversion()) {
      for (int element = 0; element < conversion->elements; ++element) {
        if (element > 0) output += ',';
        append_item(output, *conversion, cursor.take_argument());
      }
    } else {
      output += start.substr(0, start.size() - cursor.format.size());
    }
  }
}

}  // namespace crosswarp::core
