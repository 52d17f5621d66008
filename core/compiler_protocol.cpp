// The encoding of requests and replies: each struct's fields in order, little-endian.
//
// Sources and code are arbitrary bytes, and both ends come from one build, so a self-describing
// format would only add conversions.
#include "core/compiler_protocol.hpp"

#include <cstring>
#include <tuple>
#include <type_traits>
#include <utility>

namespace crosswarp::protocol {
namespace {

constexpr std::string_view magic = "crosswarp-cc 1\n";

template <typename T, typename Wanted>
concept Is = std::is_same_v<std::remove_const_t<T>, Wanted>;

// Structured bindings stop compiling when a struct gains a field that is not listed here.
#define CROSSWARP_FIELDS(Struct, ...)   \
  auto fields(Is<Struct> auto& value) { \
    auto& [__VA_ARGS__] = value;        \
    return std::tie(__VA_ARGS__);       \
  }
CROSSWARP_FIELDS(Target, kind, architecture, ptx_version, flavour, thread_at_a_time, fp64,
                 int64_atomics, device_addresses, checks)
CROSSWARP_FIELDS(Type, name, scalar, size, alignment)
CROSSWARP_FIELDS(Parameter, name, spelling, kind, type, read_only)
CROSSWARP_FIELDS(KernelSignature, name, symbol, parameters, max_threads, required_block)
CROSSWARP_FIELDS(Variable, name, type, offset, initial_bytes)
CROSSWARP_FIELDS(Dependency, path, hash)
CROSSWARP_FIELDS(ParseRequest, source, name, dialect, defines, include_dirs, headers, instance,
                 fast_math, debug, target)
CROSSWARP_FIELDS(ParsedProgram, ir, kernels, kernel_templates, variables, dependencies,
                 standalone_source, warnings)
CROSSWARP_FIELDS(BuildRequest, ir, symbol, block, fast_math, debug, target)
CROSSWARP_FIELDS(CheckedSite, place, kind, reads, writes, is_atomic, counts_on_lock_step, bytes,
                 alignment, parts, touched_parts, needed_parts, later_runs)
CROSSWARP_FIELDS(CheckedObject, name, storage, argument, bytes, element_bytes, extents)
CROSSWARP_FIELDS(CheckTable, sites, objects, shared_end, contexts_offset, context_bytes)
CROSSWARP_FIELDS(KernelCode, code, entry, static_shared_bytes, uses_dynamic_shared, uses_variables,
                 uses_messages, arena_bytes, remarks, checks)
CROSSWARP_FIELDS(Failure, kind, message, log)
#undef CROSSWARP_FIELDS

template <typename T>
concept Plain = std::is_scalar_v<T> || std::is_same_v<T, std::array<std::uint32_t, 3>>;

struct Writer {
  std::string bytes{magic};

  template <typename T>
  void put(const T& value) {
    if constexpr (Plain<T>) {
      bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
    } else if constexpr (std::is_same_v<T, std::string>) {
      put(std::uint64_t{value.size()});
      bytes += value;
    } else if constexpr (requires { value.size(); }) {
      put(std::uint64_t{value.size()});
      for (const auto& element : value) put(element);
    } else if constexpr (requires { value.first; }) {
      put(value.first);
      put(value.second);
    } else if constexpr (requires { value.has_value(); }) {
      put(value.has_value());
      if (value) put(*value);
    } else if constexpr (requires { value.index(); }) {
      put(static_cast<std::uint8_t>(value.index()));
      std::visit([this](const auto& held) { this->put(held); }, value);
    } else {
      std::apply([this](const auto&... field) { (this->put(field), ...); }, fields(value));
    }
  }
};

/// Every `get` returns whether the input held a whole value.
struct Reader {
  std::string_view rest;

  bool get(bool& value) {
    std::uint8_t byte = 0;
    const bool whole = get(byte);
    value = byte != 0;
    return whole;
  }

  bool get(std::string& text) {
    std::uint64_t size = 0;
    if (!get(size) || size > rest.size()) return false;
    text = rest.substr(0, size);
    rest.remove_prefix(size);
    return true;
  }

  bool get(std::map<std::string, std::string>& map) {
    std::uint64_t size = 0;
    if (!get(size)) return false;
    for (std::string key; size > 0; --size) {
      if (!get(key) || !get(map[key])) return false;
    }
    return true;
  }

  template <typename T>
  bool get(std::vector<T>& list) {
    std::uint64_t size = 0;
    if (!get(size)) return false;
    for (; size > 0; --size) {
      if (!get(list.emplace_back())) return false;
    }
    return true;
  }

  template <typename T>
  bool get(std::optional<T>& value) {
    bool present = false;
    return get(present) && (!present || get(value.emplace()));
  }

  template <typename... Alternative>
  bool get(std::variant<Alternative...>& value) {
    std::uint8_t wanted = 0;
    std::uint8_t index = 0;
    return get(wanted) &&
           ((index++ == wanted && get(value.template emplace<Alternative>())) || ...);
  }

  template <typename T>
  bool get(T& value) {
    if constexpr (Plain<T>) {
      if (rest.size() < sizeof value) return false;
      std::memcpy(&value, rest.data(), sizeof value);
      rest.remove_prefix(sizeof value);
      return true;
    } else {
      return std::apply([this](auto&... field) { return (this->get(field) && ...); },
                        fields(value));
    }
  }
};

template <typename Message>
std::string encode_message(const Message& message) {
  Writer writer;
  writer.put(message);
  return std::move(writer.bytes);
}

template <typename Message>
std::optional<Message> decode_message(std::string_view bytes) {
  if (!bytes.starts_with(magic)) return std::nullopt;
  Reader reader{bytes.substr(magic.size())};
  Message message;
  if (!reader.get(message) || !reader.rest.empty()) return std::nullopt;
  return message;
}

}  // namespace

std::string encode(const Request& request) { return encode_message(request); }
std::string encode(const Reply& reply) { return encode_message(reply); }

std::optional<Request> decode_request(std::string_view bytes) {
  return decode_message<Request>(bytes);
}

std::optional<Reply> decode_reply(std::string_view bytes) { return decode_message<Reply>(bytes); }

}  // namespace crosswarp::protocol
