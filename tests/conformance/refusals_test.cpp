// What a target cannot do is refused by name, file and line, for that kernel alone.

#include <algorithm>

#include "tests/conformance/harness.hpp"
#include "tests/conformance/kernels/catalogue.hpp"

namespace crosswarp::conformance {
namespace {

const std::string file = "refusals.cu";

/// "refusals.cu:8", for the line that is marked with the kernel's name.
std::string marked_place(const std::string& kernel) {
  const std::string_view source =
      std::ranges::find(kernel_files(), file, &KernelFile::name)->source;
  const std::string_view before = source.substr(0, source.find("// <- " + kernel));
  return file + ":" + std::to_string(1 + std::ranges::count(before, '\n'));
}

std::string refusal_of(const Rig& rig, const std::string& kernel) {
  try {
    rig.kernel(file, kernel).prepare(64);
  } catch (const CompileError& error) {
    CHECK(error.code() == ErrorCode::unsupported);
    return error.what();
  }
  return "it compiled";
}

DEVICE_TEST("a missing feature is refused by name and place, and other kernels still run") {
  const std::pair<std::string, std::string> features[] = {{"allocates", "malloc"},
                                                          {"calls_indirectly", "indirect call"},
                                                          {"waits_for_the_grid", "grid"},
                                                          {"clusters", "cluster"},
                                                          {"launches", "dynamic parallelism"}};
  for (const auto& [kernel, feature] : features) {
    const std::string name = kernel;
    const std::string message = refusal_of(rig, name);
    INFO(name, ": ", message);
    CHECK(message.find(marked_place(name) + ":") != std::string::npos);
    CHECK(message.find(feature) != std::string::npos);
  }
  const auto values = rig.output<int>(64);
  rig.launch(rig.kernel(file, "plain"), {.grid = 1, .block = 64}, values);
  rig.expect(values, tabulate<int>(64, [](int i) { return i; }));
}

}  // namespace
}  // namespace crosswarp::conformance
