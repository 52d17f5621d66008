// Runs a test on each device, guards its buffers and compares its results.
#include "tests/conformance/harness.hpp"

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <map>
#include <sstream>
#include <system_error>

#include "tests/conformance/kernels/catalogue.hpp"
#include "tests/conformance/skips.hpp"

namespace crosswarp::conformance {
namespace {

/// A multiple of every alignment, so that a guarded buffer is aligned as a whole one is.
constexpr std::size_t guard_size = 512;

void fail_at(Place place, const std::string& message) {
  ADD_FAIL_CHECK_AT(place.file_name(), static_cast<int>(place.line()), message);
}

const KernelFile& kernel_file(std::string_view name) {
  const auto file = std::ranges::find(kernel_files(), name, &KernelFile::name);
  if (file == kernel_files().end()) throw std::logic_error(fmt::format("no kernels/{}", name));
  return *file;
}

template <typename T>
T load(const std::byte* bytes, std::size_t size = sizeof(T)) {
  T value{};
  std::memcpy(&value, bytes, size);
  return value;
}

double load_floating(Scalar scalar, const std::byte* bytes) {
  return scalar == Scalar::f32 ? load<float>(bytes) : load<double>(bytes);
}

bool close(double got, double wanted, Tolerance tolerance) {
  if (std::isnan(wanted)) return std::isnan(got);
  if (std::isinf(wanted) || (tolerance.relative == 0 && tolerance.absolute == 0)) {
    return got == wanted && std::signbit(got) == std::signbit(wanted);
  }
  return std::abs(got - wanted) <= tolerance.absolute + tolerance.relative * std::abs(wanted);
}

bool is_poison(std::span<const std::byte> bytes) {
  return std::ranges::all_of(bytes, [](std::byte byte) { return byte == std::byte{poison_byte}; });
}

std::string show(Scalar scalar, std::span<const std::byte> element) {
  if (is_poison(element)) return "poison";
  if (scalar == Scalar::f32) return fmt::to_string(load<float>(element.data()));
  if (scalar == Scalar::f64) return fmt::to_string(load<double>(element.data()));
  if (scalar == Scalar::none) return fmt::format("bytes {:02x}", fmt::join(element, " "));
  const auto bits = load<std::uint64_t>(element.data(), element.size());
  const bool is_signed = scalar == Scalar::i8 || scalar == Scalar::i16 || scalar == Scalar::i32 ||
                         scalar == Scalar::i64;
  const std::size_t spare = 64 - 8 * element.size();
  return is_signed ? fmt::format("{} ({:#x})", std::int64_t(bits << spare) >> spare, bits)
                   : fmt::format("{0} ({0:#x})", bits);
}

}  // namespace

void compare_elements(std::span<const std::byte> got, std::span<const std::byte> wanted,
                      Scalar scalar, std::size_t element_size, Tolerance tolerance, Place place) {
  if (got.size() != wanted.size()) {
    return fail_at(place, fmt::format("there are {} elements, not {}", got.size() / element_size,
                                      wanted.size() / element_size));
  }
  const bool floating = scalar == Scalar::f32 || scalar == Scalar::f64;
  constexpr std::size_t most_shown = 4;
  std::size_t wrong = 0;
  std::string shown;
  for (std::size_t at = 0; at < got.size(); at += element_size) {
    if (std::memcmp(&got[at], &wanted[at], element_size) == 0) continue;
    if (floating &&
        close(load_floating(scalar, &got[at]), load_floating(scalar, &wanted[at]), tolerance)) {
      continue;
    }
    if (wrong++ >= most_shown) continue;
    shown += fmt::format("\n    [{}] is {}, not {}", at / element_size,
                         show(scalar, got.subspan(at, element_size)),
                         show(scalar, wanted.subspan(at, element_size)));
  }
  if (wrong != 0) {
    fail_at(place,
            fmt::format("{} of {} elements differ:{}", wrong, got.size() / element_size, shown));
  } else {
    CHECK(wrong == 0);  // A comparison that holds counts as an assertion too.
  }
}

Rig::Rig(const Device& tested, std::string_view test)
    : device(tested), queue(tested), test_(test) {}

Program Rig::program(std::string_view file, CompileOptions options) const {
  options.name = file;
  options.headers.insert(kernel_headers().begin(), kernel_headers().end());
  // A fall-back to the vendor's compiler would hide a fault of Crosswarp's.
  if (options.compiler == Compiler::automatic) options.compiler = Compiler::crosswarp;
  return Program::from_source(device, kernel_file(file).source, options);
}

Kernel Rig::kernel(std::string_view file, const std::string& name) const {
  const std::vector<std::string>& instances = kernel_file(file).instances;
  if (name.ends_with('>') && std::ranges::find(instances, name) == instances.end()) {
    throw std::logic_error(fmt::format("{} needs the line '// Instance: {}'", file, name));
  }
  static std::map<std::string, Program> programs;
  const std::string key = fmt::format("{} {}", device.id(), file);
  if (!programs.contains(key)) programs.emplace(key, program(file));
  return programs.at(key).kernel(name);
}

bool Rig::has(bool present, std::string_view capability) const {
  if (!present) skips().push_back({std::string(test_), device.id(), std::string(capability)});
  return present;
}

Buffer<std::byte> Rig::guarded(std::size_t size, Place place) {
  const Buffer<std::byte> whole(device, size + 2 * guard_size);
  queue.fill(whole, std::byte{poison_byte});
  buffers_.push_back({whole, place});
  return whole.slice(guard_size, size);
}

void Rig::finish() const {
  queue.finish();
  for (const auto& [whole, place] : buffers_) {
    if (!is_poison(queue.download(whole.slice(0, guard_size)))) {
      fail_at(place, "memory before this buffer was written");
    }
    if (!is_poison(queue.download(whole.slice(whole.size() - guard_size, guard_size)))) {
      fail_at(place, "memory after this buffer was written");
    }
  }
}

const std::vector<Device>& tested_devices() {
  static const std::vector<Device> tested = [] {
    const char* const list = std::getenv("CROSSWARP_TEST_DEVICES");
    std::vector<Device> named;
    std::istringstream specs(list ? list : "");
    for (std::string spec; std::getline(specs, spec, ',');) named.push_back(Device::select(spec));
    return named.empty() ? devices() : named;
  }();
  return tested;
}

void on_every_device(std::string_view test, void (*body)(Rig&)) {
  for (const Device& device : tested_devices()) {
    INFO("on ", device.id(), " (", device.name(), ")");
    try {
      Rig rig(device, test);
      body(rig);
      rig.finish();
    } catch (const doctest::detail::TestFailureException&) {
      continue;  // A REQUIRE has reported it.
    } catch (const CompileError& error) {
      FAIL_CHECK(fmt::format("threw: {}\n{}", error.what(), error.log()));
    } catch (const std::exception& error) {
      FAIL_CHECK(fmt::format("threw: {}", error.what()));
    }
  }
}

std::size_t sized(std::size_t full, std::size_t small) {
  const char* const setting = std::getenv("CROSSWARP_TEST_SMALL");
  return setting && *setting && *setting != '0' ? small : full;
}

CapturedOutput::CapturedOutput()
    : file_(memfd_create("output", MFD_CLOEXEC)), original_(dup(STDOUT_FILENO)) {
  std::cout.flush();
  std::fflush(stdout);
  if (file_ < 0 || original_ < 0 || dup2(file_, STDOUT_FILENO) < 0) {
    throw std::system_error(errno, std::generic_category(), "cannot capture standard output");
  }
}

CapturedOutput::~CapturedOutput() {
  restore();
  ::close(original_);
  ::close(file_);
}

void CapturedOutput::restore() {
  std::fflush(stdout);
  dup2(original_, STDOUT_FILENO);
}

std::vector<std::string> CapturedOutput::lines() {
  restore();
  std::string text(lseek(file_, 0, SEEK_END), '\0');
  REQUIRE(pread(file_, text.data(), text.size(), 0) == std::ssize(text));
  std::vector<std::string> found;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) found.push_back(line);
  return found;
}

std::uint64_t next_random(std::uint64_t& state) {
  std::uint64_t bits = state += 0x9E3779B97F4A7C15;
  bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
  return bits ^ bits >> 31;
}

}  // namespace crosswarp::conformance
