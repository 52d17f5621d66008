// A backend without a device says why, and the others work. Each test needs a process of its own.
#include <algorithm>
#include <cstdlib>

#include "tests/backends/faked_device.hpp"

namespace crosswarp::tests {
namespace {

void expect_unavailable(const std::string& backend, std::string_view reason) {
  const auto unavailable = unavailable_backends();
  const auto found = std::ranges::find(unavailable, backend, &UnavailableBackend::backend);
  REQUIRE(found != unavailable.end());
  INFO(found->reason);
  CHECK(found->reason.find(reason) != std::string::npos);
  expect_error(ErrorCode::device_not_found, reason, [&] { Device::select(backend); });

  for (const Device& device : devices()) CHECK(device.info().backend != backend);
  const Queue queue(Device::select(backend + ",cpu"));
  const std::vector<int> values{1, 2, 3};
  CHECK(queue.download(queue.upload(values)) == values);
}

TEST_CASE("without an OpenCL driver the backend says so" *
          doctest::test_suite("no_opencl_driver")) {
  expect_unavailable("opencl", "no OpenCL driver is installed");
}

TEST_CASE("an OpenCL platform without devices counts as empty" *
          doctest::test_suite("no_opencl_device")) {
  expect_unavailable("opencl", "find no device");
}

TEST_CASE("the list of OpenCL drivers is left whole for child processes" *
          doctest::test_suite("listed_opencl_drivers")) {
  const char* const listed = "libabsent.so:libpocl.so.2";
  setenv("OCL_ICD_FILENAMES", listed, 1);
  CHECK_FALSE(devices().empty());
  CHECK(std::string(std::getenv("OCL_ICD_FILENAMES")) == listed);
}

TEST_CASE_FIXTURE(Faked,
                  "a CUDA driver without a GPU says so" * doctest::test_suite("no_cuda_device")) {
  fail("cuInit", 100);
  expect_unavailable("cuda", "the CUDA driver finds no device");
}

TEST_CASE_FIXTURE(Faked, "a CUDA driver that lacks a function names it" *
                             doctest::test_suite("old_cuda_driver")) {
  fail("find cuGraphLaunch", 1);
  expect_unavailable("cuda", "the CUDA driver lacks cuGraphLaunch");
}

TEST_CASE("a build without CUDA says so" * doctest::test_suite("no_cuda_backend")) {
  expect_unavailable("cuda", "this build leaves CUDA out");
}

}  // namespace
}  // namespace crosswarp::tests
