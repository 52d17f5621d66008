// Buffers, slices and transfers.
#include <array>
#include <numeric>

#include "tests/conformance/harness.hpp"
#include "tests/expect_error.hpp"

namespace crosswarp::conformance {
namespace {

using tests::expect_error;

std::vector<int> count_from(int first, std::size_t count) {
  return tabulate<int>(count, [&](int i) { return first + i; });
}

DEVICE_TEST("transfers reach exactly their slice, at any offset and size") {
  for (const std::size_t count : {std::size_t{1}, std::size_t{1001}, sized(3'000'001, 20'001)}) {
    const auto bytes = random_values<unsigned char>(count, 0, 255);
    const auto source = rig.output<unsigned char>(count + 3);
    const auto copy = rig.output<unsigned char>(count + 9);
    rig.queue.write(source.slice(3, count), bytes);
    rig.queue.copy(source.slice(3, count), copy.slice(1, count + 7).slice(4, count));

    std::vector<unsigned char> wanted(count + 9, poison_byte);
    std::copy(bytes.begin(), bytes.end(), wanted.begin() + 5);
    rig.expect(copy, wanted);
    rig.expect(copy.slice(5, count), bytes);
  }
}

template <typename T>
void check_fill(Rig& rig, const T& value, std::size_t count) {
  const auto buffer = rig.output<T>(count + 2);
  rig.queue.fill(buffer.slice(1, count), value);
  std::vector<T> wanted(count + 2, value);
  wanted.front() = wanted.back() = poison<T>();
  rig.expect(buffer, wanted);
}

DEVICE_TEST("fill takes an element of any size") {
  for (const std::size_t count : {std::size_t{1}, sized(100'003, 1003)}) {
    check_fill<char>(rig, 7, count);
    check_fill<short>(rig, 0x0102, count);
    check_fill(rig, 0.0F, count);
    check_fill(rig, -1.5F, count);
    check_fill(rig, 0.1, count);
    check_fill(rig, std::array<char, 3>{1, 2, 3}, count);
    check_fill(rig, std::array{1, 2, 3, 4}, count);
    check_fill(rig, std::array{1, 2, 1, 2, 1, 2}, count);
    check_fill(rig, std::array{1.0, 2.0, 3.0, 4.0, 5.0}, count);
  }
  const auto words = rig.output<int>(6);
  rig.queue.fill(words.slice(1, 4).as<std::array<int, 2>>(), {5, 6});
  rig.expect(words, {poison<int>(), 5, 6, 5, 6, poison<int>()});
}

DEVICE_TEST("zero is a valid size everywhere") {
  const auto whole = rig.output<float>(4);
  const Kernel saxpy = rig.kernel("runtime.cu", "saxpy");
  for (const Buffer<float>& empty :
       {Buffer<float>(), Buffer<float>(rig.device, 0), whole.slice(4, 0),
        rig.queue.upload(std::vector<float>()), rig.queue.scratch<float>(0)}) {
    CHECK(empty.slice(0, 0).as<double>().empty());
    rig.queue.fill(empty, 1);
    rig.queue.copy(whole.slice(2, 0), empty);
    rig.queue.read_async(empty, HostBuffer<float>(rig.device, 0));
    rig.launch(saxpy, {.grid = 1, .block = 64}, 0, 1, empty, empty);
    rig.expect(empty, {});
  }
  rig.launch(saxpy, {.grid = 0, .block = 64}, 4, 1, whole, whole);
  rig.launch(saxpy, {.grid = {1, 1, 0}, .block = 64}, 4, 1, whole, whole);
  rig.expect(whole, std::vector(4, poison<float>()));
}

DEVICE_TEST("fills and copies are right past 2^31 and 2^32 bytes") {
  constexpr std::size_t size = (std::size_t{1} << 32) + 3;
  const bool fits =
      rig.device.limits().max_allocation_bytes > size && rig.device.info().memory_bytes > 3 * size;
  if (!rig.has(fits && sized(1, 0) == 1, "room for a buffer of 4 GiB")) return;
  {
    constexpr std::size_t half = (std::size_t{1} << 31) + 1;
    const Buffer<char> buffer(rig.device, size);
    rig.queue.fill(buffer, 1);
    rig.queue.write(buffer.slice(half - 2, 2), std::array<char, 2>{2, 3});
    rig.queue.copy(buffer.slice(0, half), buffer.slice(half, half));
    rig.expect(buffer.slice(half - 3, 4), {1, 2, 3, 1});
    rig.expect(buffer.slice(size - 4, 4), {1, 2, 3, 1});
  }
  rig.device.trim_memory();
}

DEVICE_TEST("views share their buffer's memory") {
  const auto words = rig.upload(std::vector<std::uint32_t>{0x04030201, 0x08070605});
  const Buffer<const std::uint32_t> read_only = words;
  rig.queue.fill(words.as<std::uint8_t>().slice(7, 1), 9);
  rig.expect(read_only.as<std::uint16_t>(), {0x0201, 0x0403, 0x0605, 0x0907});
  CHECK(read_only.device() == rig.device);
}

DEVICE_TEST("sizes that do not fit are refused, and nothing is changed") {
  const auto buffer = rig.upload(count_from(0, 10));
  const auto refused = [](std::initializer_list<std::string> phrases,
                          const std::function<void()>& call) {
    expect_error(ErrorCode::invalid_argument, phrases, call);
  };
  std::vector<int> host(11);
  refused({"slice(8, 3)", "10 elements"}, [&] { buffer.slice(8, 3); });
  refused({"slice(11, 0)"}, [&] { buffer.slice(11, 0); });
  refused({"10 elements"}, [&] { buffer.slice(2, ~std::size_t{0}); });
  refused({"36 bytes", "8-byte"}, [&] { buffer.slice(0, 9).as<double>(); });
  refused({"aligned to 8"}, [&] { buffer.slice(1, 2).as<double>(); });
  refused({"write", "11 elements", "10"}, [&] { rig.queue.write(buffer, host); });
  refused({"read", "10 elements", "11"}, [&] { rig.queue.read(buffer, host); });
  refused({"copy", "2 elements", "3"},
          [&] { rig.queue.copy(buffer.slice(0, 2), buffer.slice(5, 3)); });
  refused({"overlap"}, [&] { rig.queue.copy(buffer.slice(0, 5), buffer.slice(4, 5)); });
  refused({"null"}, [&] { Buffer<int>::borrow(rig.device, nullptr, 1); });
  refused({"queue is empty"}, [&] { Queue().fill(buffer, 0); });
  const Queue elsewhere(Device::select("cpu/threads=1/isa=sse2"));
  refused({rig.device.id(), elsewhere.device().id()}, [&] { elsewhere.fill(buffer, 0); });
  rig.expect(buffer, count_from(0, 10));
}

DEVICE_TEST("too large an allocation names the limit, and the device stays usable") {
  const std::size_t largest = rig.device.limits().max_allocation_bytes;
  expect_error(ErrorCode::out_of_memory, {rig.device.id(), "the largest allocation is"},
               [&] { Buffer<char>(rig.device, largest + 1).size(); });
  expect_error(ErrorCode::out_of_memory, {"elements of 8 bytes"},
               [&] { Buffer<double>(rig.device, (std::size_t{1} << 61) + 1).size(); });
  rig.expect(rig.queue.upload(count_from(5, 3)), {5, 6, 7});
}

DEVICE_TEST("a write has taken its data when it returns, though the queue is busy") {
  const auto busy = rig.upload(std::vector<int>(64));
  for (const std::size_t count : {std::size_t{10}, sized(1'000'000, 10'000)}) {
    const auto buffer = rig.output<int>(count);
    std::vector<int> host = count_from(1, count);
    rig.launch(rig.kernel("runtime.cu", "slow_increment"), {1, 64}, busy, sized(50'000, 10));
    rig.queue.write(buffer, host);
    std::fill(host.begin(), host.end(), 0);
    rig.expect(buffer, count_from(1, count));
  }
}

DEVICE_TEST("asynchronous transfers keep their pinned memory alive") {
  const std::size_t count = sized(500'000, 5000);
  const auto buffer = rig.output<int>(count);
  const HostBuffer<int> result(rig.device, count);
  {
    const HostBuffer<int> source(rig.device, count + 1);
    std::iota(source.begin(), source.end(), 0);
    rig.queue.write_async(buffer, source.slice(1, count));
  }
  rig.queue.read_async(buffer, result);
  rig.queue.record().wait();
  expect_values(std::vector(result.begin(), result.end()), count_from(1, count));
}

DEVICE_TEST("native memory and queues can be borrowed back, without a copy") {
  const Buffer<float> owned = rig.queue.upload(std::vector<float>{1, 2, 3});
  rig.queue.finish();
  const Queue borrowed_queue = Queue::borrow(rig.device, rig.queue.native());
  CHECK(borrowed_queue.native() == rig.queue.native());
  {
    const auto borrowed = Buffer<float>::borrow(rig.device, owned.native(), 3);
    CHECK(borrowed.native() == owned.native());
    borrowed_queue.launch(rig.kernel("runtime.cu", "saxpy"), {1, 64}, 1, 10, borrowed,
                          borrowed.slice(2, 1));
  }
  borrowed_queue.finish();
  rig.expect(owned, {1, 2, 13});
}

DEVICE_TEST("a texture keeps its buffer alive, and sees what the buffer holds at each launch") {
  const Kernel fetch = rig.kernel("runtime.cu", "fetch");
  const auto out = rig.output<int>(4);
  const Buffer<int> texels = rig.queue.upload(count_from(0, 6)).slice(2, 4);
  const Texture texture(texels);
  rig.launch(fetch, {1, 4}, texture, out);
  rig.expect(out, {2, 3, 4, 5});
  rig.queue.fill(texels.slice(1, 1), 9);
  rig.launch(fetch, {1, 4}, texture, out);
  rig.expect(out, {2, 9, 4, 5});

  const Texture sole_owner(rig.queue.upload(count_from(20, 4)));
  rig.queue.finish();
  rig.queue.upload(count_from(0, 4));
  rig.launch(fetch, {1, 4}, sole_owner, out);
  rig.expect(out, {20, 21, 22, 23});

  const auto invalid = ErrorCode::invalid_argument;
  expect_error(invalid, {"3x2", "4"}, [&] { Texture(texels, {.width = 3, .height = 2}); });
  expect_error(invalid, {"channels"}, [&] { Texture(texels, {.channels = 3}); });
  expect_error(invalid, {"double"}, [&] { Texture(texels.as<double>(), {}); });
  expect_error(invalid, {"0x1"}, [&] { Texture(Buffer<float>(), {}); });
  expect_error(invalid, {"argument 1 (texture)"}, [&] { rig.launch(fetch, {1, 4}, texels, out); });
}

DEVICE_TEST("kernels follow pointers inside data") {
  const auto first = rig.upload(std::vector{1, 2, 3});
  if (!rig.device.capabilities().device_addresses) {
    expect_error(ErrorCode::unsupported, {"device_addresses"}, [&] { first.address(); });
  }
  if (!rig.has(rig.device.capabilities().device_addresses, "device_addresses")) return;
  const Kernel gather = Program::from_source(rig.device, R"(
    __global__ void gather(const int* const* places, int* out) { out[threadIdx.x] = *places[threadIdx.x]; }
  )")
                            .kernel("gather");
  const auto out = rig.output<int>(2);
  {
    const Buffer<int> second = rig.queue.upload(std::vector{40});
    const auto places = rig.upload(std::vector{first.slice(2, 1).address(), second.address()});
    rig.launch(gather, {.grid = 1, .block = 2, .uses = {first, second}}, places, out);
  }
  rig.expect(out, {3, 40});
}

}  // namespace
}  // namespace crosswarp::conformance
