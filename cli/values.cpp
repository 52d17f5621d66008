// Generates, loads or parses a VALUE, by what it is for.
#include "cli/values.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <random>
#include <stdexcept>

#include "cli/data.hpp"
#include "cli/numbers.hpp"

namespace crosswarp::cli {
namespace {

constexpr std::string_view array_forms = "a .npy file, zeros:N, iota:N or random:N";

template <typename... Arguments>
[[noreturn]] void reject(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  throw std::runtime_error(fmt::format(format, std::forward<Arguments>(arguments)...));
}

/// A value's text, cut at its first colon. `form` is empty if there is none.
struct Spelling {
  explicit Spelling(const std::string& whole) : text(whole) {
    if (const std::size_t colon = text.find(':'); colon != std::string::npos) {
      form = std::string_view(text).substr(0, colon);
      operand = std::string_view(text).substr(colon + 1);
    }
  }

  bool is_generated() const { return form == "zeros" || form == "iota" || form == "random"; }
  bool is_numbers() const { return is_number(std::string_view(text).substr(0, text.find(','))); }
  bool is_file() const {
    return !is_generated() && form != "local" && !is_number(text) &&
           (text.ends_with(".npy") || text.find('/') != std::string::npos ||
            access(text.c_str(), F_OK) == 0);
  }

  std::uint64_t count() const {
    std::uint64_t count = 0;
    const auto [end, error] = std::from_chars(operand.begin(), operand.end(), count);
    if (error != std::errc() || end != operand.end()) {
      reject("{}:N takes a whole number of elements, but got '{}'", form, operand);
    }
    return count;
  }

  const std::string& text;
  std::string_view form;
  std::string_view operand;
};

/// A void pointer counts bytes.
std::uint64_t element_size(const Type& type) { return std::max<std::uint64_t>(type.size, 1); }

/// The type of the scalars that an array holds, for values that are counted one by one.
Type scalar_type(const Type& type) {
  return {std::string(name_of(type.scalar)), type.scalar, size_of(type.scalar)};
}

/// An array of `type`'s scalars, or of plain bytes for a struct, that has no contents yet.
HostArray array_of(const Type& type, std::uint64_t count) {
  HostArray array{dtype_of(type.scalar), {count}};
  if (type.size > array.dtype.size) array.shape.push_back(type.size / array.dtype.size);
  return array;
}

void append_random(std::string& bytes, Scalar scalar, std::uint64_t count,
                   const std::string& name) {
  // Both are fully specified, as the standard's distributions are not.
  std::seed_seq seed(name.begin(), name.end());
  std::mt19937_64 engine(seed);
  // With no more digits than the type holds, nothing rounds up to 1.
  const std::map<Scalar, int> float_digits = {
      {Scalar::bf16, 8}, {Scalar::f16, 11}, {Scalar::f32, 24}, {Scalar::f64, 53}};
  const int digits = is_floating(scalar) ? float_digits.at(scalar) : 0;
  const double step = std::ldexp(1.0, -digits);
  for (std::uint64_t i = 0; i < count; ++i) {
    const std::uint64_t bits = engine();
    append_number(bytes, scalar, double(digits ? bits >> (64 - digits) : bits % 100) * step);
  }
}

HostArray generate(const Type& type, const std::string& name, const Spelling& value,
                   std::uint64_t most_bytes) {
  const std::uint64_t count = value.count();
  if (count > most_bytes / element_size(type)) {
    reject("{} is too large: there is room for {} elements of {} bytes", value.text,
           most_bytes / element_size(type), element_size(type));
  }
  HostArray array = array_of(type, count);
  const std::uint64_t size = count * element_size(type);
  if (value.form == "zeros") {
    array.bytes.resize(size);
    return array;
  }
  if (type.scalar == Scalar::none) reject("it takes a file or zeros:N, but got {}", value.text);
  array.bytes.reserve(size);
  const std::uint64_t scalars = size / array.dtype.size;
  if (value.form == "random") {
    append_random(array.bytes, type.scalar, scalars, name);
  } else {
    for (std::uint64_t i = 0; i < scalars; ++i) append_number(array.bytes, type.scalar, double(i));
  }
  return array;
}

bool serves(const Dtype& dtype, const Type& type) {
  if (type.scalar == Scalar::none || dtype == dtype_of(type.scalar)) return true;
  const bool is_pair = dtype.kind == 'c' && type.size % dtype.size == 0;
  return is_pair && Dtype{'f', dtype.size / 2} == dtype_of(type.scalar);
}

HostArray load(const Type& type, const std::string& path) {
  std::string contents = read_file(path);
  if (type.scalar == Scalar::none && !is_npy(contents) && !path.ends_with(".npy") &&
      !path.ends_with(".npz")) {
    return {dtype_of(Scalar::none), {contents.size()}, std::move(contents)};
  }
  HostArray array = decode_npy(std::move(contents), path);
  if (!serves(array.dtype, type)) {
    reject("it takes {}, but {} holds {}", dtype_of(type.scalar).name(), path, array.dtype.name());
  }
  return array;
}

HostArray parse_numbers(const Type& type, std::string_view text) {
  HostArray array{dtype_of(type.scalar), {0}};
  for (std::size_t start = 0; start <= text.size(); ++array.shape[0]) {
    const std::size_t end = std::min(text.find(',', start), text.size());
    append_parsed(array.bytes, type.scalar, text.substr(start, end - start));
    start = end + 1;
  }
  return array;
}

[[noreturn]] void reject_size(const Type& type, const Spelling& value, std::uint64_t size) {
  if (type.scalar == Scalar::none) {
    reject("it takes {} bytes, but {} has {}", type.size, value.text, size);
  }
  const std::uint64_t unit = size_of(type.scalar);
  reject("it takes {} number{}, but {} has {}", type.size / unit, type.size == unit ? "" : "s",
         value.text, size / unit);
}

/// Data for one object of `type`, whose size is yet to be checked.
HostArray object_data(const Type& type, const std::string& name, const Spelling& value) {
  if (value.is_file()) return load(type, value.text);
  if (type.scalar == Scalar::none) {
    if (value.form == "zeros") return generate(type, name, value, type.size);
    reject("it takes a file of {} bytes, but got {}", type.size, value.text);
  }
  if (value.is_generated()) return generate(scalar_type(type), name, value, type.size);
  if (value.is_numbers()) return parse_numbers(type, value.text);
  reject("it takes {}, but got '{}'",
         type.size == size_of(type.scalar) ? "a number" : "a .npy file or a list such as 1,2",
         value.text);
}

HostArray exact_object(const Type& type, const std::string& name, const Spelling& value) {
  HostArray array = object_data(type, name, value);
  if (array.bytes.size() != type.size) reject_size(type, value, array.bytes.size());
  return array;
}

Value pointer_value(const Type& type, const std::string& name, const Spelling& value,
                    const DeviceLimits& limits) {
  if (value.text == "null") return {Value::Kind::null};
  if (value.is_generated()) {
    return {Value::Kind::array, generate(type, name, value, limits.max_allocation_bytes)};
  }
  if (!value.is_file()) reject("it takes {}, but got '{}'", array_forms, value.text);
  HostArray array = load(type, value.text);
  // A kernel may read the scalars that follow the last whole vector; part of a struct is a mistake.
  if (type.scalar == Scalar::none && array.bytes.size() % element_size(type) != 0) {
    reject("it takes a multiple of {} bytes, but {} has {}", type.size, value.text,
           array.bytes.size());
  }
  return {Value::Kind::array, std::move(array)};
}

Value texture_value(const Spelling& value) {
  if (!value.is_file()) reject("it takes a .npy file, but got '{}'", value.text);
  HostArray array = decode_npy(read_file(value.text), value.text);
  if (!scalar_of(array.dtype) || array.shape.empty() || array.shape.size() > 3) {
    reject(
        "it takes numbers of shape (width), (height, width) or (height, width, channels), but {} "
        "holds {} of shape ({})",
        value.text, array.dtype.name(), fmt::join(array.shape, ", "));
  }
  return {Value::Kind::texture, std::move(array)};
}

Value untyped_value(const Spelling& value) {
  if (value.text == "null") return {Value::Kind::null};
  if (const auto scalar = scalar_named(value.form)) {
    return {Value::Kind::bytes, parse_numbers({.scalar = *scalar}, value.operand)};
  }
  if (!value.is_file()) {
    reject("its type is unknown, so it takes a file or a number such as int32:5, but got '{}'",
           value.text);
  }
  HostArray array = load({}, value.text);
  return {array.shape.empty() ? Value::Kind::bytes : Value::Kind::array, std::move(array)};
}

}  // namespace

Value parameter_value(const Parameter& parameter, const std::string& name, const std::string& text,
                      const DeviceLimits& limits) {
  const Spelling value(text);
  switch (parameter.kind) {
    case ParameterKind::pointer: return pointer_value(parameter.type, name, value, limits);
    case ParameterKind::texture: return texture_value(value);
    case ParameterKind::untyped: return untyped_value(value);
    case ParameterKind::local_pointer:
      if (value.form != "local") reject("it takes local:N, but got '{}'", text);
      return {.kind = Value::Kind::local, .local_count = value.count()};
    case ParameterKind::value: break;
  }
  return {Value::Kind::bytes, exact_object(parameter.type, name, value)};
}

HostArray variable_value(const Variable& variable, const std::string& text) {
  const Spelling value(text);
  if (!variable.type.name.ends_with(']')) return exact_object(variable.type, variable.name, value);
  HostArray array = object_data(variable.type, variable.name, value);
  if (array.bytes.size() > variable.type.size)
    reject_size(variable.type, value, array.bytes.size());
  return array;
}

}  // namespace crosswarp::cli
