// A list of devices is refused as a wrong argument, or means the same when it is spelt out again.
#include "core/device_spec.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "tests/fuzz/target.hpp"

namespace crosswarp::fuzz {
namespace {

using core::DeviceSpec;

/// In capitals and among blanks, neither of which may matter.
std::string respell(const std::vector<DeviceSpec>& specs) {
  std::string text;
  for (const DeviceSpec& spec : specs) {
    std::string name = spec.selector.empty() ? spec.family : spec.family + " : " + spec.selector;
    for (char& letter : name) {
      letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
    }
    text +=
        fmt::format("{} {}\t{} ", text.empty() ? "" : ",", name, core::spell_options(spec.options));
  }
  return text;
}

bool are_equal(const DeviceSpec& first, const DeviceSpec& second) {
  return first.family == second.family && first.selector == second.selector &&
         first.options == second.options;
}

void require_refusal(const Error& error) {
  require(
      error.code() == ErrorCode::invalid_argument || error.code() == ErrorCode::device_not_found,
      "a refusal blames the text");
}

/// A selected device stays open for good, so those with options are opened by their backend.
void open_with_options(const DeviceSpec& spec) {
  for (const backend::Backend& backend : backend::registry()) {
    if (backend.name != spec.family || (spec.family != "cpu" && spec.family != "check")) continue;
    try {
      require(backend.open(0, spec.options)->info.compute_units > 0, "a device has a thread");
    } catch (const Error& error) {
      require_refusal(error);
    }
  }
}

void select_without_options(std::vector<DeviceSpec> specs) {
  for (DeviceSpec& spec : specs) spec.options.clear();
  try {
    const Device device = Device::select(respell(specs));
    const auto names_it = [&](const DeviceSpec& spec) {
      return spec.family == device.info().backend || spec.family == "gpu";
    };
    require(std::ranges::any_of(specs, names_it), "the device is one that was asked for");
    require(Device::select(device.id()) == device, "a device's id selects it");
  } catch (const Error& error) {
    require_refusal(error);
  }
}

void feed_device_spec(std::string_view text) {
  // What is read does not depend on the machine's drivers, which are slow to load.
  static const bool hidden = setenv("OCL_ICD_VENDORS", cache_folder().path().c_str(), 1) == 0 &&
                             unsetenv("OCL_ICD_FILENAMES") == 0 &&
                             setenv("CUDA_VISIBLE_DEVICES", "", 1) == 0;
  require(hidden, "the environment can be set");

  std::vector<DeviceSpec> specs;
  try {
    specs = core::parse_device_specs(text);
  } catch (const Error& error) {
    return require(error.code() == ErrorCode::invalid_argument, "bad text is a wrong argument");
  }
  require(std::ssize(specs) == std::ranges::count(text, ',') + 1, "no choice is dropped");
  require(std::ranges::equal(core::parse_device_specs(respell(specs)), specs, are_equal),
          "a list means the same when it is spelt out again");

  for (const DeviceSpec& spec : specs) {
    const DeviceInfo named{.name = spec.selector + " Pro", .vendor = Vendor::amd};
    const bool is_index = !spec.selector.empty() && spec.selector.size() <= 2 &&
                          spec.selector.find_first_not_of("0123456789") == std::string::npos;
    require(spec.selects(100, named) != is_index, "a selector is an index or part of a name");
    open_with_options(spec);
  }
  select_without_options(std::move(specs));
}

std::vector<std::string> device_spec_seeds() {
  return {"cuda:1,opencl:amd,cpu", " CUDA:0 , gpu:4090, Check ",
          "cpu:0/threads=4/isa=avx2/executor=thread",
          "cpu/isa=sse2,cpu/isa=sse4,cpu/isa=avx512/executor=vector",
          "opencl:Portable Computing Language/tuning=gpu,cpu:intel"};
}

}  // namespace

const Target device_spec_target{"device_spec", device_spec_seeds, feed_device_spec};

}  // namespace crosswarp::fuzz
