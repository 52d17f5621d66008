// A bundle, and each part of it, is refused by name, or is written and read back unchanged.
//
// A sealed input is taken for all that follows the header, and then for a part that is not packed.
#include <crosswarp/bundle.hpp>
#include <crosswarp/error.hpp>

#include <zstd.h>

#include <cstring>

#include "core/bundle/format.hpp"
#include "core/hash.hpp"
#include "tests/fuzz/target.hpp"

namespace crosswarp::fuzz {
namespace {

namespace bundle = core::bundle;

constexpr std::string_view bundle_title = "the bundle";
constexpr std::size_t size_place = 8;
constexpr std::size_t checksum_place = 16;
constexpr std::size_t versions_place = 24;
constexpr std::size_t header_size = 32;

std::string with_header(std::string_view body) {
  std::string file = bundle::encode({}).substr(0, header_size).append(body);
  const std::uint64_t size = file.size();
  const std::uint64_t checksum = core::hash_of(file.substr(versions_place));
  std::memcpy(&file[size_place], &size, sizeof size);
  std::memcpy(&file[checksum_place], &checksum, sizeof checksum);
  return file;
}

std::string as_frame(std::string_view bytes) {
  std::string frame(ZSTD_compressBound(bytes.size()), '\0');
  frame.resize(ZSTD_compress(frame.data(), frame.size(), bytes.data(), bytes.size(), 1));
  return frame;
}

std::string unpacked(const bundle::Part& part) {
  std::string bytes(ZSTD_getFrameContentSize(part.packed.data(), part.packed.size()), '\0');
  ZSTD_decompress(bytes.data(), bytes.size(), part.packed.data(), part.packed.size());
  return bytes;
}

/// Gives nothing if `read` is refused.
template <typename Read>
auto unless_refused(Read read) -> std::optional<decltype(read())> {
  try {
    return read();
  } catch (const Error& error) {
    require(error.code() == ErrorCode::file_error || error.code() == ErrorCode::unsupported,
            "a refusal blames the file");
    require(std::string_view(error.what()).starts_with(bundle_title), "a refusal names the file");
    return std::nullopt;
  }
}

bundle::Part repacked(const bundle::Part& part) {
  return part.kind == bundle::PartKind::source
             ? bundle::pack_source(part.name, bundle::unpack_source(part, bundle_title))
             : bundle::pack(part.kind, bundle::unpack_module(part, bundle_title), part.target);
}

void read_part(const bundle::Part& part) {
  const std::optional<bundle::Part> again = unless_refused([&] { return repacked(part); });
  if (!again) return;
  require(unpacked(*again).size() <= unpacked(part).size(), "unpacking invents nothing");
  require(repacked(*again).packed == again->packed, "a part is read as it was written");
}

void read_bundle(std::string_view file) {
  const auto contents = unless_refused([&] { return bundle::decode(file, bundle_title); });
  if (!contents) return;
  const std::string encoded = bundle::encode(*contents);
  require(encoded.size() <= file.size(), "decoding invents nothing");
  require(bundle::encode(bundle::decode(encoded, bundle_title)) == encoded,
          "a bundle is read as it was written");
  for (const bundle::Part& part : contents->parts) read_part(part);
  unless_refused([&] { return Bundle::from_bytes(std::as_bytes(std::span(file))).info(); });
}

void feed_bundle(std::string_view bytes) {
  const Input input(bytes);
  if (!input.is_sealed) return read_bundle(input.bytes);
  read_bundle(with_header(input.bytes));
  for (const bundle::PartKind kind : {bundle::PartKind::source, bundle::PartKind::program}) {
    read_part({.kind = kind, .packed = as_frame(input.bytes)});
  }
}

std::vector<std::string> bundle_seeds() {
  const protocol::Type type{"float4", protocol::Scalar::f32, 16, 16};
  const bundle::Shape block{64, 2, 1};
  const bundle::KernelForms kernel{
      .signature = {"k", "_Z1k", {{"x", "float4*", protocol::ParameterKind::pointer, type}}, 128},
      .spellings = {"k<1>"},
      .is_listed = true,
      .forms = {{block, {.code = "ELF", .entry = "k"}}, {std::nullopt, {.code = "any"}}}};
  const bundle::Module module{.name = "k.cu",
                              .kernels = {kernel},
                              .kernel_templates = {"reduce"},
                              .variables = {{"table", type, 16, "abcd"}}};
  const bundle::Contents contents{
      .release = "0.1.0",
      .library = {"gemm:f32"},
      .parts = {bundle::pack(bundle::PartKind::program, module, {.architecture = "x86-64-v3"}),
                bundle::pack_source("k.cu", {.source = "int x;", .defines = {{"A", "1"}}})}};
  const std::string file = bundle::encode(contents);
  return {Input::raw(file), Input::sealed(file.substr(header_size)),
          Input::sealed(unpacked(contents.parts[0])), Input::sealed(unpacked(contents.parts[1]))};
}

}  // namespace

const Target bundle_target{"bundle", bundle_seeds, feed_bundle};

}  // namespace crosswarp::fuzz
