// A fault on a GPU, which costs the process that device and so needs a process of its own.
#include "tests/backends/tested_device.hpp"

namespace crosswarp::tests {
namespace {

TEST_CASE("a store through a null pointer loses the GPU, and only that" *
          doctest::test_suite("fault")) {
  const Device device = tested_device();
  const Queue queue(device);
  const Kernel store =
      Program::from_source(device, "__global__ void store(int* out) { *out = 1; }").kernel("store");
  const Buffer<int> buffer(device, 1);

  try {
    queue.launch(store, {.grid = 1, .block = 1}, nullptr);
    queue.finish();
    FAIL("the fault was not reported");
  } catch (const KernelError& error) {
    CHECK_FALSE(error.device_usable());
  }
  expect_error(ErrorCode::device_lost, device.id(),
               [&] { queue.launch(store, {.grid = 1, .block = 1}, buffer); });

  const Queue host(Device::select("cpu"));
  CHECK(host.download(host.upload(std::vector{7})) == std::vector{7});
}

}  // namespace
}  // namespace crosswarp::tests
