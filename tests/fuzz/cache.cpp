// A file of the kernel cache reads as absent or as what was stored, and the reply in it is refused
// or is encoded back to the same.
//
// A sealed input is an entry's value.
#include "core/cache.hpp"

#include "core/compiler_protocol.hpp"
#include "core/files.hpp"
#include "core/hash.hpp"
#include "tests/fuzz/target.hpp"

namespace crosswarp::fuzz {
namespace {

constexpr std::string_view entry_kind = "fuzz";
constexpr std::string_view entry_key = "key";

const std::string& entry_file() {
  static const std::string path = [] {
    const tests::TemporaryFolder& folder = cache_folder();
    core::cache_store(entry_kind, entry_key, "");
    for (const std::string& file : folder.files_in("")) {
      if (file.ends_with(".cwcache")) return file;
    }
    throw std::runtime_error("no entry was stored in " + folder.path());
  }();
  return path;
}

/// A flag that is neither 0 nor 1, or a map out of order, is mended by the first encoding.
template <typename Message>
void require_round_trip(std::optional<Message> (*decode)(std::string_view),
                        std::string_view bytes) {
  const std::optional<Message> message = decode(bytes);
  if (!message) return;
  const std::string encoded = protocol::encode(*message);
  require(encoded.size() <= bytes.size(), "decoding invents nothing");
  const std::optional<Message> again = decode(encoded);
  require(again && protocol::encode(*again) == encoded, "a message is read as it was written");
  require(!decode(bytes.substr(0, bytes.size() - 1)) && !decode(encoded + '\0'),
          "a message with a byte too few or too many is refused");
}

void feed_cache(std::string_view bytes) {
  const Input input(bytes);
  const std::string& file = entry_file();
  if (input.is_sealed) {
    core::cache_store(entry_kind, entry_key, input.bytes);
  } else {
    require(core::replace_file(file, {input.bytes}), "the entry can be written");
  }
  const std::optional<std::string> value = core::cache_load(entry_kind, entry_key);
  if (input.is_sealed) {
    require(value == input.bytes, "a stored value is loaded");
  } else {
    require(!value || core::digest_of(*value) + *value == input.bytes, "damage is noticed");
  }
  if (!value) return;
  require_round_trip(protocol::decode_reply, *value);
  require_round_trip(protocol::decode_request, *value);
}

std::vector<std::string> cache_seeds() {
  using namespace protocol;
  const protocol::Type type{"float4", protocol::Scalar::f32, 16, 16};
  const std::array<std::uint32_t, 3> block{64, 2, 1};
  const std::string messages[] = {
      encode(Reply(Failure{FailureKind::source, "k.cu:1: error", "log"})),
      encode(Reply(
          ParsedProgram{.ir = "BC",
                        .kernels = {{"k",
                                     "_Z1k",
                                     {{"x", "float4*", protocol::ParameterKind::pointer, type}},
                                     128,
                                     block}},
                        .kernel_templates = {"reduce"},
                        .variables = {{"table", type, 16, "abcd"}},
                        .dependencies = {{"a.h", 7}, {"b.h", std::nullopt}}})),
      encode(Reply(KernelCode{.code = "ELF",
                              .entry = "k",
                              .checks = {.sites = {{.place = "k.cu:2", .later_runs = {1, 2}}},
                                         .objects = {{.name = "tile", .extents = {4, 4}}}}})),
      encode(Request(ParseRequest{.defines = {{"A", "1"}, {"B", ""}}, .include_dirs = {"."}})),
      encode(Request(BuildRequest{.ir = "BC", .symbol = "k", .block = block}))};
  std::vector<std::string> seeds{Input::raw(core::digest_of(messages[0]) + messages[0])};
  for (const std::string& message : messages) seeds.push_back(Input::sealed(message));
  return seeds;
}

}  // namespace

const Target cache_target{"cache", cache_seeds, feed_cache};

}  // namespace crosswarp::fuzz
