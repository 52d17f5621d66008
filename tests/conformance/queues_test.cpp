// Order, events, lifetimes and threads.
#include <latch>
#include <thread>

#include "tests/conformance/harness.hpp"
#include "tests/expect_error.hpp"

namespace crosswarp::conformance {
namespace {

using tests::expect_error;

constexpr std::size_t count = 128;

void increment_slowly(const Rig& rig, const Queue& queue, const Buffer<int>& values) {
  queue.launch(rig.kernel("runtime.cu", "slow_increment"), {count / 64, 64}, values,
               sized(100'000, 10));
}

DEVICE_TEST("a long chain of launches and transfers runs in order") {
  const Kernel increment = rig.kernel("runtime.cu", "slow_increment");
  const auto values = rig.upload(std::vector<int>(count));
  const auto spare = rig.output<int>(count);
  const int rounds = static_cast<int>(sized(3000, 10));
  for (int round = 0; round < rounds; ++round) {
    rig.queue.copy(values, spare);
    rig.queue.fill(values, -1);
    rig.launch(increment, {count / 64, 64}, spare, 0);
    rig.queue.copy(spare, values);
  }
  rig.expect(values, std::vector(count, rounds));
}

DEVICE_TEST("an event orders two queues, and times the work before it") {
  const Queue other(rig.device);
  const auto values = rig.upload(std::vector<int>(count));
  const Event start = rig.queue.record();
  for (int round = 0; round < 3; ++round) {
    increment_slowly(rig, rig.queue, values);
    other.wait(rig.queue.record());
    increment_slowly(rig, other, values);
    rig.queue.wait(other.record());
  }
  const Event end = rig.queue.record();
  CHECK(end.milliseconds_since(start) > 0);
  CHECK(end.done());
  CHECK(start.done());
  rig.expect(values, std::vector(count, 6));
}

DEVICE_TEST("polling alone sees an event through") {
  const auto values = rig.upload(std::vector<int>(count));
  increment_slowly(rig, rig.queue, values);
  for (const Event event = rig.queue.record(); !event.done();) std::this_thread::yield();
  expect_values(Queue(rig.device).download(values), std::vector(count, 1));
}

DEVICE_TEST("an event orders the queues of two devices") {
  const Queue host_queue(Device::select("cpu/threads=1/isa=sse2"));
  const HostBuffer<int> staging(rig.device, count);
  const Buffer<int> arrived(host_queue.device(), count);
  const auto values = rig.upload(std::vector<int>(count));
  std::fill(staging.begin(), staging.end(), -1);

  increment_slowly(rig, rig.queue, values);
  rig.queue.read_async(values, staging);
  const Event sent = rig.queue.record();
  host_queue.wait(sent);
  host_queue.write_async(arrived, staging);
  host_queue.fill(arrived.slice(0, 1), 5);
  host_queue.read_async(arrived, staging);
  const Event returned = host_queue.record();
  rig.queue.wait(returned);
  rig.queue.write_async(values, staging);
  rig.expect(values.slice(0, 3), {5, 1, 1});
  expect_error(ErrorCode::invalid_argument, {rig.device.id()},
               [&] { returned.milliseconds_since(sent); });
}

/// Every tested device, and others of the same backends as `device` and `cpu`.
std::vector<Device> partners_of(const Device& device) {
  std::vector<Device> partners = tested_devices();
  partners.push_back(Device::select("cpu/threads=1/isa=sse2"));
  const std::string& backend = device.info().backend;
  const std::string plain = device.id().substr(0, device.id().find('/'));
  if (backend == "cuda") partners.push_back(Device::select(plain + "/compiler=crosswarp"));
  if (backend == "opencl") partners.push_back(Device::select(plain + "/warp=local_memory"));
  return partners;
}

DEVICE_TEST(
    "a copy goes between any two devices, in the order of either one's queue or a third's") {
  const std::size_t size = sized(1'200'001, 300);  // More than one piece, if it goes in pieces.
  const auto values = tabulate<int>(size, [](int i) { return i; });
  const auto wanted = tabulate<int>(size, [](int i) { return i < int{count} ? i + 1 : i; });
  const Buffer<int> there_and_back = rig.output<int>(size);
  const Queue third(Device::select("cpu/threads=2/isa=sse2"));
  for (const Device& partner : partners_of(rig.device)) {
    const Queue far(partner);
    for (const Queue& queue : {rig.queue, far, third}) {
      INFO("with ", partner.id(), ", on a queue of ", queue.device().id());
      const Buffer<int> remote = Buffer<int>(partner, size + 3).slice(3, size);
      far.fill(remote, -1);
      rig.queue.fill(there_and_back, -2);
      {
        const Buffer<int> dropped = rig.queue.upload(values);
        rig.launch(rig.kernel("runtime.cu", "slow_increment"), {count / 64, 64}, dropped,
                   sized(3000, 10));
        queue.wait(far.record());
        queue.wait(rig.queue.record());
        queue.copy(dropped, remote);
      }
      rig.queue.fill(Buffer<int>(rig.device, size), -3);
      queue.copy(remote, there_and_back);
      queue.copy(remote.slice(0, 0), there_and_back.slice(0, 0));
      rig.queue.wait(queue.record());
      rig.expect(there_and_back, wanted);
    }
  }
}

DEVICE_TEST("a dropped buffer is not handed out while another queue uses it") {
  const Queue other(rig.device);
  const auto out = rig.output<int>(count);
  rig.queue.finish();
  for (int round = 0; round < 5; ++round) {
    {
      const Buffer<int> dropped = other.upload(std::vector(count, round));
      increment_slowly(rig, other, dropped);
      other.copy(dropped, out);
    }
    rig.queue.fill(rig.queue.scratch<int>(count), -100);
    rig.queue.fill(Buffer<int>(rig.device, count), -200);
    expect_values(other.download(out), std::vector(count, round + 1));
  }
}

DEVICE_TEST("work keeps its program alive, and a queue's last handle waits for it") {
  const auto values = rig.upload(std::vector<int>(count));
  rig.queue.finish();
  Event event;
  {
    const Queue queue(rig.device);
    queue.launch(rig.program("runtime.cu").kernel("slow_increment"), {count / 64, 64}, values,
                 sized(100'000, 10));
    event = queue.record();
  }
  CHECK(event.done());
  rig.expect(values, std::vector(count, 1));
}

DEVICE_TEST("a failed assertion is thrown by the next wait of its own queue, once") {
  const Kernel require_positive = rig.kernel("runtime.cu", "require_positive");
  const auto value = rig.upload(std::vector{4});
  for (const std::function<void()>& wait : std::initializer_list<std::function<void()>>{
           [&] { rig.queue.finish(); }, [&] { rig.queue.download(value); },
           [&] { rig.queue.record().wait(); }}) {
    rig.launch(require_positive, {1, 1}, 0);
    Queue(rig.device).finish();
    expect_error(ErrorCode::kernel_failed, {"runtime.cu:", "value > 0", rig.device.id()}, wait);
    rig.launch(require_positive, {1, 1}, 1);
    CHECK_NOTHROW(wait());
  }
}

DEVICE_TEST("eight threads start together on one program, with shared and own queues") {
  constexpr int threads = 8;
  const int rounds = static_cast<int>(sized(100, 3));
  const Program program = rig.program("runtime.cu");
  const auto sums = rig.upload(std::vector<float>(threads * count));
  rig.queue.finish();

  std::latch start(threads);
  std::vector<std::string> failures(threads);
  const auto work = [&](int thread) {
    start.arrive_and_wait();
    const Queue queue = thread % 2 == 0 ? rig.queue : Queue(rig.device);
    for (int round = 0; round < rounds; ++round) {
      const Buffer<float> ones =
          round % 2 == 0 ? queue.scratch<float>(count) : Buffer<float>(rig.device, count);
      queue.fill(ones, 1);
      queue.launch(program.kernel("saxpy"), {count / 64, 64}, count, thread, ones,
                   sums.slice(thread * count, count));
      if (round % 10 == thread) queue.record().wait();
    }
  };
  std::vector<std::jthread> users;
  for (int thread = 0; thread < threads; ++thread) {
    users.emplace_back([&, thread] {
      try {
        work(thread);
      } catch (const Error& error) {
        failures[thread] = error.what();
      }
    });
  }
  users.clear();
  for (const std::string& failure : failures) CHECK_MESSAGE(failure.empty(), failure);
  rig.expect(sums,
             tabulate<float>(threads * count, [&](int i) { return i / int{count} * rounds; }));
}

}  // namespace
}  // namespace crosswarp::conformance
