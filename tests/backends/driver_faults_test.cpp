// One program on each GPU backend, with each of its calls to the driver failing in turn.
#include <algorithm>
#include <set>

#include "core/idle_memory.hpp"
#include "tests/backends/faked_device.hpp"

namespace crosswarp::tests {
namespace {

/// A backend, and how its driver says things.
struct Family {
  std::string_view name;
  int refusal, no_memory, fault;
  std::string_view refusal_text, fault_text;
  /// The calls that find memory, and so may want the pool's.
  std::vector<std::string_view> hungry_calls;
};

const std::vector<Family> families{
#ifdef CROSSWARP_FAKES_CUDA
    {"cuda",
     999,
     2,
     700,
     "status 999",
     "status 700",
     {"cuDevicePrimaryCtxRetain", "cuMemAlloc", "cuMemHostAlloc", "cuStreamCreate",
      "cuModuleLoadDataEx", "cuModuleGetFunction", "cuLaunchKernel", "cuGraphInstantiateWithFlags",
      "cuGraphLaunch"}},
#endif
    {"opencl",
     -59,
     -4,
     -9999,
     "CL_INVALID_OPERATION",
     "an illegal memory access",
     {"clSVMAlloc", "clCreateBuffer", "clEnqueueMapBuffer", "clEnqueueNDRangeKernel"}},
    {"opencl/svm=off",
     -59,
     -4,
     -9999,
     "CL_INVALID_OPERATION",
     "an illegal memory access",
     {"clEnqueueMigrateMemObjects", "clEnqueueWriteBuffer", "clEnqueueReadBuffer",
      "clEnqueueCopyBuffer", "clEnqueueFillBuffer"}}};

struct Injector : Faked {
  /// Failures end before the handles do, since a destructor can report none.
  void use_every_command(const Device& device) const {
    const Queue queue(device);
    const Kernel kernel = Program::from_source(device, R"(
        __constant__ int step = 3;
        __global__ void advance(int* values) {
          assert(values);
          values[threadIdx.x] += step;
        })")
                              .kernel("advance");
    const Buffer<int> values = queue.upload(std::vector{1, 2, 3, 4});
    const Buffer<int> spare = queue.scratch<int>(4);
    const HostBuffer<int> pinned(device, 4);
    const Event start = queue.record();
    queue.fill(spare, 7);
    queue.launch(kernel, {.grid = 1, .block = 4, .uses = {spare}}, values);
    queue.copy(values.slice(0, 2), spare.slice(2, 2));
    queue.run(queue.capture([&] { queue.launch(kernel, {1, 4}, values); }));
    const Queue reader(device);
    const Event end = queue.record();
    reader.wait(end);
    reader.read_async(spare, pinned);
    reader.finish();
    end.done();
    end.milliseconds_since(start);
    CHECK(queue.download(spare) == std::vector{7, 7, 1, 2});
    drivers.on_call = nullptr;
  }

  using Counts = std::map<std::string, int>;

  /// A device keeps its context for good, and up to two queues of its own.
  void check_nothing_is_left(const Device& device, Counts before) const {
    device.trim_memory();
    CHECK(device.memory_use().live_bytes == 0);
    for (const auto& [kind, count] : drivers.live) {
      INFO("kind: ", kind);
      CHECK(count - before[kind] >= 0);
      CHECK(count - before[kind] <= (kind == "context" ? 1 : kind == "queue" ? 2 : 0));
    }
  }

  /// Gives `judge` a new device for each call of the program, which fails with `status` from then
  /// on. If `spreads`, so does every other.
  void fail_each_call(const Family& family, int status, bool spreads,
                      const std::function<void(const Device&, const std::string& call)>& judge) {
    INFO(family.name);
    const Device sibling = fresh_device(family.name);
    std::vector<std::string> calls;
    drivers.on_call = [&](std::string_view call) { return calls.emplace_back(call), 0; };
    use_every_command(sibling);
    CHECK(std::set(calls.begin(), calls.end()).size() >= 23);

    for (std::size_t failing = 0; failing < calls.size(); ++failing) {
      INFO("call ", failing, ": ", calls[failing]);
      // The backend asks for binaries, and can do without.
      if (calls[failing] == "clGetProgramInfo" && calls[failing + 1] != calls[failing]) continue;
      const Device device = fresh_device(family.name);
      sibling.trim_memory();
      core::release_idle_memory();
      const Counts before = drivers.live;
      std::size_t made = 0;
      drivers.on_call = [&](std::string_view call) {
        return made++ >= failing && (spreads || call == calls[failing]) ? status : 0;
      };
      judge(device, calls[failing]);
      drivers.on_call = nullptr;
      check_nothing_is_left(device, before);
      use_every_command(sibling);
    }
    sibling.trim_memory();
    const Queue host(Device::select("cpu"));
    CHECK(host.download(host.upload(std::vector{7})) == std::vector{7});
  }

  void expect_passing_error(const Device& device, ErrorCode code, std::string_view words) const {
    expect_error(code, words, [&] { use_every_command(device); });
    drivers.on_call = nullptr;
    CHECK_NOTHROW(use_every_command(device));
  }
};

TEST_SUITE_BEGIN("fake_drivers");

TEST_CASE_FIXTURE(Injector, "a call that the driver refuses is named, and leaves nothing behind") {
  for (const Family& family : families) {
    fail_each_call(family, family.refusal, false, [&](const Device& device, const auto& call) {
      // This one gives no reason.
      if (call == "clSVMAlloc") return expect_passing_error(device, ErrorCode::out_of_memory, "");
      expect_passing_error(device, ErrorCode::driver_failed, family.refusal_text);
    });
  }
}

TEST_CASE_FIXTURE(Injector, "memory may run out in any call of the driver") {
  for (const Family& family : families) {
    fail_each_call(family, family.no_memory, false, [&](const Device& device, const auto&) {
      expect_passing_error(device, ErrorCode::out_of_memory, "cannot ");
    });
  }
}

TEST_CASE_FIXTURE(Injector, "a GPU may be lost in any call of the driver, and stays lost alone") {
  for (const Family& family : families) {
    fail_each_call(family, family.fault, true, [&](const Device& device, const auto&) {
      const auto use = [&] { use_every_command(device); };
      expect_error(ErrorCode::kernel_failed, family.fault_text, use);
      drivers.on_call = nullptr;
      expect_error(ErrorCode::device_lost, family.fault_text, use);
    });
  }
}

TEST_CASE_FIXTURE(Injector,
                  "every pool gives its idle memory back before the driver is found full") {
  constexpr std::size_t idle_bytes = FakeDrivers::memory_bytes / 5;
  for (const Family& family : families) {
    const Device neighbour = fresh_device(family.name);
    for (const std::string_view hungry : family.hungry_calls) {
      INFO(hungry);
      const Device device = fresh_device(family.name);
      {
        const Buffer<char> dropped(neighbour, idle_bytes);
      }
      const std::size_t full = drivers.live_bytes - idle_bytes / 2;
      int refusals = 0;
      drivers.on_call = [&](std::string_view call) {
        return call == hungry && drivers.live_bytes > full ? (++refusals, family.no_memory) : 0;
      };
      CHECK_NOTHROW(use_every_command(device));
      CHECK(refusals > 0);
      drivers.on_call = nullptr;
    }
  }
}

TEST_SUITE_END();

}  // namespace
}  // namespace crosswarp::tests
