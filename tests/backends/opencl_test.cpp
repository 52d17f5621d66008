// The OpenCL backend: its options, its self-test, its cache of binaries and its native objects.
#include "backends/opencl/program.hpp"
#include "backends/opencl/self_test.hpp"
#include "core/cache.hpp"
#include "tests/backends/tested_device.hpp"

namespace crosswarp::tests {
namespace {

namespace opencl = backend::opencl;
using protocol::OpenclFlavour;

constexpr std::string_view doubling = "__global__ void twice(int* x) { x[threadIdx.x] *= 2; }";

cl_device_id native_device() { return static_cast<cl_device_id>(tested_device().native().device); }

opencl::Owned<cl_context> new_context() {
  const cl_device_id id = native_device();
  return opencl::Owned<cl_context>(
      opencl::driver().create_context(nullptr, 1, &id, nullptr, nullptr, nullptr));
}

std::unique_ptr<backend::Device> backend_device() {
  for (const backend::Backend& entry : backend::registry()) {
    if (entry.name == "opencl") return entry.borrow(tested_device().native());
  }
  return nullptr;
}

TEST_SUITE_BEGIN("opencl");

TEST_CASE("options choose the flavour and turn shared virtual memory off") {
  const std::string id = tested_device().id();
  CHECK(Device::select(id + "/warp=local_memory").warp_mode() == WarpMode::local_memory);

  const Device plain = Device::select(id + "/svm=off");
  CHECK_FALSE(plain.capabilities().device_addresses);
  const Queue queue(plain);
  CHECK(queue.download(queue.upload(std::vector{4, 5})) == std::vector{4, 5});

  expect_error(ErrorCode::invalid_argument, "warp, svm", [&] { Device::select(id + "/wrap=amd"); });
  expect_error(ErrorCode::invalid_argument, "local_memory, sub_groups, nvidia, amd",
               [&] { Device::select(id + "/warp=wide"); });
}

TEST_CASE("the self-test confirms the device's flavour and rejects another vendor's") {
  const auto device = backend_device();
  const opencl::Description description = opencl::describe_device(native_device());
  protocol::Target target = device->target();
  CHECK(opencl::passes_self_test(*device, target, description.identity));
  if (description.reads_ptx) CHECK(target.flavour == OpenclFlavour::nvidia);

  target.flavour = description.reads_ptx ? OpenclFlavour::amd : OpenclFlavour::nvidia;
  target.architecture = "sm_80";
  CHECK_FALSE(opencl::passes_self_test(*device, target, description.identity));
}

TEST_CASE("a cached binary that the driver refuses costs one build from source") {
  configure({.cache_dir = ""});
  opencl::Description description = opencl::describe_device(native_device());
  description.caches_binaries = false;
  const auto handle = new_context();
  const opencl::Context context{description, handle.get()};
  const protocol::KernelCode compiled{.code = "kernel void one(global int* x) { *x = 1; }",
                                      .entry = "one"};
  const backend::Code code{.compiled = compiled};
  const std::string key = opencl::cache_key(description, code);

  core::cache_store(opencl::binary_cache_kind, key, "no binary");
  CHECK(opencl::KernelLoader().load(context, code)->max_threads > 0);
  const auto binary = core::cache_load(opencl::binary_cache_kind, key);
  REQUIRE(binary);
  CHECK(*binary != "no binary");
  CHECK(opencl::KernelLoader().load(context, code)->max_threads > 0);

  CHECK(opencl::cache_key(description, {.compiled = compiled, .fast_math = true}) != key);
  configure({});
}

TEST_CASE("source that the driver refuses gives its log") {
  const protocol::KernelCode compiled{.code = "kernel void k(global int* x) { *x = absent; }",
                                      .entry = "k"};
  expect_error(ErrorCode::compile_failed, "absent",
               [&] { backend_device()->load({.compiled = compiled}); });
}

TEST_CASE("a launch that is too long for the driver goes in pieces, which see the whole grid") {
  opencl::Description description = opencl::describe_device(native_device());
  description.max_global_size = 9;
  description.has_wide_offsets = true;
  const protocol::KernelCode compiled{.code = R"(
      kernel void mark(global int* out) {
        size_t place = 0, facts = 0;
        for (int axis = 2; axis >= 0; --axis) {
          place = place * get_global_size(axis) + get_global_id(axis) + get_global_offset(axis);
          facts = facts * 256 + get_num_groups(axis) * 16 + get_group_id(axis);
        }
        out[place] += facts;
      })",
                                      .entry = "mark"};
  const auto device = backend_device();
  const auto kernel =
      opencl::KernelLoader().load({description, static_cast<cl_context>(device->native().context)},
                                  {.compiled = compiled, .passed_through = true});
  std::vector<int> facts(5 * 4 * 7 * 2);
  const std::size_t bytes = facts.size() * sizeof(int);
  const auto memory = device->allocate(bytes);
  const backend::Argument out{.kind = backend::Argument::Kind::pointer, .place = {memory.get()}};
  const auto queue = device->create_queue();
  queue->write(out.place, facts.data(), bytes, backend::Transfer::blocking);
  queue->launch({.kernel = *kernel, .grid = {5, 7}, .block = {4, 2}, .arguments = {&out, 1}});
  queue->read(out.place, facts.data(), bytes, backend::Transfer::blocking);
  for (int place = 0; place < std::ssize(facts); ++place)
    REQUIRE(facts[place] == 0x107050 + place / 40 * 256 + place % 20 / 4);
}

TEST_CASE("a launch that is too long for a 32-bit device is refused before it is queued") {
  opencl::Description description = opencl::describe_device(native_device());
  description.max_global_size = 0xffffffff;
  description.has_wide_offsets = false;
  const protocol::KernelCode compiled{.code = "kernel void nothing() {}", .entry = "nothing"};
  const auto context = new_context();
  const auto kernel =
      opencl::KernelLoader().load({description, context.get()}, {.compiled = compiled});
  expect_error(ErrorCode::limit_exceeded, "4294967296 threads", [&] {
    static_cast<opencl::OpenclKernel&>(*kernel).enqueue(
        nullptr, {.kernel = *kernel, .grid = 1 << 24, .block = {16, 16}});
  });
}

TEST_CASE("private arrays that would overflow a worker's stack are refused") {
  opencl::Description description = opencl::describe_device(native_device());
  description.max_private_bytes = 1000;
  const protocol::KernelCode compiled{.arena_bytes = 1001};
  expect_error(ErrorCode::limit_exceeded, "1001 bytes of private arrays",
               [&] { opencl::KernelLoader().load({description}, {.compiled = compiled}); });
}

TEST_CASE("the application's own context, buffer and queue are used in place") {
  const opencl::Driver& api = opencl::driver();
  const auto own_context = new_context();
  const cl_context context = own_context.get();
  std::vector values{1, 2, 3, 4};
  const std::size_t bytes = values.size() * sizeof(int);
  const opencl::Owned<cl_mem> memory(
      api.create_buffer(context, CL_MEM_COPY_HOST_PTR, bytes, values.data(), nullptr));
  const opencl::Owned<cl_command_queue> native(
      api.create_queue(context, native_device(), 0, nullptr));

  const Device device = Device::borrow("opencl", {context, native_device()});
  const Queue queue = Queue::borrow(device, native.get());
  const auto buffer = Buffer<int>::borrow(device, memory.get(), values.size());
  CHECK(queue.native() == native.get());
  CHECK(buffer.native() == memory.get());
  queue.launch(Program::from_source(device, doubling).kernel("twice"), {.grid = 1, .block = 3},
               buffer.slice(1, 3));
  REQUIRE(api.read(native.get(), memory.get(), CL_TRUE, 0, bytes, values.data(), 0, nullptr,
                   nullptr) == CL_SUCCESS);
  CHECK(values == std::vector{1, 4, 6, 8});

  expect_error(ErrorCode::invalid_argument, "the cl_mem has 16",
               [&] { Buffer<int>::borrow(device, memory.get(), 5); });
  expect_error(ErrorCode::invalid_argument, "another context",
               [&] { Buffer<int>::borrow(tested_device(), memory.get(), 4); });
  expect_error(ErrorCode::invalid_argument, "another context",
               [&] { Queue::borrow(tested_device(), native.get()); });
  const opencl::Owned<cl_command_queue> unordered(
      api.create_queue(context, native_device(), CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, nullptr));
  if (unordered) {
    expect_error(ErrorCode::invalid_argument, "out of order",
                 [&] { Queue::borrow(device, unordered.get()); });
  }
}

TEST_SUITE_END();

}  // namespace
}  // namespace crosswarp::tests
