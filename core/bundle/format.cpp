// A header of fixed size, and then each struct's fields in the order that is listed here.
//
// The compiler's protocol has an encoding much like it, which may change from build to build. This
// one may not: a change to a list of fields is a new format_version, beside the old one.
#include "core/bundle/format.hpp"

#include <fmt/core.h>
#include <zstd.h>

#include <crosswarp/error.hpp>

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <limits>
#include <map>
#include <new>
#include <type_traits>

#include "core/hash.hpp"
#include "core/wording.hpp"

namespace crosswarp::core::bundle {
namespace {

/// As in PNG, these show a transfer that changed line ends or high bits.
constexpr std::string_view bundle_magic = "\211CWB\r\n\032\n";

/// The same in every version, so that a later release's bundle can be told from a damaged one.
struct Header {
  char magic[bundle_magic.size()];
  std::uint64_t size;      ///< With the header.
  std::uint64_t checksum;  ///< XXH3-64 of all that follows it.
  std::uint32_t format;
  std::uint32_t abi;
};
constexpr std::size_t checked_from = offsetof(Header, format);

constexpr int compression_level = 12;

// What bundled code has built in.
static_assert(offsetof(protocol::CpuLaunch, grid) == 8 &&
              offsetof(protocol::CpuLaunch, block) == 20 &&
              offsetof(protocol::CpuLaunch, disjoint) == 32 &&
              protocol::cpu_argument_alignment == 16 && sizeof(protocol::MessageHeader) == 16);

/// An enumerator is stored as its number, so new ones go at the end.
constexpr auto last_of(protocol::Dialect) { return protocol::Dialect::opencl; }
constexpr auto last_of(protocol::TargetKind) { return protocol::TargetKind::opencl; }
constexpr auto last_of(protocol::OpenclFlavour) { return protocol::OpenclFlavour::amd; }
constexpr auto last_of(protocol::Scalar) { return protocol::Scalar::f64; }
constexpr auto last_of(protocol::ParameterKind) { return protocol::ParameterKind::local_pointer; }
constexpr auto last_of(PartKind) { return PartKind::self_test; }
static_assert(int(protocol::TargetKind::opencl) == 2 && int(protocol::OpenclFlavour::amd) == 3 &&
              int(protocol::Scalar::f64) == 13 && int(protocol::ParameterKind::local_pointer) == 2);

template <typename T, typename Wanted>
concept Is = std::is_same_v<std::remove_const_t<T>, Wanted>;

void fields(auto& take, Is<protocol::Target> auto& target) {
  take(target.kind, target.architecture, target.ptx_version, target.flavour, target.fp64,
       target.int64_atomics);
}
void fields(auto& take, Is<protocol::Type> auto& type) {
  take(type.name, type.scalar, type.size, type.alignment);
}
void fields(auto& take, Is<protocol::Parameter> auto& parameter) {
  take(parameter.name, parameter.spelling, parameter.kind, parameter.type, parameter.read_only);
}
void fields(auto& take, Is<protocol::KernelSignature> auto& kernel) {
  take(kernel.name, kernel.symbol, kernel.parameters, kernel.max_threads, kernel.required_block);
}
void fields(auto& take, Is<protocol::Variable> auto& variable) {
  take(variable.name, variable.type, variable.offset, variable.initial_bytes);
}
void fields(auto& take, Is<protocol::ParseRequest> auto& request) {
  take(request.source, request.name, request.dialect, request.defines, request.include_dirs,
       request.headers, request.fast_math, request.debug);
}
void fields(auto& take, Is<protocol::KernelCode> auto& compiled) {
  // This stops compiling if the struct gains a field, which bundled code may need too.
  auto& [code, entry, static_shared_bytes, uses_dynamic_shared, uses_variables, uses_messages,
         arena_bytes, remarks, checks] = compiled;
  take(code, entry, static_shared_bytes, uses_dynamic_shared, uses_variables, uses_messages,
       arena_bytes, remarks);
}
void fields(auto& take, Is<Shape> auto& shape) { take(shape[0], shape[1], shape[2]); }
void fields(auto& take, Is<Form> auto& form) { take(form.block, form.code); }
void fields(auto& take, Is<KernelForms> auto& kernel) {
  take(kernel.signature, kernel.spellings, kernel.is_listed, kernel.forms, kernel.refusal);
}
void fields(auto& take, Is<Module> auto& module) {
  take(module.name, module.fast_math, module.debug, module.kernels, module.kernel_templates,
       module.variables, module.standalone_source);
}
void fields(auto& take, Is<Part> auto& part) {
  take(part.kind, part.name, part.target, part.packed);
}
void fields(auto& take, Is<Contents> auto& contents) {
  take(contents.release, contents.library_digest, contents.library, contents.parts);
}

using Texts = std::map<std::string, std::string>;

/// Every number is LEB128. A text or a list starts with its length, and an optional value is a list
/// of one or none.
class FieldWriter {
 public:
  void operator()(const auto&... values) { (put(values), ...); }

  std::string bytes;

 private:
  void put(const std::string& text) {
    put(text.size());
    bytes += text;
  }

  void put(const Texts& texts) {
    put(texts.size());
    for (const auto& [name, text] : texts) (*this)(name, text);
  }

  template <typename T>
  void put(const std::vector<T>& list) {
    put(list.size());
    for (const T& element : list) put(element);
  }

  template <typename T>
  void put(const std::optional<T>& value) {
    put(value.has_value());
    if (value) put(*value);
  }

  template <typename T>
  void put(const T& value) {
    if constexpr (std::is_scalar_v<T>) {
      auto number = static_cast<std::uint64_t>(value);
      for (; number >= 0x80; number >>= 7) bytes += static_cast<char>(number | 0x80);
      bytes += static_cast<char>(number);
    } else {
      fields(*this, value);
    }
  }
};

[[noreturn]] void refuse_damage(std::string_view title, std::string_view fault) {
  throw Error(ErrorCode::file_error, fmt::format("{} is damaged: {}", title, fault));
}

class FieldReader {
 public:
  template <typename T>
  static T read(std::string_view bytes, std::string_view title) {
    FieldReader reader(bytes, title);
    T value;
    reader(value);
    if (!reader.rest_.empty()) reader.refuse();
    return value;
  }

  void operator()(auto&... values) { (get(values), ...); }

 private:
  FieldReader(std::string_view bytes, std::string_view title) : rest_(bytes), title_(title) {}

  [[noreturn]] void refuse() const { refuse_damage(title_, "its contents cannot be read"); }

  std::uint64_t number_up_to(std::uint64_t most) {
    std::uint64_t number = 0;
    for (unsigned shift = 0; shift < 64 && !rest_.empty(); shift += 7) {
      const auto byte = static_cast<unsigned char>(rest_.front());
      rest_.remove_prefix(1);
      number |= std::uint64_t{byte & 0x7fU} << shift;
      if (byte < 0x80 && number <= most) return number;
    }
    refuse();
  }

  /// Every element takes a byte at least.
  std::size_t length() {
    const std::uint64_t count = number_up_to(UINT64_MAX);
    if (count > rest_.size()) refuse();
    return count;
  }

  void get(std::string& text) {
    const std::size_t size = length();
    text = rest_.substr(0, size);
    rest_.remove_prefix(size);
  }

  void get(Texts& texts) {
    std::string name;
    for (std::size_t count = length(); count > 0; --count) {
      get(name);
      get(texts[name]);
    }
  }

  template <typename T>
  void get(std::vector<T>& list) {
    for (std::size_t count = length(); count > 0; --count) get(list.emplace_back());
  }

  template <typename T>
  void get(std::optional<T>& value) {
    if (number_up_to(1) != 0) get(value.emplace());
  }

  template <typename T>
  void get(T& value) {
    if constexpr (std::is_enum_v<T>) {
      value = static_cast<T>(number_up_to(static_cast<std::uint64_t>(last_of(value))));
    } else if constexpr (std::is_scalar_v<T>) {
      value = static_cast<T>(number_up_to(std::numeric_limits<T>::max()));
    } else {
      fields(*this, value);
    }
  }

  std::string_view rest_;
  std::string_view title_;
};

std::string bytes_of(const auto& value) {
  FieldWriter writer;
  writer(value);
  return std::move(writer.bytes);
}

template <typename T>
T unpack(const Part& part, std::string_view title) {
  const std::string& packed = part.packed;
  const unsigned long long size = ZSTD_getFrameContentSize(packed.data(), packed.size());
  // Four bytes of a frame give at most a block of 128 KiB.
  std::string bytes(size <= std::min(most_bundle_bytes, packed.size() << 15) ? size : 0, '\0');
  if (bytes.empty() ||
      ZSTD_decompress(bytes.data(), bytes.size(), packed.data(), packed.size()) != size) {
    refuse_damage(title, part.name + " cannot be unpacked");
  }
  return FieldReader::read<T>(bytes, title);
}

void check_room(std::size_t bytes) {
  if (bytes <= most_bundle_bytes) return;
  throw Error(ErrorCode::limit_exceeded,
              fmt::format("a bundle may have {}, but this one would need {}",
                          spell_bytes(most_bundle_bytes), spell_bytes(bytes)));
}

std::string packed_bytes_of(const auto& value) {
  const std::string bytes = bytes_of(value);
  check_room(bytes.size());
  std::string packed(ZSTD_compressBound(bytes.size()), '\0');
  const std::size_t size =
      ZSTD_compress(packed.data(), packed.size(), bytes.data(), bytes.size(), compression_level);
  // With so much room, it can lack only memory.
  if (ZSTD_isError(size) != 0) throw std::bad_alloc();
  return packed.substr(0, size);
}

void check_version(std::string_view title, std::string_view what, std::uint32_t version,
                   std::uint32_t newest) {
  if (version == 0) refuse_damage(title, fmt::format("it has no {} version", what));
  if (version <= newest) return;
  throw Error(ErrorCode::unsupported,
              fmt::format("{} needs a later release of Crosswarp: it has {} version {}, and this "
                          "one reads up to {}",
                          title, what, version, newest));
}

}  // namespace

std::string encode(const Contents& contents) {
  std::string bytes = std::string(sizeof(Header), '\0') + bytes_of(contents);
  check_room(bytes.size());
  Header header{.size = bytes.size(), .format = format_version, .abi = abi_version};
  bundle_magic.copy(header.magic, sizeof header.magic);
  std::memcpy(bytes.data(), &header, sizeof header);
  header.checksum = hash_of(std::string_view(bytes).substr(checked_from));
  std::memcpy(bytes.data(), &header, sizeof header);
  return bytes;
}

Part pack(PartKind kind, const Module& module, const protocol::Target& target) {
  return {kind, module.name, target, packed_bytes_of(module)};
}

Part pack_source(const std::string& name, const protocol::ParseRequest& request) {
  return {PartKind::source, name, {}, packed_bytes_of(request)};
}

Contents decode(std::string_view bytes, std::string_view title) {
  if (bytes.empty()) refuse_damage(title, "it is empty");
  if (!bytes.starts_with(bundle_magic.substr(0, bytes.size()))) {
    throw Error(ErrorCode::file_error,
                fmt::format("{} is not a Crosswarp bundle: it starts with other bytes", title));
  }
  Header header{};
  if (bytes.size() < sizeof header) refuse_damage(title, "it ends inside its header");
  std::memcpy(&header, bytes.data(), sizeof header);
  if (header.size != bytes.size()) {
    refuse_damage(title,
                  fmt::format("it has {} bytes, but should have {}", bytes.size(), header.size));
  }
  if (hash_of(bytes.substr(checked_from)) != header.checksum) {
    refuse_damage(title, "its checksum is wrong");
  }
  check_version(title, "format", header.format, format_version);
  check_version(title, "ABI", header.abi, abi_version);
  return FieldReader::read<Contents>(bytes.substr(sizeof header), title);
}

Module unpack_module(const Part& part, std::string_view title) {
  Module module = unpack<Module>(part, title);
  // Core writes these bytes into one buffer, and divides by alignments.
  for (const protocol::Variable& variable : module.variables) {
    if (variable.initial_bytes.size() > variable.type.size ||
        variable.offset + variable.type.size < variable.offset) {
      refuse_damage(title, "a variable of " + part.name + " does not fit its place");
    }
  }
  for (const KernelForms& kernel : module.kernels) {
    for (const protocol::Parameter& parameter : kernel.signature.parameters) {
      if (parameter.type.alignment == 0) refuse_damage(title, "a parameter has no alignment");
    }
  }
  return module;
}

protocol::ParseRequest unpack_source(const Part& part, std::string_view title) {
  return unpack<protocol::ParseRequest>(part, title);
}

}  // namespace crosswarp::core::bundle
