// One program, with each of its calls to the driver failing in turn.
#include <crosswarp/program.hpp>

#include <set>

#include "tests/expect_error.hpp"
#include "tests/unit/model_device.hpp"

namespace crosswarp::tests {
namespace {

void use_every_command(const Device& device) {
  const Queue queue(device);
  const Kernel kernel = Program::from_source(device, R"(
      __device__ int step = 3;
      __global__ void advance(int* values) { values[threadIdx.x] += step; })")
                            .kernel("advance");
  const Buffer<int> values = queue.upload(std::vector{1, 2, 3, 4});
  const Buffer<int> spare = queue.scratch<int>(4);
  const HostBuffer<int> pinned(device, 4);
  queue.fill(spare, 0);
  queue.launch(kernel, {1, 4}, values);
  queue.copy(values, spare);
  queue.run(queue.capture([&] { queue.launch(kernel, {1, 2}, spare); }));
  const Queue reader(device);
  reader.wait(queue.record());
  reader.read_async(spare, pinned);
  reader.finish();
  queue.download(values);
  queue.finish();
}

void check_cpu_works() {
  const Queue queue(Device::select("cpu"));
  CHECK(queue.download(queue.upload(std::vector{7})) == std::vector{7});
}

/// Gives `judge` a device whose first call fails, then one whose second does, and so on.
void fail_each_call(const std::function<void(const std::string&)>& fail,
                    const std::function<void(ModelDevice&, const std::string& call)>& judge) {
  std::vector<std::string> calls;
  ModelDevice& sound = ModelDevice::open();
  sound.on_call = [&](std::string_view call) { calls.emplace_back(call); };
  use_every_command(sound.handle());
  CHECK(std::set(calls.begin(), calls.end()) ==
        std::set<std::string>{"allocate", "copy", "create a queue", "fill", "launch", "load",
                              "read", "record", "write"});

  for (std::size_t failing = 0; failing < calls.size(); ++failing) {
    INFO("call ", failing, ": ", calls[failing]);
    ModelDevice& model = ModelDevice::open();
    std::size_t made = 0;
    model.on_call = [&](std::string_view call) {
      if (made++ == failing) fail("cannot " + std::string(call));
    };
    judge(model, calls[failing]);
    CHECK(made > failing);
    model.handle().trim_memory();
    CHECK(model.handle().memory_use().live_bytes == 0);
    CHECK(model.allocations == 0);
    check_cpu_works();
  }
}

TEST_CASE("a call that the driver refuses is reported, leaks nothing and spares the device") {
  fail_each_call([](const std::string& message) { throw Error(ErrorCode::driver_failed, message); },
                 [](ModelDevice& model, const std::string& call) {
                   expect_error(ErrorCode::driver_failed, {"cannot " + call},
                                [&] { use_every_command(model.handle()); });
                   CHECK_NOTHROW(use_every_command(model.handle()));
                 });
}

TEST_CASE("a device may be lost at any call, leaks nothing and spares the others") {
  fail_each_call([](const std::string& message) { throw KernelError(message, false); },
                 [](ModelDevice& model, const std::string& call) {
                   const auto use = [&] { use_every_command(model.handle()); };
                   expect_error(ErrorCode::kernel_failed, {"cannot " + call}, use);
                   expect_error(ErrorCode::device_lost, {"model:0", "cannot " + call}, use);
                 });
}

TEST_CASE("memory may run out for good at any allocation") {
  for (int granted = 0;; ++granted) {
    INFO("allocations granted: ", granted);
    ModelDevice& model = ModelDevice::open();
    int asked = 0;
    model.on_call = [&](std::string_view call) {
      if (call == "allocate" && asked++ >= granted) throw Error(ErrorCode::out_of_memory, "full");
    };
    try {
      use_every_command(model.handle());
      CHECK(granted >= 4);
      return;
    } catch (const Error& error) {
      REQUIRE(error.code() == ErrorCode::out_of_memory);
    }
    model.handle().trim_memory();
    CHECK(model.allocations == 0);
    model.on_call = [](std::string_view) {};
    CHECK_NOTHROW(use_every_command(model.handle()));
  }
}

}  // namespace
}  // namespace crosswarp::tests
