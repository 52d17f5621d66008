// Core's side of NVRTC: the option, the fall-back, and arguments that are checked by size.
#include <crosswarp/program.hpp>

#include <cstring>

#include "tests/expect_error.hpp"
#include "tests/unit/model_device.hpp"

namespace crosswarp::tests {
namespace {

/// Has one kernel, of a pointer and a float.
struct ModelProgram final : backend::VendorProgram {
  ModelProgram() { kernel_names = {"scale"}; }

  std::optional<Entry> kernel(std::string_view name) override {
    if (name != "scale") return std::nullopt;
    Entry entry{{.name = "scale", .parameters = {{.type = {.size = 8}}, {.type = {.size = 4}}}},
                std::make_unique<backend::Kernel>()};
    entry.kernel->max_threads = 512;
    return entry;
  }

  std::optional<Variable> variable(std::string_view name) override {
    if (name != "table") return std::nullopt;
    return Variable{std::make_unique<backend::Memory>(), 12};
  }
};

ModelDevice& device_with_vendor_compiler() {
  ModelDevice& model = ModelDevice::open();
  model.on_vendor_compile = [] { return std::make_unique<ModelProgram>(); };
  return model;
}

constexpr std::string_view needs_vendor = "__global__ void scale() { only_in_vendor_headers(); }";

TEST_CASE("a vendor's kernel has its arguments checked by count and size") {
  ModelDevice& model = device_with_vendor_compiler();
  const Queue queue(model.handle());
  const Buffer<int> buffer(model.handle(), 4);
  const Program program = Program::from_source(model.handle(), "", {.compiler = Compiler::vendor});
  const Kernel kernel = program.kernel("scale");
  CHECK(program.variable<float>("table").size() == 3);

  float factor = 0;
  model.on_launch = [&](const backend::Launch& launch) {
    CHECK(launch.arguments[0].place.offset == 4);
    std::memcpy(&factor, launch.arguments[1].bytes, sizeof factor);
  };
  queue.launch(kernel, {1, 512}, buffer.slice(1, 1), 2.5F);
  CHECK(factor == 2.5F);

  expect_error(ErrorCode::invalid_argument, {"argument 2 is 4 bytes", "double 2.5"},
               [&] { queue.launch(kernel, {}, buffer, 2.5); });
  expect_error(ErrorCode::invalid_argument, {"argument 2", "Buffer<int>"},
               [&] { queue.launch(kernel, {}, buffer, buffer); });
  expect_error(ErrorCode::invalid_argument, {"2 arguments"}, [&] { queue.launch(kernel, {}); });
  expect_error(ErrorCode::limit_exceeded, {"at most 512"},
               [&] { queue.launch(kernel, {1, 1024}, buffer, 1.0F); });
  expect_error(ErrorCode::not_found, {"'scal'", "scale"}, [&] { program.kernel("scal"); });
  expect_error(ErrorCode::not_found, {"'chair'"}, [&] { program.variable<int>("chair"); });
}

TEST_CASE("falling back to the vendor's compiler is reported, and can be forbidden") {
  const Device device = device_with_vendor_compiler().handle();
  CHECK(Program::from_source(device, needs_vendor).warnings().find("only_in_vendor_headers") !=
        std::string::npos);
  expect_error(ErrorCode::compile_failed, {"only_in_vendor_headers"}, [&] {
    Program::from_source(device, needs_vendor, {.compiler = Compiler::crosswarp});
  });
}

TEST_CASE("when both compilers fail, the error is Crosswarp's") {
  ModelDevice& model = ModelDevice::open();
  model.on_vendor_compile = []() -> std::unique_ptr<backend::VendorProgram> {
    throw Error(ErrorCode::unsupported, "it is not installed");
  };
  expect_error(ErrorCode::compile_failed, {"only_in_vendor_headers"},
               [&] { Program::from_source(model.handle(), needs_vendor); });
}

TEST_CASE("a device without a vendor's compiler refuses the option") {
  expect_error(ErrorCode::unsupported, {"cpu:0", "NVRTC"}, [] {
    Program::from_source(Device::select("cpu"), "", {.compiler = Compiler::vendor});
  });
}

}  // namespace
}  // namespace crosswarp::tests
