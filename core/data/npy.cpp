// Parses and writes a .npy header, and brings the data into C's order and the host's byte order.
#include "core/data/npy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstring>
#include <map>
#include <stdexcept>

#include "core/data/python_literal.hpp"

namespace crosswarp::data {
namespace {

static_assert(std::endian::native == std::endian::little);

using Kind = PythonLiteral::Kind;

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::size_t length_offset = magic.size() + 2;

/// What is wrong with a file, as the rest of a sentence that starts with its path.
struct Malformed : std::runtime_error {
  using std::runtime_error::runtime_error;
};

[[noreturn]] void reject_part(const PythonLiteral& part) {
  throw Malformed(fmt::format("has a damaged header, at {:.60}", part.spelling));
}

std::uint64_t multiply(std::uint64_t left, std::uint64_t right) {
  std::uint64_t product = 0;
  if (__builtin_mul_overflow(left, right, &product)) throw Malformed("has an impossible shape");
  return product;
}

std::uint64_t parse_count(std::string_view digits, const PythonLiteral& part) {
  if (digits.ends_with('L')) digits.remove_suffix(1);  // As Python 2 wrote it.
  std::uint64_t count = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), count);
  if (error != std::errc() || end != digits.end()) reject_part(part);
  return count;
}

std::vector<std::uint64_t> parse_shape(const PythonLiteral& shape) {
  if (shape.kind != Kind::sequence) reject_part(shape);
  std::vector<std::uint64_t> extents;
  for (const PythonLiteral& extent : shape.items)
    extents.push_back(parse_count(extent.text, shape));
  return extents;
}

std::uint64_t byte_count(std::uint64_t item_size, const std::vector<std::uint64_t>& shape) {
  for (const std::uint64_t extent : shape) item_size = multiply(item_size, extent);
  return item_size;
}

struct StoredDtype {
  Dtype dtype;
  bool big_endian = false;
};

/// A description such as '<f4'.
StoredDtype parse_simple_dtype(const PythonLiteral& description) {
  std::string_view text = description.text;
  const bool big_endian = text.starts_with('>');
  if (text.find_first_of("<>|=") == 0) text.remove_prefix(1);
  if (text.empty()) reject_part(description);
  const char kind = text.front();
  if (kind == 'O') throw Malformed("holds Python objects, not numbers");
  std::uint64_t size = parse_count(text.substr(1, text.find('[') - 1), description);
  if (std::string_view("biufc").find(kind) != std::string_view::npos) {
    if (size < (kind == 'c' ? 2 : 1) || !std::has_single_bit(size)) reject_part(description);
    return {{kind, size}, big_endian && size > 1};
  }
  if (big_endian) {
    throw Malformed(fmt::format("holds big-endian {}; save it little-endian", text));
  }
  if (kind == 'U') size = multiply(size, sizeof(char32_t));
  return {{kind, size, std::string(description.spelling)}};
}

/// A simple description, or a list of (name, description) and (name, description, shape).
StoredDtype parse_dtype(const PythonLiteral& description) {
  if (description.kind == Kind::string) return parse_simple_dtype(description);
  if (description.kind != Kind::sequence) reject_part(description);
  std::uint64_t size = 0;
  for (const PythonLiteral& field : description.items) {
    if (field.items.size() < 2) reject_part(field);
    const StoredDtype type = parse_dtype(field.items[1]);
    if (type.big_endian) {
      throw Malformed(fmt::format("has the big-endian field {}; save its records little-endian",
                                  field.items[0].spelling));
    }
    const bool is_array = field.items.size() > 2;
    const auto bytes =
        is_array ? byte_count(type.dtype.size, parse_shape(field.items[2])) : type.dtype.size;
    if (__builtin_add_overflow(size, bytes, &size)) reject_part(field);
  }
  return {{'V', size, std::string(description.spelling)}};
}

/// The header's text, which the array's bytes follow.
std::string_view header_text(std::string_view contents) {
  if (contents.empty()) throw Malformed("is empty");
  if (contents.starts_with("PK\3\4")) {
    throw Malformed("is a .npz archive; save its array alone, with numpy.save");
  }
  if (!is_npy(contents)) throw Malformed("is not a .npy file, such as numpy.save writes");
  const auto need = [&](std::size_t size) {
    if (contents.size() < size) throw Malformed("is cut short, inside its header");
  };
  need(length_offset);
  const int version = static_cast<unsigned char>(contents[magic.size()]);
  if (version < 1 || version > 3) {
    throw Malformed(fmt::format("has .npy version {}; versions 1, 2 and 3 can be read", version));
  }
  const std::size_t length_size = version == 1 ? 2 : 4;
  need(length_offset + length_size);
  std::uint32_t length = 0;
  std::memcpy(&length, contents.data() + length_offset, length_size);
  need(length_offset + length_size + length);
  return contents.substr(length_offset + length_size, length);
}

void swap_bytes(HostArray& array) {
  const auto width = std::ptrdiff_t(array.dtype.size / (array.dtype.kind == 'c' ? 2 : 1));
  for (auto number = array.bytes.begin(); number != array.bytes.end(); number += width) {
    std::reverse(number, number + width);
  }
}

void reorder_from_fortran(HostArray& array) {
  const std::size_t rank = array.shape.size();
  std::vector<std::uint64_t> strides(rank, array.dtype.size);
  for (std::size_t axis = 1; axis < rank; ++axis) {
    strides[axis] = strides[axis - 1] * array.shape[axis - 1];
  }
  std::string ordered;
  ordered.reserve(array.bytes.size());
  std::vector<std::uint64_t> index(rank);
  for (std::uint64_t offset = 0; ordered.size() < array.bytes.size();) {
    ordered.append(array.bytes, offset, array.dtype.size);
    for (std::size_t axis = rank; axis-- > 0;) {
      offset += strides[axis];
      if (++index[axis] < array.shape[axis]) break;
      offset -= strides[axis] * array.shape[axis];
      index[axis] = 0;
    }
  }
  array.bytes = std::move(ordered);
}

HostArray decode(std::string& contents) {
  const std::string_view text = header_text(contents);
  const auto header = parse_python_literal(text);
  if (!header) throw Malformed("has a damaged header");
  const auto entry = [&](std::string_view key) -> const PythonLiteral& {
    if (const PythonLiteral* value = header->find(key)) return *value;
    throw Malformed(fmt::format("has no '{}' in its header", key));
  };
  const StoredDtype stored = parse_dtype(entry("descr"));
  const PythonLiteral& order = entry("fortran_order");
  const bool fortran_order = order.text == "True";
  if (!fortran_order && order.text != "False") reject_part(order);
  HostArray array{stored.dtype, parse_shape(entry("shape"))};

  contents.erase(0, text.data() + text.size() - contents.data());
  const std::uint64_t wanted = byte_count(array.dtype.size, array.shape);
  if (contents.size() != wanted) {
    throw Malformed(fmt::format("is {}: {} of shape ({}) is {} bytes, but it has {}",
                                contents.size() < wanted ? "cut short" : "too long",
                                array.dtype.name(), fmt::join(array.shape, ", "), wanted,
                                contents.size()));
  }
  array.bytes = std::move(contents);
  if (stored.big_endian) swap_bytes(array);
  if (fortran_order) reorder_from_fortran(array);
  return array;
}

}  // namespace

std::string Dtype::name() const {
  static const std::map<char, std::string_view> families = {
      {'i', "int"}, {'u', "uint"}, {'f', "float"}, {'c', "complex"}};
  if (!spelling.empty()) return spelling;
  return kind == 'b' ? "bool" : fmt::format("{}{}", families.at(kind), 8 * size);
}

Dtype dtype_of(Scalar scalar) {
  constexpr std::string_view kinds = "ubiuiuiuiufuff";  // In the order of the enumeration.
  static_assert(kinds.size() == static_cast<std::size_t>(Scalar::f64) + 1);
  return {kinds[static_cast<std::size_t>(scalar)], size_of(scalar)};
}

bool is_npy(std::string_view contents) { return contents.starts_with(magic); }

HostArray decode_npy(std::string contents, const std::string& path) {
  try {
    return decode(contents);
  } catch (const Malformed& fault) {
    throw std::runtime_error(path + " " + fault.what());
  }
}

std::string npy_header(const HostArray& array) {
  const Dtype& dtype = array.dtype;
  const std::string description =
      dtype.spelling.empty()
          ? fmt::format("'{}{}{}'", dtype.size == 1 ? '|' : '<', dtype.kind, dtype.size)
          : dtype.spelling;
  std::string text =
      fmt::format("{{'descr': {}, 'fortran_order': False, 'shape': ({}{}), }}", description,
                  fmt::join(array.shape, ", "), array.shape.size() == 1 ? "," : "");

  // Version 1 is the one that every reader knows, but it takes only a short header in Latin-1.
  constexpr std::size_t alignment = 64;
  const bool plain = text.size() < 0xFFFF - alignment &&
                     std::ranges::none_of(text, [](char byte) { return byte & 0x80; });
  const std::size_t length_size = plain ? 2 : 4;
  text.append(alignment - 1 - (length_offset + length_size + text.size()) % alignment, ' ');
  text += '\n';

  std::string header(magic);
  header += {char(plain ? 1 : 3), '\0'};
  for (std::size_t byte = 0; byte < length_size; ++byte) header += char(text.size() >> 8 * byte);
  return header + text;
}

}  // namespace crosswarp::data
