// Capturing work, and replaying it.
#include <crosswarp/gemm.hpp>
#include <crosswarp/reduce.hpp>
#include <crosswarp/scan.hpp>

#include <algorithm>
#include <numeric>
#include <thread>

#include "tests/conformance/harness.hpp"
#include "tests/expect_error.hpp"

namespace crosswarp::conformance {
namespace {

using tests::expect_error;

/// y += a * x, on 64 elements or fewer.
void add_multiple(const Rig& rig, const Queue& queue, float a, const Buffer<float>& x,
                  const Buffer<float>& y) {
  queue.launch(rig.kernel("runtime.cu", "saxpy"), {1, 64}, y.size(), a, x, y);
}

DEVICE_TEST("nothing runs during a capture, and a kernel recorded twice keeps both its arguments") {
  const auto x = rig.upload<float>({1, 2, 3});
  const auto first = rig.upload<float>({0, 0, 0});
  const auto second = rig.upload<float>({0, 0});
  const Graph graph = rig.queue.capture([&] {
    add_multiple(rig, rig.queue, 2, x, first);
    add_multiple(rig, rig.queue, 10, x.slice(1, 2), second);
  });
  CHECK(graph.size() == 2);
  CHECK(graph.device() == rig.device);
  CHECK((graph.native() != nullptr) == (rig.device.info().backend == "cuda"));
  rig.expect(first, {0, 0, 0});
  rig.expect(second, {0, 0});

  rig.queue.run(graph);
  rig.queue.write(x, std::vector<float>{100, 200, 300});
  rig.queue.run(graph);
  rig.expect(first, {202, 404, 606});
  rig.expect(second, {2020, 3030});
}

DEVICE_TEST("a graph replays transfers, copies and fills in their order") {
  struct Triple {
    short a, b, c;
  };
  const HostBuffer<int> in(rig.device, 2);
  const HostBuffer<int> out(rig.device, 8);
  const auto values = rig.output<int>(8);
  const auto triples = rig.output<Triple>(5);
  const auto wide = rig.output<std::int64_t>(3);
  const Graph graph = rig.queue.capture([&] {
    rig.queue.fill(values, 7);
    rig.queue.write_async(values.slice(0, 2), in);
    rig.queue.copy(values.slice(0, 2), values.slice(3, 2));
    rig.queue.write(values.slice(6, 2), std::vector{-1, -2});
    rig.queue.read_async(values, out);
    rig.queue.fill(triples, {1, 2, 3});
    rig.queue.fill(wide, 5);
  });
  for (const int start : {10, 20}) {
    std::iota(in.begin(), in.end(), start);
    rig.queue.run(graph);
    rig.queue.finish();
    expect_values(std::vector(out.begin(), out.end()),
                  {start, start + 1, 7, start, start + 1, 7, -1, -2});
  }
  rig.expect(triples, std::vector(5, Triple{1, 2, 3}));
  rig.expect(wide, {5, 5, 5});
}

DEVICE_TEST("structs, local memory, textures and variables are part of a graph") {
  struct Pair {
    short first;
    int second;
  };
  const Program program = rig.program("runtime.cu");
  const auto echoed = rig.output<long long>(7);
  const auto texels = rig.upload<int>({1, 2, 3, 4});
  const Buffer<int> fetched(rig.device, 4);
  const Buffer<int> reversed(rig.device, 4);
  const auto weighed = rig.output<short>(4);
  Pair pair{5, 6};
  const Graph graph = rig.queue.capture([&] {
    rig.launch(program.kernel("echo"), {1, 1}, echoed, 1, true, 0, 9, pair, nullptr, nullptr);
    rig.launch(program.kernel("fetch"), {1, 4}, Texture(texels), fetched);
    rig.launch(rig.kernel("runtime.cl", "reverse"), {1, 4}, fetched, reversed, local<char>(3),
               local<int>(4));
    rig.launch(program.kernel("shapes::weigh"), {1, 4}, weighed);
  });
  pair = {};
  rig.queue.run(graph);
  rig.queue.fill(texels.slice(0, 1), 50);
  rig.queue.fill(program.variable<int>("weights").slice(3, 1), 8);
  rig.queue.run(graph);
  rig.expect(echoed, {1, 1, 0, 9, 5006, -1, 0});
  rig.expect(reversed, {8, 6, 4, 100});
  rig.expect(weighed, {1, 2, 3, 8});
  rig.expect(program.variable<unsigned>("launches"), {2});
}

DEVICE_TEST("a graph replays library calls on new inputs") {
  constexpr std::size_t side = 16;
  const auto a = rig.output<float>(side * side);
  const auto c = rig.output<float>(side * side);
  const auto many = rig.output<float>(sized(300'000, 5'000));
  const auto totals = rig.output<float>(2);
  std::vector providers{Provider::shared};
  // CLBlast takes seconds to compile for a CPU.
  const bool is_quick =
      rig.device.info().kind == DeviceKind::gpu || rig.device.capabilities().host_memory;
  if (is_quick && rig.has(!vendor_blas_name(rig.device).empty(), "a vendor's BLAS")) {
    providers.push_back(Provider::vendor);
  }
  for (const Provider provider : providers) {
    const Graph graph = rig.queue.capture([&] {
      gemm(rig.queue, Matrix(a, side, side), Matrix(a, side, side), Matrix(c, side, side),
           {.provider = provider});
      sum(rig.queue, c, totals.slice(0, 1));
      sum(rig.queue, many, totals.slice(1, 1));
    });
    for (const float value : {2.0f, 3.0f}) {
      rig.queue.fill(a, value);
      rig.queue.fill(many, value);
      rig.queue.run(graph);
      rig.expect(totals, {side * side * side * value * value, float(many.size()) * value});
    }
  }
}

DEVICE_TEST("a scan's blocks see nothing of the graph's last run") {
  const auto values = rig.output<int>(sized(200'000, 5'000));
  const Graph graph = rig.queue.capture([&] { inclusive_scan(rig.queue, values, values); });
  for (const int value : {1, 3}) {
    rig.queue.fill(values, value);
    rig.queue.run(graph);
    rig.expect(values, tabulate<int>(values.size(), [&](int i) { return (i + 1) * value; }));
  }
}

DEVICE_TEST("a product that the vendor's library lacks is refused during the capture") {
  if (!rig.has(!vendor_blas_name(rig.device).empty(), "a vendor's BLAS")) return;
  const auto bytes = rig.output<std::int8_t>(9);
  const auto sums = rig.output<std::int32_t>(9);
  const Graph graph = rig.queue.capture([&] {
    expect_error(ErrorCode::unsupported, {"Provider::shared"}, [&] {
      gemm(rig.queue, Matrix(bytes, 3, 3), Matrix(bytes, 3, 3), Matrix(sums, 3, 3),
           {.provider = Provider::vendor});
    });
  });
  CHECK(graph.size() == 0);
  rig.queue.run(graph);
}

DEVICE_TEST("a call that would wait is an error during a capture, and records nothing") {
  const auto values = rig.upload<float>({1, 2});
  const Event earlier = rig.queue.record();
  const Buffer<float> elsewhere(Device::select("cpu/threads=1/isa=sse2"), 2);
  const std::pair<std::string, std::function<void()>> calls[] = {
      {"finish", [&] { rig.queue.finish(); }},
      {"read", [&] { rig.queue.download(values); }},
      {"record", [&] { rig.queue.record(); }},
      {"wait", [&] { rig.queue.wait(earlier); }},
      {"Event::wait", [&] { earlier.wait(); }},
      {"native", [&] { rig.queue.native(); }},
      {"between devices", [&] { rig.queue.copy(values, elsewhere); }}};
  const Graph graph = rig.queue.capture([&] {
    for (const auto& [name, call] : calls) {
      expect_error(ErrorCode::invalid_argument, {name, "capture"}, call);
    }
    expect_error(ErrorCode::invalid_argument, {"argument 3 (x)"},
                 [&] { add_multiple(rig, rig.queue, 1, elsewhere, values); });
  });
  CHECK(graph.size() == 0);

  expect_error(ErrorCode::invalid_argument, {"capture"}, [&] {
    static_cast<void>(rig.queue.capture([&] {
      rig.queue.fill(values, 9);
      sum(rig.queue, values);
    }));
  });
  rig.expect(values, {1, 2});
  expect_error(ErrorCode::invalid_argument, {"graph is empty"}, [&] { rig.queue.run(Graph()); });
  expect_error(ErrorCode::invalid_argument, {"captured on " + rig.device.id()},
               [&] { Queue(elsewhere.device()).run(graph); });
}

DEVICE_TEST("a graph keeps what it uses alive, and a run keeps its graph") {
  const auto out = rig.output<int>(64);
  rig.queue.finish();
  const std::size_t before = rig.device.memory_use().live_bytes;
  Graph graph;
  {
    const Queue gone(rig.device);
    graph = gone.capture([&] {
      const Buffer<int> own = gone.upload(std::vector(64, 5));
      gone.launch(rig.program("runtime.cu").kernel("slow_increment"), {1, 64}, own,
                  sized(100'000, 10));
      gone.copy(own, out);
    });
  }
  const Queue other(rig.device);
  other.fill(Buffer<int>(rig.device, 64), -1);
  rig.queue.run(graph);
  graph = {};
  other.fill(Buffer<int>(rig.device, 64), -2);
  rig.expect(out, std::vector(64, 6));
  other.finish();
  CHECK(rig.device.memory_use().live_bytes <= before);
}

DEVICE_TEST("a graph reuses its own temporaries, and shares them with nothing else") {
  constexpr std::size_t size = 10'000;
  const auto out = rig.output<int>(20);
  rig.queue.finish();
  const std::size_t before = rig.device.memory_use().live_bytes;
  const Graph graph = rig.queue.capture([&] {
    for (int round = 0; round < 10; ++round) {
      const Buffer<int> first = rig.queue.scratch<int>(size);
      rig.queue.fill(first, round);
      const Buffer<int> second = rig.queue.scratch<int>(size - round);
      rig.queue.fill(second, -round);
      rig.queue.copy(first.slice(7, 1), out.slice(2 * round, 1));
      rig.queue.copy(second.slice(7, 1), out.slice(2 * round + 1, 1));
    }
  });
  CHECK(rig.device.memory_use().live_bytes < before + 3 * size * sizeof(int));
  const Buffer<int> later = rig.queue.scratch<int>(size);
  rig.queue.fill(later, 99);
  rig.queue.run(graph);
  rig.expect(out, tabulate<int>(20, [](int i) { return i % 2 == 0 ? i / 2 : -(i / 2); }));
  rig.expect(later, std::vector(size, 99));
}

DEVICE_TEST("a run prints and fails at the next wait of the queue that ran it") {
  const Queue other(rig.device);
  const Graph graph = rig.queue.capture([&] {
    rig.launch(rig.kernel("printing.cu", "print_some"), {1, 40}, 7);
    rig.launch(rig.kernel("runtime.cu", "require_positive"), {1, 1}, 0);
  });
  rig.queue.finish();
  for (const Queue& queue : {rig.queue, other, rig.queue}) {
    CapturedOutput output;
    queue.run(graph);
    expect_error(ErrorCode::kernel_failed, {"value > 0"}, [&] { queue.finish(); });
    rig.queue.finish();
    other.finish();
    CHECK(std::ranges::count(output.lines(), "launch 7, block 0, thread 2, line 0") == 1);
  }
}

DEVICE_TEST("a graph can be part of another") {
  const auto x = rig.upload<float>({1});
  const auto y = rig.upload<float>({0});
  const Graph outer = rig.queue.capture([&] {
    const Graph inner = rig.queue.capture([&] { add_multiple(rig, rig.queue, 1, x, y); });
    rig.queue.run(inner);
    add_multiple(rig, rig.queue, 10, y, x);
    rig.queue.run(inner);
  });
  CHECK(outer.size() == 3);
  rig.queue.run(outer);
  rig.expect(y, {12});
}

DEVICE_TEST("a capture takes only its own thread's work on its own queue") {
  const auto values = rig.upload<int>({0, 0, 0});
  rig.queue.finish();
  const Graph graph = rig.queue.capture([&] {
    rig.queue.fill(values.slice(0, 1), 1);
    std::jthread([&] {
      rig.queue.fill(values.slice(1, 1), 2);
      rig.queue.finish();
    }).join();
    Queue(rig.device).fill(values.slice(2, 1), 3);
  });
  rig.expect(values, {0, 2, 3});
  rig.queue.fill(values, 0);
  rig.queue.run(graph);
  rig.expect(values, {1, 0, 0});
}

}  // namespace
}  // namespace crosswarp::conformance
