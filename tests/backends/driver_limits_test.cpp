// What the backends do about drivers' limits and habits, on fake drivers that have them.
#include <algorithm>

#include "tests/backends/faked_device.hpp"

namespace crosswarp::tests {
namespace {

constexpr std::string_view cuda_store = "__global__ void store(int* x) { x[blockIdx.x] = 1; }";
constexpr std::string_view opencl_store = "__kernel void store(__global int* x) { *x = 1; }";

bool has_text(const std::string& text, std::string_view part) {
  return text.find(part) != std::string::npos;
}

struct OnRocm : Faked {
  Kernel compile(std::string_view source) const {
    return Program::from_source(device, source).kernel("store");
  }

  Device device = fresh_device("opencl");
  Queue queue{device};
  Buffer<int> buffer{device, 1};
};

TEST_SUITE_BEGIN("fake_drivers");

TEST_CASE_FIXTURE(OnRocm,
                  "ROCm runs blocks of 1,024 threads in both dialects, though it says 256") {
  CHECK(device.info().architecture == "gfx90a");
  CHECK(device.limits().max_threads == 1024);
  for (const std::string_view source : {cuda_store, opencl_store}) {
    queue.launch(compile(source), {1, {32, 32}}, buffer);
    CHECK(drivers.ranges.back().local[0] == 1024);
    CHECK(has_text(drivers.last_options, "-cl-std=CL1.2"));
    CHECK(has_text(drivers.last_options, "-cl-fp32-correctly-rounded-divide-sqrt"));
  }
}

TEST_CASE_FIXTURE(OnRocm,
                  "a launch of 2^32 threads or more along one axis goes to ROCm in pieces") {
  constexpr std::size_t blocks = (std::size_t{1} << 25) + 3;
  for (const std::string_view source : {cuda_store, opencl_store}) {
    const Kernel kernel = compile(source);
    kernel.prepare(256);
    drivers.ranges.clear();
    queue.launch(kernel, {blocks, 256}, buffer);
    std::size_t covered = 0;
    for (const FakeDrivers::Range& piece : drivers.ranges) {
      CHECK(piece.offset[0] == covered);
      covered += piece.global[0];
    }
    CHECK(drivers.ranges.size() == 3);
    CHECK(covered == blocks * 256);
  }
}

TEST_CASE_FIXTURE(OnRocm, "ROCm is never asked for more memory than it allows, or for no work") {
  const Kernel kernel = compile(cuda_store);
  kernel.prepare(64);
  drivers.on_call = [](std::string_view call) {
    CHECK_MESSAGE(!call.starts_with("clEnqueue"), call);
    return 0;
  };
  expect_error(ErrorCode::limit_exceeded, "65536",
               [&] { queue.launch(kernel, {1, 64, 65537}, buffer); });
  expect_error(ErrorCode::out_of_memory, "the largest allocation is 8912845",
               [&] { Buffer<char>(device, 9 << 20); });
  queue.launch(kernel, {0, 64}, buffer);
  queue.fill(buffer.slice(0, 0), 1);
  queue.copy(buffer.slice(0, 0), Buffer<int>(device, 0));
  CHECK(queue.download(buffer.slice(1, 0)).empty());
}

TEST_CASE_FIXTURE(Faked,
                  "AMD's builtins give way to local memory if they fail to build or to work") {
  drivers.last_code.clear();
  CHECK(fresh_device("opencl").warp_mode() == WarpMode::local_memory);
  CHECK(has_text(drivers.last_code, "__builtin_amdgcn_ds_bpermute"));
  fail("clBuildProgram", -11);
  CHECK(fresh_device("opencl").warp_mode() == WarpMode::local_memory);
}

TEST_CASE_FIXTURE(Faked, "a kernel whose sub-groups are narrower than a warp is refused") {
  const Device device = fresh_device("opencl/warp=sub_groups");
  const Kernel kernel =
      Program::from_source(device, "__global__ void k(int* x) { *x = __shfl_sync(~0u, *x, 1); }")
          .kernel("k");
  drivers.sub_group_size = 16;
  expect_error(ErrorCode::unsupported, "sub-groups of 16", [&] { kernel.prepare(64); });
  CHECK_NOTHROW(kernel.prepare(16));
  drivers.sub_group_size = 64;
  CHECK_NOTHROW(kernel.prepare(64));
}

TEST_CASE_FIXTURE(OnRocm, "a binary is reused, and may be refused when it is created or built") {
  const auto sources_built = [&](std::string_view refusing) {
    int sources = 0;
    drivers.on_call = [&](std::string_view call) {
      sources += call == "clCreateProgramWithSource";
      return call == refusing && sources == 0 ? -42 : 0;
    };
    queue.launch(compile(cuda_store), {1, 1}, buffer);
    drivers.on_call = nullptr;
    return sources;
  };
  device.warp_mode();
  drivers.gives_binaries = true;
  CHECK(sources_built("") == 1);
  CHECK(sources_built("") == 0);
  CHECK(sources_built("clCreateProgramWithBinary") == 1);
  CHECK(sources_built("clBuildProgram") == 1);
  drivers.gives_binaries = false;
}

TEST_CASE_FIXTURE(OnRocm, "too large a block at the enqueue is not taken for a fault") {
  const Kernel kernel = compile(cuda_store);
  kernel.prepare(1);
  fail("clEnqueueNDRangeKernel", -5);
  expect_error(ErrorCode::limit_exceeded, "registers",
               [&] { queue.launch(kernel, {1, 1}, buffer); });
  fail("clFinish", -5);
  expect_error(ErrorCode::kernel_failed, "CL_OUT_OF_RESOURCES", [&] { queue.finish(); });
  expect_error(ErrorCode::device_lost, device.id(), [&] { queue.fill(buffer, 0); });
}

#ifdef CROSSWARP_FAKES_CUDA

TEST_CASE_FIXTURE(Faked,
                  "each error that ends a CUDA context loses the device, and no other does") {
  for (const int status : {226, 700, 702, 710, 714, 715, 716, 717, 718, 719, 721, 810, 911}) {
    INFO(status);
    const Queue queue(fresh_device("cuda"));
    fail("cuStreamSynchronize", 701);
    expect_error(ErrorCode::limit_exceeded, "701", [&] { queue.finish(); });
    fail("cuStreamSynchronize", status);
    expect_error(ErrorCode::kernel_failed, std::to_string(status), [&] { queue.finish(); });
    drivers.on_call = nullptr;
    expect_error(ErrorCode::device_lost, std::to_string(status), [&] { queue.record(); });
  }
}

TEST_CASE_FIXTURE(Faked,
                  "PTX is no newer than the driver, and a refusal of it is a compile error") {
  drivers.cuda_version = 12000;
  const Kernel kernel = Program::from_source(fresh_device("cuda"), cuda_store).kernel("store");
  drivers.cuda_version = 13000;
  fail("cuModuleLoadDataEx", 222);
  expect_error(ErrorCode::compile_failed, "222", [&] { kernel.prepare(1); });
  drivers.on_call = nullptr;
  kernel.prepare(1);
  CHECK(has_text(drivers.last_code, ".version 8.0"));
}

TEST_CASE_FIXTURE(Faked,
                  "a copy to a kernel's constant bank that failed is made by the next launch") {
  const Device device = fresh_device("cuda");
  const Queue queue(device);
  const Kernel kernel =
      Program::from_source(device, "__constant__ int c; __global__ void k(int* x) { *x = c; }")
          .kernel("k");
  const auto launch = [&] { queue.launch(kernel, {1, 1}, nullptr); };
  fail("cuMemcpyAsync", 999);
  expect_error(ErrorCode::driver_failed, "999", launch);
  int copies = 0;
  drivers.on_call = [&](std::string_view call) { return copies += call == "cuMemcpyAsync", 0; };
  launch();
  CHECK(copies == 1);
  drivers.on_call = nullptr;
}

#endif

TEST_SUITE_END();

}  // namespace
}  // namespace crosswarp::tests
