// The CUDA backend on a GPU: contexts, native objects, and programs from NVRTC.
#include <thread>

#include "backends/cuda/driver.hpp"
#include "tests/backends/tested_device.hpp"

namespace crosswarp::tests {
namespace {

namespace cuda = backend::cuda;

constexpr std::string_view increment = "__global__ void add_one(int* x) { ++x[threadIdx.x]; }";

CUcontext current_context() {
  CUcontext context = nullptr;
  cuda::driver().current_context(&context);
  return context;
}

std::vector<int> incremented(const Device& device, const std::vector<int>& values) {
  const Queue queue(device);
  const Buffer<int> buffer = queue.upload(values);
  queue.launch(Program::from_source(device, increment).kernel("add_one"),
               {.grid = 1, .block = values.size()}, buffer);
  queue.record().wait();
  return queue.download(buffer);
}

TEST_SUITE_BEGIN("cuda");

TEST_CASE("the thread's current context is left as it was") {
  const Device device = tested_device();
  std::thread([&] {
    CHECK(incremented(device, {1, 2}) == std::vector{2, 3});
    CHECK(current_context() == nullptr);
  }).join();

  CUresult (*create_context)(CUcontext*, unsigned, CUdevice) = nullptr;
  CUresult (*destroy_context)(CUcontext) = nullptr;
  const core::SharedLibrary library("the CUDA driver", {"libcuda.so.1"});
  library.bind(create_context, "cuCtxCreate_v2");
  library.bind(destroy_context, "cuCtxDestroy_v2");
  CUcontext own = nullptr;
  REQUIRE(create_context(&own, 0, 0) == CUDA_SUCCESS);
  CHECK(incremented(device, {3, 4}) == std::vector{4, 5});
  CHECK(current_context() == own);

  CUstream foreign = nullptr;
  REQUIRE(cuda::driver().create_stream(&foreign, 0) == CUDA_SUCCESS);
  expect_error(ErrorCode::invalid_argument, "primary context",
               [&] { Queue::borrow(device, foreign); });
  destroy_context(own);
}

TEST_CASE("the application's own pointer and stream are used in place") {
  const Device device = tested_device();
  const cuda::Driver& api = cuda::driver();
  const cuda::ContextScope scope(static_cast<CUcontext>(device.native().context));
  std::vector<int> values(4);
  CUdeviceptr memory = 0;
  CUstream stream = nullptr;
  REQUIRE(api.allocate(&memory, sizeof(int[4])) == CUDA_SUCCESS);
  REQUIRE(api.create_stream(&stream, CU_STREAM_NON_BLOCKING) == CUDA_SUCCESS);
  auto* const pointer = reinterpret_cast<void*>(memory);
  {
    const Queue queue = Queue::borrow(device, stream);
    const auto buffer = Buffer<int>::borrow(device, pointer, values.size());
    CHECK(queue.native() == stream);
    CHECK(buffer.address() == memory);
    api.fill_words(memory, 5, values.size(), stream);
    queue.launch(Program::from_source(device, increment).kernel("add_one"), {.grid = 1, .block = 3},
                 buffer.slice(1, 3));
    api.copy_to_host(values.data(), memory, sizeof(int[4]), stream);
    REQUIRE(api.finish_stream(stream) == CUDA_SUCCESS);
    CHECK(values == std::vector{5, 6, 6, 6});
  }
  expect_error(ErrorCode::invalid_argument, "the allocation ends",
               [&] { Buffer<int>::borrow(device, pointer, 1 << 28); });
  expect_error(ErrorCode::invalid_argument, "not memory that CUDA has allocated",
               [&] { Buffer<int>::borrow(device, values.data(), 4); });
  CHECK(api.destroy_stream(stream) == CUDA_SUCCESS);
  CHECK(api.free(memory) == CUDA_SUCCESS);
}

TEST_CASE("static and dynamic shared memory may each pass 48 KiB") {
  const Device device = tested_device();
  const int words = static_cast<int>(device.limits().max_shared_bytes / sizeof(int));
  const Program program = Program::from_source(device, R"(
      __global__ void sum_shared(int* out, int dynamic_words) {
        __shared__ int fixed[FIXED];
        extern __shared__ int dynamic[];
        for (int i = threadIdx.x; i < FIXED; i += blockDim.x) fixed[i] = 1;
        for (int i = threadIdx.x; i < dynamic_words; i += blockDim.x) dynamic[i] = 2;
        __syncthreads();
        for (int i = 255 - threadIdx.x; i < FIXED; i += blockDim.x) atomicAdd(out, fixed[i]);
        for (int i = 255 - threadIdx.x; i < dynamic_words; i += blockDim.x) atomicAdd(out, dynamic[i]);
      })",
                                               {.defines = {{"FIXED", "13312"}}});
  const Queue queue(device);
  const Buffer<int> total = queue.upload(std::vector{0});
  const int dynamic = words - 13312;
  queue.launch(program.kernel("sum_shared"),
               {.grid = 1, .block = 256, .shared_bytes = dynamic * sizeof(int)}, total, dynamic);
  CHECK(queue.download(total) == std::vector{13312 + 2 * dynamic});
}

TEST_CASE("NVRTC's kernels and template instances share the program's variables") {
  const Device device = Device::select(tested_device().id() + "/compiler=nvrtc");
  const Program program = Program::from_source(device, R"(
      #ifdef __CUDACC_RTC__
      __device__ int total = 100;
      #else
      __device__ int total = 0;
      #endif
      __constant__ int step;
      __global__ void report(int* out) { *out = total; }
      template <int N> __global__ void add() { total += N * step; })");
  const Queue queue(device);
  queue.write(program.variable<int>("step"), std::vector{10});
  queue.launch(program.kernel("add<2>"), {.grid = 1, .block = 1});
  queue.launch(program.kernel("add<3>"), {.grid = 1, .block = 1});
  const Buffer<int> out(device, 1);
  queue.launch(program.kernel("report"), {.grid = 1, .block = 1}, out);
  CHECK(queue.download(out) == std::vector{150});

  CHECK(program.kernel("report").parameters().at(0).spelling == "int*");
  expect_error(ErrorCode::not_found, "report", [&] { program.kernel("absent"); });
  expect_error(ErrorCode::invalid_argument, "report",
               [&] { queue.launch(program.kernel("report"), {.grid = 1, .block = 1}); });
}

TEST_CASE("source that only NVIDIA's headers can build falls back to NVRTC, and says so") {
  constexpr std::string_view source = R"(
      #include <cuda/std/numeric>
      __global__ void middle(int* x) { x[0] = cuda::std::midpoint(x[0], x[1]); })";
  const Device device = tested_device();
  const Program program = Program::from_source(device, source);
  CHECK(program.warnings().find("NVRTC") != std::string::npos);
  const Queue queue(device);
  const Buffer<int> pair = queue.upload(std::vector{12, 18});
  queue.launch(program.kernel("middle"), {.grid = 1, .block = 1}, pair);
  CHECK(queue.download(pair) == std::vector{15, 18});

  CHECK_THROWS_AS(Program::from_source(device, source, {.compiler = Compiler::crosswarp}),
                  CompileError);
}

TEST_SUITE_END();

}  // namespace
}  // namespace crosswarp::tests
