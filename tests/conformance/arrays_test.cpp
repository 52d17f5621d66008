// Arrays: what is copied when, the order of accesses, and their files.
#include <crosswarp/evaluate.hpp>
#include <crosswarp/npy.hpp>

#include <algorithm>
#include <fstream>
#include <numeric>
#include <thread>

#include "tests/conformance/harness.hpp"
#include "tests/expect_error.hpp"
#include "tests/temporary_folder.hpp"

namespace crosswarp::conformance {
namespace {

using Extents = std::vector<std::size_t>;

template <typename T>
std::vector<T> on_host(const Array<T>& array) {
  const std::span<const T> elements = array.host();
  return {elements.begin(), elements.end()};
}

/// What one copy between the host and the device adds to `transfers()`.
std::size_t copy_cost(const Device& device) { return device.capabilities().host_memory ? 0 : 1; }

Array<int> counting_array(const Shape& shape) {
  const Array<int> array(shape);
  const std::span<int> elements = array.mutable_host();
  std::iota(elements.begin(), elements.end(), 0);
  return array;
}

DEVICE_TEST("an array starts as zeros, which take no memory and no transfer") {
  rig.queue.finish();
  const std::size_t before = rig.device.memory_use().live_bytes;
  const Array<float> a({20, 30, 4, 5});
  CHECK(a.shape() == Extents{20, 30, 4, 5});
  CHECK(a.size() == 12000);
  CHECK(rig.device.memory_use().live_bytes <= before);
  rig.expect(a.on(rig.queue), std::vector<float>(12000));
  expect_values(on_host(a), std::vector<float>(12000));
  CHECK(a.transfers() == 0);
}

DEVICE_TEST("an array is copied only when the side that is asked for is stale") {
  const std::size_t cost = copy_cost(rig.device);
  const Array<int> a = counting_array({4});
  rig.expect(a.on(rig.queue), {0, 1, 2, 3});
  a.on(rig.queue);
  a.host();
  CHECK(a.transfers() == cost);
  rig.queue.fill(a.mutable_on(rig.queue).slice(1, 2), 7);
  a.on(rig.queue);
  CHECK(a.transfers() == cost);
  expect_values(on_host(a), {0, 7, 7, 3});
  a.on(rig.queue);
  a.mutable_host()[0] = 9;
  CHECK(a.transfers() == 2 * cost);
  rig.expect(a.on(rig.queue), {9, 7, 7, 3});
  CHECK(a.transfers() == 3 * cost);
}

DEVICE_TEST("a launch makes an array's other copies stale only through a pointer that may write") {
  const Kernel add_into = rig.kernel("arrays.cu", "add_into");
  const Array<int> from = counting_array({3}), to = counting_array({3});
  rig.launch(add_into, {.grid = 1, .block = 32}, from, to, 3);
  expect_values(on_host(from), {0, 1, 2});
  expect_values(on_host(to), {1, 3, 5});
  CHECK(from.transfers() == copy_cost(rig.device));
  CHECK(to.transfers() == 2 * copy_cost(rig.device));

  to.mutable_host();
  tests::expect_error(ErrorCode::invalid_argument, {"argument 1 (from)", "Array<float>"}, [&] {
    rig.launch(add_into, {.grid = 1, .block = 32}, Array<float>({3}), to, 3);
  });
  tests::expect_error(ErrorCode::invalid_argument, {"argument 3 (count)", "Array<int>"},
                      [&] { rig.launch(add_into, {.grid = 1, .block = 32}, from, to, to); });
  CHECK(to.transfers() == 2 * copy_cost(rig.device));
}

DEVICE_TEST("reshape keeps the elements, adds zeros, and allocates only to grow") {
  const Array<int> a = counting_array({2, 3});
  void* const memory = a.mutable_on(rig.queue).native();
  a.reshape({3, 2});
  a.reshape({4});
  a.reshape({5, 1});
  CHECK(a.on(rig.queue).native() == memory);
  rig.expect(a.on(rig.queue), {0, 1, 2, 3, 0});
  a.reshape({2, 500});
  CHECK(a.transfers() == copy_cost(rig.device));
  expect_values(on_host(a), tabulate<int>(1000, [](int i) { return i < 4 ? i : 0; }));

  tests::expect_error(ErrorCode::invalid_argument, {"extent", "-1"}, [&] { a.reshape({2, -1}); });
  tests::expect_error(ErrorCode::out_of_memory, {"fits in no memory"},
                      [&] { a.reshape({1LL << 40, 1LL << 40}); });
  CHECK(a.shape() == Extents{2, 500});
  a.reshape({3, 0});
  CHECK(a.mutable_on(rig.queue).empty());
  CHECK(a.host().empty());
  a.reshape({});
  expect_values(on_host(a), {0});
}

DEVICE_TEST("without a queue, work runs where the newest copy is") {
  const std::size_t cost = copy_cost(rig.device);
  const Array<int> a = counting_array({4});
  CHECK(sumsq(a) == 14);
  scale(a, -2);
  CHECK(a.transfers() == 0);
  a.on(rig.queue);
  scale(a, 2);  // Both are current, so this leaves the host's copy stale.
  CHECK(asum(a) == 24);
  CHECK(argmin(a) == 3);
  CHECK(a.transfers() == cost);
  expect_values(on_host(a), {0, -4, -8, -12});
  CHECK(a.transfers() == 2 * cost);

  const Array<int> b = counting_array({4});
  axpy(3, b, a);
  CHECK(dot(a, b) == -14);
  CHECK(a.transfers() + b.transfers() == 2 * cost);
  tests::expect_error(ErrorCode::invalid_argument, {"needs a queue"},
                      [&] { sum(a + b.on(rig.queue)); });
}

DEVICE_TEST("an array's accesses wait for those of other queues, open or closed") {
  const Kernel churn = rig.kernel("arrays.cu", "churn");
  const int rounds = static_cast<int>(sized(300'000, 100));
  unsigned wanted = 0;
  for (int round = 0; round < 4 * rounds; ++round) {
    wanted = (wanted ^ wanted >> 7) * 1664525U + 1013904223U;
  }
  const Array<unsigned> a({32});
  const Queue other(rig.device);
  for (const Queue& queue : {rig.queue, other, rig.queue}) {
    queue.launch(churn, {.grid = 1, .block = 32}, a, rounds);
  }
  Queue(rig.device).launch(churn, {.grid = 1, .block = 32}, a, rounds);
  expect_values(on_host(a), std::vector<unsigned>(32, wanted));

  // A write on the host must not overtake a read that is still queued.
  const auto seen = rig.output<unsigned>(32);
  rig.launch(churn, {.grid = 1, .block = 32}, seen, rounds);
  rig.queue.copy(a.on(rig.queue), seen);
  std::ranges::fill(a.mutable_host(), 1);
  other.fill(a.mutable_on(other), 2);
  rig.expect(seen, std::vector<unsigned>(32, wanted));
}

DEVICE_TEST("threads that read one array at once share one transfer") {
  const Array<int> a = counting_array({100'000});
  std::vector<std::vector<int>> seen(8);
  {
    std::vector<std::jthread> threads;
    for (std::vector<int>& values : seen) {
      threads.emplace_back([&] {
        const Queue queue(rig.device);
        values = queue.download(a.on(queue));
      });
    }
  }
  for (const std::vector<int>& values : seen) CHECK(values == on_host(a));
  CHECK(a.transfers() == copy_cost(rig.device));
}

DEVICE_TEST("each run of a graph brings its arrays up to date") {
  const Array<int> x = counting_array({3}), y({3});
  const auto total = rig.output<int>(1);
  const Graph graph = rig.queue.capture([&] {
    assign(rig.queue, y, x * -2);
    rig.launch(rig.kernel("arrays.cu", "add_into"), {.grid = 1, .block = 32}, x, y, 3);
    sum(rig.queue, y * 10, total);
  });
  CHECK(x.transfers() == 0);
  expect_values(on_host(y), {0, 0, 0});
  const Queue other(rig.device);
  for (const int first : {5, 8}) {
    x.mutable_host()[0] = first;
    (first == 5 ? rig.queue : other).run(graph);
    expect_values(on_host(y), {1 - first, 0, -1});
    other.finish();
    rig.expect(total, {-10 * first});
  }
  y.reshape({4});
  tests::expect_error(ErrorCode::invalid_argument, {"changed its size"},
                      [&] { rig.queue.run(graph); });
}

/// An array as a vector, with the places that hold its newest elements.
struct ArrayModel {
  /// The host's place is also that of `cpu`.
  static std::string place_of(const Queue& queue) {
    return copy_cost(queue.device()) == 0 ? "host" : queue.device().id();
  }

  void access(const std::string& place, bool writes) {
    if (std::ranges::count(current, place) == 0) {
      if (written && place != "host") access("host", false);
      transfers += written;
      current.push_back(place);
    }
    if (!writes) return;
    current = {place};
    written = true;
  }

  Array<int> array{{50}};
  std::vector<int> values = std::vector<int>(50);
  std::vector<std::string> current;
  bool written = false;
  std::size_t transfers = 0;
};

DEVICE_TEST("random accesses from the host and from several devices agree with a plain model") {
  std::vector<Queue> queues{rig.queue, Queue(rig.device), Queue(Device::select("cpu/threads=2"))};
  for (const Device& device : tested_devices()) queues.emplace_back(device);
  std::vector<Kernel> kernels;
  for (const Queue& queue : queues) {
    kernels.push_back(Rig(queue.device(), "").kernel("arrays.cu", "add_into"));
  }

  for (std::uint64_t seed = 1; seed <= sized(8, 1); ++seed) {
    std::uint64_t state = seed;
    const auto below = [&](std::size_t limit) { return next_random(state) % limit; };
    ArrayModel models[2];
    for (int step = 0; step < 150; ++step) {
      INFO("seed ", seed, ", step ", step);
      ArrayModel& model = models[below(2)];
      ArrayModel& other = models[&model == models ? 1 : 0];
      const std::size_t chosen = below(queues.size()), size = model.values.size();
      const Queue& queue = queues[chosen];
      const std::string place = ArrayModel::place_of(queue);
      switch (below(7)) {
        case 0:
          model.access("host", false);
          REQUIRE(on_host(model.array) == model.values);
          break;
        case 1:
          model.access(place, false);
          REQUIRE(queue.download(model.array.on(queue)) == model.values);
          break;
        case 2: {
          const std::size_t at = below(size);
          model.access("host", true);
          model.array.mutable_host()[at] = model.values[at] = step;
          break;
        }
        case 3: {
          const std::size_t first = below(size);
          model.access(place, true);
          queue.fill(model.array.mutable_on(queue).slice(first, size - first), -step);
          std::fill(model.values.begin() + std::ptrdiff_t(first), model.values.end(), -step);
          break;
        }
        case 4: {
          const std::size_t count = std::min(size, other.values.size());
          other.access(place, false);
          model.access(place, true);
          queue.launch(kernels[chosen], {.grid = 4, .block = 32}, other.array, model.array, count);
          for (std::size_t i = 0; i < count; ++i) model.values[i] += other.values[i] + 1;
          break;
        }
        case 5:
          model.values.resize(1 + below(100));
          model.array.reshape({model.values.size()});
          break;
        default: queues[1] = Queue(rig.device);
      }
      REQUIRE(model.array.transfers() == model.transfers);
    }
    for (const ArrayModel& model : models) CHECK(on_host(model.array) == model.values);
  }
}

DEVICE_TEST("an array's newest copy is saved, and loads with its shape") {
  const tests::TemporaryFolder folder;
  const std::string path = folder.path() + "/with space.npy";
  const Array<int> a = counting_array({2, 3});
  rig.queue.fill(a.mutable_on(rig.queue).slice(4, 2), -1);
  save_npy(path, a);
  const Array<int> b = load_npy<int>(path);
  CHECK(b.shape() == Extents{2, 3});
  rig.expect(b.on(rig.queue), {0, 1, 2, 3, -1, -1});
}

TEST_CASE("load_npy reads NumPy's other layouts, and says what is wrong with a file") {
  const tests::TemporaryFolder folder;
  const std::string path = folder.path() + "/a.npy";
  const auto write = [&](const std::string& type, const std::string& data) {
    const std::string header =
        "{'descr': '" + type + "', 'fortran_order': True, 'shape': (2, 2)}\n";
    std::ofstream(path) << "\x93NUMPY\1" << '\0' << char(header.size()) << '\0' << header << data;
  };
  write(">u2", "\1\1\1\3\1\2\1\4");
  expect_values(on_host(load_npy<std::uint16_t>(path)), {0x101, 0x102, 0x103, 0x104});
  tests::expect_error(ErrorCode::invalid_argument, {path, "holds uint16", "float16"},
                      [&] { load_npy<Half>(path); });
  write("<f4", "short");
  tests::expect_error(ErrorCode::file_error, {path, "cut short"}, [&] { load_npy<float>(path); });
  tests::expect_error(ErrorCode::file_error, {"cannot read", "absent.npy"},
                      [&] { load_npy<float>(folder.path() + "/absent.npy"); });
  tests::expect_error(ErrorCode::file_error, {"cannot write"},
                      [&] { save_npy(folder.path() + "/absent/a.npy", Array<float>({1})); });

  struct Point {
    float x, y, z;
  };
  const Array<Point> points({2});
  points.mutable_host()[1] = {1, 2, 3};
  save_npy(path, points);
  CHECK(load_npy<Point>(path).host()[1].z == 3);
  save_npy(path, Array<double>({0, 7}));
  CHECK(load_npy<double>(path).shape() == Extents{0, 7});
}

}  // namespace
}  // namespace crosswarp::conformance
