// Programs, arguments, limits and variables, with right input and with wrong.
#include <crosswarp/compile.hpp>

#include <array>
#include <bit>

#include "tests/conformance/harness.hpp"
#include "tests/expect_error.hpp"

namespace crosswarp::conformance {
namespace {

using tests::expect_error;

struct Pair {
  short first;
  int second;
};

void expect_saxpy_to_work(Rig& rig) {
  const auto y = rig.upload(std::vector<float>{1, 2});
  rig.launch(rig.kernel("runtime.cu", "saxpy"), {1, 64}, 2, 3,
             rig.upload(std::vector<float>{10, 20}), y);
  rig.expect(y, {31, 62});
}

DEVICE_TEST("arguments are converted where the value survives") {
  const Kernel echo = rig.kernel("runtime.cu", "echo");
  const auto out = rig.output<long long>(7);
  const auto floats = rig.upload(tabulate<float>(8, [](int i) { return i; }));
  const Pair pair{-2, 5};

  rig.launch(echo, {1, 1}, out, 255L, 1, 0.1, 7, pair, floats.slice(4, 4), out);
  rig.expect(out, {255, 1, std::bit_cast<int>(0.1F), 7, -1995, 7, 1});
  rig.launch(echo, {1, 1}, out, 3.0, false, 2, 1L << 40, pair, nullptr, nullptr);
  rig.expect(out, {3, 0, std::bit_cast<int>(2.0F), 1L << 40, -1995, -1, 0});

  const std::vector<Argument> list{out.as<std::byte>(),
                                   1,
                                   true,
                                   1,
                                   1,
                                   Argument::bytes(&pair, sizeof pair),
                                   floats.as<std::array<float, 4>>(),
                                   Buffer<int>()};
  rig.queue.launch_list(echo, {1, 1}, list);
  rig.expect(out, {1, 1, std::bit_cast<int>(1.0F), 1, -1995, 3, 0});
}

DEVICE_TEST("a wrong argument's error names the parameter, what it wants and what came") {
  const Kernel saxpy = rig.kernel("runtime.cu", "saxpy");
  const Kernel echo = rig.kernel("runtime.cu", "echo");
  const auto x = rig.output<float>(8);
  const auto out = rig.output<long long>(7);
  const auto refused = [&](const std::string& message, const Kernel& kernel,
                           const auto&... arguments) {
    expect_error(ErrorCode::invalid_argument, {message},
                 [&] { rig.launch(kernel, {1, 1}, arguments...); });
  };
  refused("saxpy takes 4 arguments (int n, float a, const float* x, float* y), but got 3", saxpy, 1,
          1, x);
  refused("saxpy: argument 3 (x) is const float*, but got Buffer<double>", saxpy, 1, 1,
          x.as<double>(), x);
  refused("argument 3 (x) is const float*, but got Buffer<int>", saxpy, 1, 1, x.as<int>(), x);
  refused("argument 4 (y) is float*, but got Buffer<const float>", saxpy, 1, 1, x,
          Buffer<const float>(x));
  refused("argument 1 (n) is int, but got double 1.5", saxpy, 1.5, 1, x, x);
  refused("argument 1 (n) is int, but got long 4294967296", saxpy, 1L << 32, 1, x, x);
  refused("argument 2 (a) is float, but got int 16777217", saxpy, 1, (1 << 24) + 1, x, x);
  refused("argument 2 (a) is float, but got Buffer<float>", saxpy, 1, x, x, x);
  refused("argument 2 (a) is float, but got nullptr", saxpy, 1, nullptr, x, x);
  refused("argument 3 (x) is const float*, but got int 0", saxpy, 1, 1, 0, x);
  refused("argument 3 (x) is const float*, but got local memory", saxpy, 1, 1, local<float>(4), x);
  refused("argument 5 (wide)", echo, out, 0, 0, 0, -1, Pair{}, x, x);
  refused("argument 6 (pair) is Pair, but got long 0", echo, out, 0, 0, 0, 0, 0L, x, x);
  refused("a struct of 12 bytes instead of 8", echo, out, 0, 0, 0, 0, std::array{1, 2, 3}, x, x);
  refused("not aligned to 16 bytes", echo, out, 0, 0, 0, 0, Pair{}, x.slice(1, 4), x);

  const Device elsewhere = Device::select("cpu/threads=1/isa=sse2");
  refused(elsewhere.id(), saxpy, 1, 1, Buffer<float>(elsewhere, 1), x);
  refused("the kernel is empty", Kernel());
  expect_error(ErrorCode::invalid_argument, {"built for " + rig.device.id()},
               [&] { Queue(elsewhere).launch(saxpy, {1, 1}, 0, 0, nullptr, nullptr); });
  rig.expect(x, std::vector(8, poison<float>()));
  expect_saxpy_to_work(rig);
}

DEVICE_TEST("a list of forty arguments that is made at run time arrives in order") {
  const auto out = rig.output<int>(40);
  std::vector<Argument> arguments{out};
  std::string parameters = "int* out";
  std::string body;
  for (int i = 0; i < 40; ++i) {
    const std::string number = std::to_string(i);
    parameters += ", int p" + number;
    body += "out[" + number + "] = p" + number + ";";
    arguments.emplace_back(i * i);
  }
  const std::string source = "__global__ void spread(" + parameters + ") {" + body + "}";
  rig.queue.launch_list(Program::from_source(rig.device, source).kernel("spread"), {1, 1},
                        arguments);
  rig.expect(out, tabulate<int>(40, [](int i) { return i * i; }));
}

DEVICE_TEST("a kernel tells its parameters") {
  const std::vector<Parameter> parameters = rig.kernel("runtime.cu", "echo").parameters();
  REQUIRE(parameters.size() == 8);
  CHECK((parameters[1].kind == ParameterKind::value && parameters[1].type.scalar == Scalar::u8));
  CHECK((parameters[5].type.scalar == Scalar::none && parameters[5].type.size == sizeof(Pair)));
  const Parameter& vectors = parameters[6];
  CHECK(vectors.name == "vectors");
  CHECK((vectors.kind == ParameterKind::pointer && vectors.read_only));
  CHECK((vectors.type.scalar == Scalar::f32 && vectors.type.size == 16));
}

DEVICE_TEST("too large a block or grid names the limit") {
  const Kernel saxpy = rig.kernel("runtime.cu", "saxpy");
  const DeviceLimits limits = rig.device.limits();
  const auto launch = [&](const Launch& shape) {
    rig.launch(saxpy, shape, 0, 0, nullptr, nullptr);
  };
  const std::string most = "at most " + std::to_string(limits.max_threads);

  expect_error(ErrorCode::limit_exceeded, {"saxpy", most},
               [&] { launch({1, limits.max_threads + 1}); });
  expect_error(ErrorCode::limit_exceeded, {"256x256 = 65536", most},
               [&] { launch({1, {256, 256}}); });
  expect_error(ErrorCode::limit_exceeded, {most}, [&] { saxpy.prepare({1U << 31, 1U << 31, 4}); });
  expect_error(ErrorCode::limit_exceeded, {"grid"}, [&] { launch({{~0U, ~0U, ~0U}, 1}); });
  expect_error(ErrorCode::invalid_argument, {"at least one"}, [&] { launch({1, 0}); });
  expect_error(ErrorCode::invalid_argument, {"but got -1"}, [&] { launch({-1, 1}); });
  expect_error(ErrorCode::invalid_argument, {"but got 4294967296"}, [&] { launch({1L << 32, 1}); });
  expect_saxpy_to_work(rig);
}

DEVICE_TEST("a kernel's limits can be used to the full, and not beyond") {
  const Kernel kernel = rig.kernel("runtime.cu", "last_shared_word");
  const KernelLimits limits = kernel.limits(128);
  CHECK(limits.max_threads == 128);
  CHECK(limits.static_shared_bytes >= 64 * sizeof(int));
  const auto out = rig.output<int>(128);
  const std::size_t most = limits.max_dynamic_shared_bytes;
  const int words = static_cast<int>(most / sizeof(int));

  expect_error(ErrorCode::limit_exceeded, {"__launch_bounds__", "128"},
               [&] { rig.launch(kernel, {1, 129, 4}, out, 1); });
  for (const std::size_t bytes : {most + 1, ~std::size_t{0}}) {
    expect_error(ErrorCode::limit_exceeded, {std::to_string(rig.device.limits().max_shared_bytes)},
                 [&] { rig.launch(kernel, {1, 128, bytes}, out, 1); });
  }
  rig.launch(kernel, {1, 128, most}, out, words);
  rig.expect(out, std::vector(128, words + 1));
}

DEVICE_TEST("one kernel runs with many block shapes") {
  const Kernel kernel = rig.kernel("runtime.cu", "number_threads");
  // Only the CPU changes its way after several shapes, and elsewhere each may take a second.
  const int shapes = rig.device.warp_mode() == WarpMode::host_vectors ? 11 : 2;
  for (int width = 1; width <= shapes; ++width) {
    const auto out = rig.output<int>(width * std::size_t{5});
    rig.launch(kernel, {1, {width, 5}}, out);
    rig.expect(out,
               tabulate<int>(out.size(), [&](int i) { return 100 * (i / width) + i % width; }));
  }
}

DEVICE_TEST("OpenCL C takes local memory, with whole buffers and with slices") {
  const Kernel reverse = rig.kernel("runtime.cl", "reverse");
  const Buffer<int> in = rig.queue.upload(tabulate<int>(9, [](int i) { return i; }));
  const Buffer<int> out(rig.device, 8);
  rig.launch(reverse, {2, 4}, in, out, local<char>(3), local<int>(4));
  rig.expect(out, {6, 4, 2, 0, 14, 12, 10, 8});
  rig.launch(reverse, {2, 4}, in.slice(1, 8), out, local<char>(3), local<int>(4));
  rig.expect(out, {8, 6, 4, 2, 16, 14, 12, 10});

  expect_error(ErrorCode::invalid_argument, {"argument 3 (small)", "cw::local"},
               [&] { rig.launch(reverse, {2, 4}, in, out, out, local<int>(4)); });
  expect_error(ErrorCode::limit_exceeded, {"shared memory"}, [&] {
    rig.launch(reverse, {2, 4}, in, out, local<char>(3), local<int>(1UL << 62));
  });

  const Kernel exact = rig.kernel("runtime.cl", "exact");
  CHECK(exact.limits().required_block == Dim3(4, 2));
  expect_error(ErrorCode::invalid_argument, {"reqd_work_group_size is 4x2"},
               [&] { rig.launch(exact, {1, 8}, out); });
  rig.launch(exact, {1, {4, 2}}, out);
  rig.expect(out, {0, 0, 0, 0, 1, 1, 1, 1});
}

DEVICE_TEST("a program's kernels share its variables, and no other program does") {
  const Program program = rig.program("runtime.cu");
  const auto out = rig.output<short>(4);
  rig.launch(program.kernel("weigh"), {1, 4}, out);
  rig.expect(out, {1, 2, 3, 0});

  rig.queue.fill(program.variable<int>("weights").slice(2, 2), 10);
  rig.launch(program.kernel("shapes::constant<short, 7>"), {1, 4}, out);
  rig.expect(out, {7, 14, 70, 70});
  rig.expect(program.variable<unsigned>("launches"), {2});
  rig.expect(rig.program("runtime.cu").variable<int>("weights"), {1, 2, 3, 0});

  expect_error(ErrorCode::not_found, {"'weight'", "weights, launches"},
               [&] { program.variable<int>("weight"); });
  expect_error(ErrorCode::invalid_argument, {"weights", "int[4]", "float"},
               [&] { program.variable<float>("weights"); });
}

DEVICE_TEST("a kernel sees each change of a __constant__ variable, however it is made") {
  const Program program = rig.program("runtime.cu");
  const Buffer<int> slope = program.variable<int>("line").slice(4, 1);
  const Buffer<int> out(rig.device, 2);
  const Queue other(rig.device);
  const auto seen_by = [&](const Queue& queue) {
    queue.launch(program.kernel("follow_line"), {1, 2}, out);
    return queue.download(out)[1];
  };
  CHECK(seen_by(rig.queue) == 0);
  rig.queue.write(slope, std::vector{1});
  CHECK(seen_by(rig.queue) == 1);
  CHECK(seen_by(rig.queue) == 1);
  rig.queue.copy(rig.upload<int>({2}), slope);
  CHECK(seen_by(rig.queue) == 2);
  rig.queue.launch(program.kernel("set_first"), {1, 1}, slope, 3);
  CHECK(seen_by(rig.queue) == 3);
  other.fill(slope, 4);
  rig.queue.wait(other.record());
  CHECK(seen_by(rig.queue) == 4);
  CHECK(seen_by(other) == 4);
  const Graph change = rig.queue.capture([&] { rig.queue.fill(slope, 5); });
  CHECK(seen_by(rig.queue) == 4);
  rig.queue.run(change);
  CHECK(seen_by(rig.queue) == 5);
}

DEVICE_TEST("a syntax error, an unknown kernel and a missing file say where and what") {
  try {
    Program::from_source(rig.device, "__global__ void k() {\n  int x = ;\n}",
                         {.name = "broken.cu"});
    FAIL_CHECK("nothing was thrown");
  } catch (const CompileError& error) {
    CHECK(error.code() == ErrorCode::compile_failed);
    CHECK(std::string_view(error.what()).starts_with("broken.cu:2"));
    CHECK(error.log().find("int x = ;") != std::string::npos);
  }
  const Program program = rig.program("runtime.cu");
  expect_error(ErrorCode::not_found, {"'sapxy'", "saxpy", "shapes::constant<...>"},
               [&] { program.kernel("sapxy"); });
  expect_error(ErrorCode::not_found, {"'revert'", "reverse"},
               [&] { rig.program("runtime.cl").kernel("revert"); });
  expect_error(ErrorCode::file_error, {"no/such.cu", "No such file"},
               [&] { Program::from_file(rig.device, "no/such.cu"); });
  {
    const tests::Configured configured({.compiler = "no/such/crosswarp-cc"});
    expect_error(ErrorCode::compiler_unavailable, {"no/such/crosswarp-cc"},
                 [&] { rig.program("runtime.cu"); });
  }
  expect_saxpy_to_work(rig);
}

TEST_CASE("source compiles for a named target without a device") {
  const std::string source = "__global__ void a(int* p) { *p = N; } __global__ void b() {}";
  const CompileOptions options{.defines = {{"N", "12345"}}};
  CHECK(compile_source(source, {.name = "opencl"}, options).kernels.size() == 2);
  const Compilation ptx = compile_source(source, {.name = "ptx", .kernel = "a"}, options);
  REQUIRE(ptx.kernels.size() == 1);
  CHECK(ptx.kernels[0].code.find("12345") != std::string::npos);
  expect_error(ErrorCode::invalid_argument, {"'metal'", "opencl-amd"},
               [&] { compile_source(source, {.name = "metal"}); });
}

}  // namespace
}  // namespace crosswarp::conformance
