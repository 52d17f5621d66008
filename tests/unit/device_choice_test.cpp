// Naming and selecting devices.
#include <crosswarp/device.hpp>

#include <cstdlib>

#include "core/device_spec.hpp"
#include "tests/expect_error.hpp"

namespace crosswarp::tests {
namespace {

void expect_refusal(const std::string& spec, ErrorCode code,
                    std::initializer_list<std::string> phrases) {
  INFO(spec);
  expect_error(code, phrases, [&] { Device::select(spec); });
}

TEST_CASE("a selector is an index, or part of the vendor, platform or name") {
  const DeviceInfo info{.name = "Radeon RX 7900 XTX",
                        .vendor = Vendor::amd,
                        .vendor_name = "Advanced Micro Devices",
                        .platform = "rusticl"};
  const auto selects = [&](std::string_view text) {
    return core::parse_device_specs(text)[0].selects(1, info);
  };
  for (const char* text :
       {"opencl", "opencl:1", "opencl:AMD", "opencl:rusticl", "opencl:rx 79", "opencl:7900"}) {
    CHECK_MESSAGE(selects(text), std::string(text));
  }
  for (const char* text : {"opencl:0", "opencl:7", "opencl:nvidia"}) {
    CHECK_FALSE_MESSAGE(selects(text), std::string(text));
  }
  CHECK(core::parse_device_specs("opencl:RustiCL")[0].names_platform(info));
  CHECK_FALSE(core::parse_device_specs("opencl:amd")[0].names_platform(info));
}

TEST_CASE("every device is selected by its id, and options make another device") {
  for (const Device& device : devices()) CHECK(Device::select(device.id()) == device);
  const Device device = Device::select("cpu/threads=3/isa=sse2/executor=thread");
  CHECK(device.id() == "cpu:0/executor=thread/isa=sse2/threads=3");
  CHECK(device == Device::select(device.id()));
  CHECK(device != Device::select("cpu"));
  CHECK(device.info().compute_units == 3);
  CHECK(device.info().architecture == "x86-64");
  CHECK(device.warp_mode() == WarpMode::thread_at_a_time);
  CHECK(Device::select("CPU").warp_mode() == WarpMode::host_vectors);
}

TEST_CASE("capitals and blanks around a name do not matter") {
  for (const char* text : {"CPU:0", " cpu ", "\tCpu : 0\r\n", "CUDA:99, cpu"}) {
    CHECK_MESSAGE(Device::select(text) == Device::select("cpu"), std::string(text));
  }
  CHECK(core::parse_device_specs("CUDA:0")[0].family == "cuda");
}

TEST_CASE("a list gives its first device that is present") {
  CHECK(Device::select("cuda:99, check:1, cpu:1, cpu/threads=2, cpu").id() == "cpu:0/threads=2");
}

TEST_CASE("the default comes from configure, then from the environment") {
  setenv("CROSSWARP_DEVICE", "cpu/threads=5", 1);
  CHECK(Device::select().id() == "cpu:0/threads=5");
  {
    const Configured configured({.device = "cpu/threads=6"});
    CHECK(Device::select().id() == "cpu:0/threads=6");
    CHECK(Device::select("cpu").id() == "cpu:0");
  }
  unsetenv("CROSSWARP_DEVICE");
  const DeviceInfo chosen = Device::select().info();
  CHECK((chosen.kind == DeviceKind::gpu || chosen.id == "cpu:0"));
}

TEST_CASE("a missing device is never replaced, and the error says what is on offer") {
  expect_refusal("cpu:1", ErrorCode::device_not_found, {"'cpu:1'", "cpu:0"});
  expect_refusal("opencl:no such vendor", ErrorCode::device_not_found, {"no such vendor", "cpu:0"});
  expect_refusal("cdua,cpu", ErrorCode::device_not_found, {"'cdua'", "cuda, opencl, cpu"});
  for (const auto& [backend, reason] : unavailable_backends()) {
    CHECK_FALSE(reason.empty());
    expect_refusal(backend, ErrorCode::device_not_found, {reason, "cpu:0"});
  }
}

TEST_CASE("a malformed name or option is refused") {
  for (const char* spec :
       {"cpu,", ":0", "cpu:", "cpu/", "cpu/threads", "cpu/threads=", "cpu/threads=1/threads=2"}) {
    expect_refusal(spec, ErrorCode::invalid_argument, {"cpu/threads=4"});
  }
  for (const char* count : {"0", "-1", "2x", "1025", "99999999999"}) {
    expect_refusal(std::string("cpu/threads=") + count, ErrorCode::invalid_argument, {"1 to 1024"});
  }
  expect_refusal("cpu/cores=2", ErrorCode::invalid_argument, {"cores", "threads, isa, executor"});
  expect_refusal("cpu/isa=neon", ErrorCode::invalid_argument, {"neon", "avx2"});
}

}  // namespace
}  // namespace crosswarp::tests
