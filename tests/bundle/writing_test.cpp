// compile_bundle: what it refuses, and which of its forms a device takes.
#include <algorithm>

#include "tests/bundle/setting.hpp"
#include "tests/temporary_folder.hpp"

namespace crosswarp::tests {
namespace {

constexpr std::string_view put_source = R"(#include "value.h"
template <int Added> __global__ void put(int* out) { *out = VALUE + Added; }
)";

struct Writing {
  Writing() { folder.write("value.h", "#define VALUE 40\n"); }

  Bundle compile(const std::function<void(BundleOptions&)>& change = {}) const {
    BundleOptions options{
        .instances = {"put<1>"}, .blocks = {{1}}, .targets = {"x86-64"}, .library = {"none"}};
    if (change) change(options);
    return compile_bundle({path}, options).bundle;
  }

  TemporaryFolder folder;
  std::string path = folder.write("put.cu", put_source);
};

int value_put(const Program& program, std::string_view kernel) {
  const Queue queue(program.device());
  const Buffer<int> out(program.device(), 1);
  queue.launch(program.kernel(kernel), {.grid = 1, .block = 1}, out);
  return queue.download(out)[0];
}

TEST_SUITE_BEGIN("writing");

TEST_CASE_FIXTURE(Writing, "a mistake in the options is named") {
  const auto expect = [&](ErrorCode code, const std::string& words, const auto& change) {
    expect_error(code, {words}, [&] { compile(change); });
  };
  expect(ErrorCode::invalid_argument, "x86-64-v3", [](auto& with) { with.targets = {"arm"}; });
  expect(ErrorCode::invalid_argument, "histogram", [](auto& with) { with.library = {"fft"}; });
  expect(ErrorCode::invalid_argument, "f32 f64", [](auto& with) { with.library = {"gemv:i8"}; });
  expect(ErrorCode::not_found, "templates are put",
         [](auto& with) { with.instances = {"get<1>"}; });
  expect(ErrorCode::not_found, "put<float>", [](auto& with) { with.instances = {"put<float>"}; });
  expect(ErrorCode::not_found, "name an instance", [](auto& with) { with.instances = {}; });
  expect(ErrorCode::not_found, "'get'", [](auto& with) { with.blocks = {{32, "get"}}; });
  expect(ErrorCode::limit_exceeded, "1024", [](auto& with) { with.blocks = {{2048}}; });
  expect_error(ErrorCode::invalid_argument, {"both be called put.cu"}, [&] {
    compile_bundle({path, folder.write("other/put.cu", put_source)}, {.library = {"none"}});
  });
}

TEST_CASE_FIXTURE(Writing, "what one target cannot do is an error with its line") {
  folder.write("put.cu", R"(template <int> __global__ void put(int* out) {
  asm volatile("mov.u32 %0, %%pm0;" : "=r"(*out));
})");
  expect_error(ErrorCode::unsupported, {"put.cu:2", "x86-64", "TARGETS"}, [&] { compile(); });
  CHECK(compile([](auto& with) { with.targets = {"sm_80"}; }).info().programs.size() == 1);
}

TEST_CASE_FIXTURE(Writing, "the bytes do not depend on the number of jobs") {
  const auto with_jobs = [&](std::uint32_t jobs) {
    const Configured uncached({.cache_dir = folder / std::to_string(jobs)});
    return compile([&](BundleOptions& with) {
      with.targets = {"x86-64", "sm_80", "opencl-local-memory"};
      with.jobs = jobs;
    });
  };
  CHECK(std::ranges::equal(with_jobs(1).bytes(), with_jobs(3).bytes()));
}

TEST_CASE_FIXTURE(Writing, "a compiler makes from the kept source what the bundle lacks") {
  const Bundle kept = compile();
  const Bundle bare = compile([](auto& with) { with.keep_source = false; });
  std::filesystem::remove(path);
  std::filesystem::remove(folder / "value.h");
  const Device device = tested_device();
  CHECK(value_put(Program::from_bundle(device, kept), "put<2>") == 42);
  CHECK(value_put(Program::from_bundle(Device::select("check"), kept), "put<1>") == 41);
  CHECK(value_put(Program::from_bundle(device, bare), "put<1>") == 41);
  expect_error(ErrorCode::not_found, {"INSTANCES"},
               [&] { Program::from_bundle(device, bare).kernel("put<2>"); });
}

TEST_CASE_FIXTURE(Writing, "a CPU takes the best form that it can run, and no other") {
  const Bundle every = compile([](auto& with) { with.targets = {"cpu"}; });
  const Bundle newer = compile([](auto& with) { with.targets = {"x86-64-v3", "sm_80"}; });
  const WithoutCompiler setting;
  const Device oldest = Device::select("cpu/isa=sse2");
  CHECK(value_put(Program::from_bundle(oldest, every), "put<1>") == 41);
  CHECK(value_put(Program::from_bundle(tested_device(), every), "put<1>") == 41);
  expect_error(ErrorCode::unsupported, {"bundled for sm_80, x86-64-v3", "needs code for x86-64;"},
               [&] { Program::from_bundle(oldest, newer); });
}

TEST_CASE_FIXTURE(Writing,
                  "a kernel with no named block gets the usual ones, and others a remark") {
  folder.write("put.cu", R"(
    __global__ void __launch_bounds__(96) line(int* out) { out[threadIdx.x] = 1; }
    __global__ void __launch_bounds__(64) square(int* out) { out[threadIdx.y] = 1; }
    template <int> __global__ void put(int* out) { *out = 1; })");
  const Bundle bundle = compile([](auto& with) { with.blocks = {{{3, 2}, "put"}}; });
  const BundleInfo info = bundle.info();
  const auto blocks_of = [&](std::size_t kernel) {
    return info.programs[0].kernels.at(kernel).blocks;
  };
  CHECK(blocks_of(0) == std::vector<Dim3>{64, 96});
  CHECK(blocks_of(1) == std::vector<Dim3>{{8, 8}, 64});
  CHECK(blocks_of(2) == std::vector<Dim3>{Dim3(3, 2)});

  const Kernel line = Program::from_bundle(tested_device(), bundle).kernel("line");
  line.prepare(96);
  CHECK(line.remarks().empty());
  line.prepare(50);
  CHECK(line.remarks().find("a block of 50") != std::string::npos);
}

TEST_CASE_FIXTURE(Writing, "added bundles are found by name, which a prefix keeps apart") {
  const Device device = tested_device();
  add_bundle(compile());
  folder.write("value.h", "#define VALUE 70\n");
  add_bundle(compile([](auto& with) { with.prefix = "second/"; }));
  CHECK(value_put(Program::from_bundle(device, "put.cu"), "put<1>") == 41);
  CHECK(value_put(Program::from_bundle(device, "second/put.cu"), "put<1>") == 71);
  add_bundle(compile());
  expect_error(ErrorCode::invalid_argument, {"two bundles", "PREFIX"},
               [&] { Program::from_bundle(device, "put.cu"); });
}

TEST_SUITE_END();

}  // namespace
}  // namespace crosswarp::tests
