// The pool, keep-alive and lost devices, against a device whose progress the test controls.
#include "tests/expect_error.hpp"
#include "tests/unit/model_device.hpp"

namespace crosswarp::tests {
namespace {

/// Gives the identity of a buffer that was filled on each queue and then dropped.
void* drop_in_use(std::initializer_list<Queue> queues, std::size_t count = 1000) {
  const Buffer<int> buffer(queues.begin()->device(), count);
  for (const Queue& queue : queues) queue.fill(buffer, 0);
  return buffer.native();
}

TEST_CASE("an idle buffer's memory serves the next of about its size") {
  const Device device = ModelDevice::open().handle();
  void* const memory = Buffer<char>(device, 10'000).native();
  CHECK(Buffer<char>(device, 9'500).native() == memory);
  CHECK(Buffer<char>(device, 1'000).native() != memory);
  CHECK(Buffer<char>(device, 20'000).native() != memory);
  CHECK(device.memory_use().live_bytes == 0);
  CHECK(device.memory_use().pooled_bytes > 31'000);
  device.trim_memory();
  CHECK(device.memory_use().pooled_bytes == 0);
}

TEST_CASE("a dropped buffer is not handed out until every queue is done with it") {
  ModelDevice& model = ModelDevice::open();
  const Queue first(model.handle());
  const Queue second(model.handle());
  void* const memory = drop_in_use({first, second});

  const Buffer<int> early(model.handle(), 1000);
  CHECK(early.native() != memory);
  first.finish();
  const Buffer<int> later = first.scratch<int>(1000);
  CHECK(later.native() != memory);
  model.catch_up(1);
  CHECK(Buffer<int>(model.handle(), 1000).native() == memory);
  CHECK(model.finishes == 1);
}

TEST_CASE("scratch memory is reused at once by its own queue, and still awaited by others") {
  ModelDevice& model = ModelDevice::open();
  const Queue queue(model.handle());
  const Queue other(model.handle());
  void* const memory = drop_in_use({queue});
  CHECK(queue.scratch<int>(1000).native() == memory);
  CHECK(model.events == 0);
  CHECK(other.scratch<int>(1000).native() != memory);
}

TEST_CASE("work on live buffers records no event") {
  ModelDevice& model = ModelDevice::open();
  const Queue queue(model.handle());
  const Buffer<int> buffer(model.handle(), 10);
  for (int round = 0; round < 1000; ++round) queue.fill(buffer, round);
  const Buffer<int> another(model.handle(), 10);
  CHECK(model.events == 0);
  CHECK(model.finishes == 0);
}

TEST_CASE("the pool gives back idle and awaited memory before it reports none") {
  ModelDevice& model = ModelDevice::open();
  const Device device = model.handle();
  const Queue queue(device);
  model.driver_bytes_left = 200'000;
  drop_in_use({queue}, 25'000);
  Buffer<char>(device, 50'000).size();

  const Buffer<char> large(device, 190'000);
  CHECK(model.allocations == 1);
  expect_error(ErrorCode::out_of_memory, {"20000 bytes", "model:0", "out of memory"},
               [&] { Buffer<char>(device, 20'000).size(); });
  CHECK(Buffer<char>(device, 5'000).size() == 5'000);
}

TEST_CASE("a host that allocates and never waits is held back") {
  ModelDevice& model = ModelDevice::open();
  const Queue queue(model.handle());
  for (int round = 0; round < 200; ++round) drop_in_use({queue}, 10'000);
  CHECK(model.allocations <= 5);
}

TEST_CASE("borrowed and pinned memory outlive their handles until the work is done") {
  ModelDevice& model = ModelDevice::open();
  const Queue queue(model.handle());
  int own = 0;
  queue.write_async(Buffer<int>::borrow(model.handle(), &own, 1),
                    HostBuffer<int>(model.handle(), 1));
  CHECK(model.allocations == 2);
  queue.finish();
  CHECK(model.allocations == 0);
}

TEST_CASE("only a queue's last handle waits, even while an event lives on") {
  ModelDevice& model = ModelDevice::open();
  Queue queue(model.handle());
  Queue copy = queue;
  drop_in_use({queue});
  const Event event = queue.record();
  queue = {};
  CHECK_FALSE(event.done());
  copy = {};
  CHECK(event.done());
  CHECK(model.handle().memory_use().live_bytes == 0);
  event.wait();
}

TEST_CASE("a failure that the pool's wait meets is kept for the queue's next") {
  ModelDevice& model = ModelDevice::open();
  const Queue queue(model.handle());
  drop_in_use({queue}, 200'000);
  model.on_finish = [] { throw KernelError("a mild fault", true); };
  const Buffer<int> next(model.handle(), 200'000);
  model.on_finish = [] {};
  expect_error(ErrorCode::kernel_failed, {"a mild fault"}, [&] { queue.finish(); });
  CHECK_NOTHROW(queue.finish());
}

TEST_CASE("a fatal fault latches the device as lost") {
  ModelDevice& model = ModelDevice::open();
  const Queue queue(model.handle());
  const Queue other(model.handle());
  const Buffer<int> buffer(model.handle(), 1);
  model.on_finish = [] { throw KernelError("an illegal address", false); };
  expect_error(ErrorCode::kernel_failed, {"an illegal address"}, [&] { queue.finish(); });
  for (const std::function<void()>& call : std::initializer_list<std::function<void()>>{
           [&] { other.fill(buffer, 1); }, [&] { other.finish(); },
           [&] { Buffer<int>(model.handle(), 1).size(); }}) {
    expect_error(ErrorCode::device_lost, {"model:0", "an illegal address"}, call);
  }
}

TEST_CASE("an absent vendor library is reported with its reason") {
  const Queue queue(ModelDevice::open().handle());
  CHECK(core::vendor_blas(queue.device()).name.empty());
  expect_error(ErrorCode::unsupported, {"model:0", "the model has none"},
               [&] { core::vendor_gemm(queue, {}, {}, {}, {}); });
}

}  // namespace
}  // namespace crosswarp::tests
