// Bundles that are cut short, changed, or from another release.
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <cstring>

#include "embedded/stored_bundles.hpp"
#include "tests/bundle/setting.hpp"
#include "tests/temporary_folder.hpp"

namespace crosswarp::tests {
namespace {

// The header, as docs/bundles.md gives it.
constexpr std::size_t checksum_at = 16;
constexpr std::size_t format_at = 24;
constexpr std::size_t abi_at = 28;
constexpr std::size_t contents_at = 32;

std::string stored_bytes() { return std::string(embedded::stored_bundles().at("stored_v1.cwb")); }

Bundle open_bytes(std::string_view bytes) {
  return Bundle::from_bytes(std::as_bytes(std::span(bytes)));
}

/// As if a writer had meant the byte at `place` to be greater.
std::string rewritten(std::string bytes, std::size_t place) {
  ++bytes[place];
  const std::uint64_t checksum = XXH3_64bits(&bytes[format_at], bytes.size() - format_at);
  std::memcpy(&bytes[checksum_at], &checksum, sizeof checksum);
  return bytes;
}

std::optional<ErrorCode> failure_of(std::string_view bytes) try {
  open_bytes(bytes).info();
  return std::nullopt;
} catch (const Error& error) {
  return error.code();
}

TEST_SUITE_BEGIN("format");

TEST_CASE("a bundle of version 1 tells what it holds") {
  const BundleInfo info = open_bytes(stored_bytes()).info();
  CHECK(info.format_version == 1);
  CHECK(info.abi_version == 1);
  CHECK(info.release == "0.1.0");
  CHECK(info.library.empty());
  REQUIRE(info.programs.size() == 1);
  const auto& [name, kernels, targets, has_source] = info.programs[0];
  CHECK(name == "stored.cu");
  CHECK(!has_source);
  CHECK(targets ==
        std::vector<std::string>{"x86-64", "sm_50", "opencl-local-memory", "opencl-sub-groups"});
  REQUIRE(kernels.size() == 1);
  CHECK(kernels[0].name == "mix<int>");
  CHECK(kernels[0].blocks == std::vector<Dim3>{64});
}

TEST_CASE("any cut and any changed byte is a file error") {
  const std::string whole = stored_bytes();
  std::size_t missed = 0;
  for (std::size_t place = 0; place < whole.size(); place += place < 100 ? 1 : 37) {
    std::string changed = whole;
    changed[place] ^= 0x10;
    missed += failure_of(changed) != ErrorCode::file_error;
    missed += failure_of(whole.substr(0, place)) != ErrorCode::file_error;
  }
  CHECK(missed == 0);
}

TEST_CASE("the error names the file and its fault") {
  const TemporaryFolder folder;
  const auto expect = [&](const std::string& bytes, const std::string& words) {
    expect_error(ErrorCode::file_error, {"k.cwb", words},
                 [&] { Bundle::from_file(folder.write("k.cwb", bytes)); });
  };
  std::string bytes = stored_bytes();
  expect("", "is empty");
  expect("__global__ void k() {}", "not a Crosswarp bundle");
  expect(bytes.substr(0, 20), "ends inside its header");
  expect(bytes.substr(0, 1000), "has 1000 bytes, but should have");
  expect(bytes + "x", "but should have");
  ++bytes.back();
  expect(bytes, "checksum");
  expect_error(ErrorCode::file_error, {"absent.cwb", "No such file"},
               [&] { Bundle::from_file(folder / "absent.cwb"); });
  expect_error(ErrorCode::invalid_argument, {"bundle is empty"}, [] { add_bundle({}); });
}

TEST_CASE("a later version asks for a later release") {
  expect_error(ErrorCode::unsupported, {"later release", "format version 2"},
               [] { open_bytes(rewritten(stored_bytes(), format_at)); });
  expect_error(ErrorCode::unsupported, {"later release", "ABI version 2"},
               [] { open_bytes(rewritten(stored_bytes(), abi_at)); });
}

TEST_CASE("wrong contents under a right checksum are read or refused") {
  const std::string whole = stored_bytes();
  std::size_t refused = 0;
  for (std::size_t place = contents_at; place < whole.size(); place += place < 200 ? 1 : 11) {
    const std::optional<ErrorCode> failure = failure_of(rewritten(whole, place));
    if (failure) CHECK(*failure == ErrorCode::file_error);
    refused += failure.has_value();
  }
  CHECK(refused > 0);
}

TEST_CASE("the library's kernels from another release are passed over") {
  const Bundle made =
      compile_bundle({}, {.targets = {"x86-64"}, .library = {"transpose:u16"}}).bundle;
  CHECK(made.info().library_is_current);
  const std::string bytes(reinterpret_cast<const char*>(made.bytes().data()), made.bytes().size());
  // The digest of their source follows the release, and each starts with its length.
  const Bundle other = open_bytes(rewritten(bytes, contents_at + version().size() + 2));
  CHECK(!other.info().library_is_current);

  const WithoutCompiler setting;
  const Queue queue(tested_device());
  const Matrix in(queue.upload(std::vector<std::uint16_t>{1, 2, 3, 4}), 2, 2);
  const Matrix out(Buffer<std::uint16_t>(queue.device(), 4), 2, 2);
  add_bundle(other);
  expect_error(ErrorCode::not_found, {"transpose:u16", "bundle it again"},
               [&] { transpose(queue, in, out); });
  add_bundle(made);
  transpose(queue, in, out);
  CHECK(queue.download(out.buffer()) == std::vector<std::uint16_t>{1, 3, 2, 4});
}

TEST_SUITE_END();

}  // namespace
}  // namespace crosswarp::tests
