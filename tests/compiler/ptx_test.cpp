// The PTX target's choice of instructions, and its output under NVIDIA's assembler.
#include <doctest/doctest.h>

#include "tests/compiler/compile_source.hpp"
#include "tests/compiler/every_kernel.hpp"
#include "tests/compiler/tools.hpp"

namespace crosswarp::tests {
namespace {

using doctest::Contains;

const protocol::Target hopper{protocol::TargetKind::ptx, "sm_90"};

protocol::KernelCode ptx_of(const std::string& source, bool fast_math = false) {
  return built(build_request({.source = source, .fast_math = fast_math, .target = hopper}));
}

/// Gives what ptxas says of the code's resources, or nothing without ptxas.
std::string assemble(const std::string& ptx) {
  static const std::optional<std::string> ptxas = find_tool("ptxas");
  if (!ptxas) return "";
  const ScratchFolder folder;
  const char* const target = count_of(ptx, "sm_90a") == 0 ? "-arch=sm_90" : "-arch=sm_90a";
  const ToolResult result =
      run_tool(*ptxas, {"-v", target, folder.write("k.ptx", ptx), "-o", folder.path("k.cubin")});
  CHECK_MESSAGE(result.status == 0, result.output);
  return result.output;
}

TEST_CASE("const restrict data is read through the read-only cache, 16 bytes at a time") {
  const std::string ptx = ptx_of(R"(
    __global__ void k(const float4* __restrict__ in, float* out, int n) {
      const float4* rows[2] = {in, in + n};
      __syncthreads();
      for (int i = 0; i < 2; ++i) { float4 v = rows[i][threadIdx.x]; out[i] = v.x * v.y + v.z * v.w; }
    })")
                              .code;
  CHECK(count_of(ptx, "ld.global") == 2);
  CHECK(count_of(ptx, "ld.global.nc.v4.f32") == 2);
}

TEST_CASE("names may have letters that PTX lacks") {
  const protocol::KernelCode code = ptx_of(R"(
    __device__ int größe;
    extern "C" __global__ void kérnel(int* x) { __shared__ int maß[9]; maß[*x] = größe; *x = maß[x[1]]; })");
  CHECK(code.entry == "k$C3$A9rnel");
  CHECK(count_of(code.code, ".entry " + code.entry + "(") == 1);
  assemble(code.code);
}

TEST_CASE("atomics are single instructions without fences") {
  const std::string ptx = ptx_of(R"(
    __global__ void k(float* f, double* d, unsigned* u, unsigned long long* w) {
      __shared__ int s;
      *u = atomicAdd(f, 1.0f) + atomicAdd(d, 1.0) + atomicInc(u, 9) + atomicMax(&s, 3) + atomicCAS(w, 1, 2);
    })")
                              .code;
  for (const char* part : {"atom.global.add.f32", "atom.global.add.f64", "inc.u32",
                           "atom.shared.max.s32", "atom.global.cas.b64"}) {
    CHECK_MESSAGE(count_of(ptx, part) == 1, part);
  }
  CHECK(count_of(ptx, "membar") == 0);
}

TEST_CASE("division and square root round correctly, unless fast math is asked for") {
  const std::string source = "__global__ void k(float* x) { x[0] = sqrtf(x[1]) / x[2]; }";
  CHECK(count_of(ptx_of(source).code, ".rn.f32") == 2);
  CHECK(count_of(ptx_of(source, true).code, ".approx.") == 2);
}

TEST_CASE("static shared memory past 48 KiB moves in front of the dynamic") {
  const protocol::KernelCode code = ptx_of(R"(
    __global__ void k(int* x) {
      __shared__ char big[50001];
      extern __shared__ int rest[];
      big[x[0]] = 1; rest[0] = 2; __syncthreads(); x[0] = big[x[1]];
    })");
  CHECK(code.static_shared_bytes == 50016);
  CHECK(code.uses_dynamic_shared);
  CHECK(code.code.c_str() == Contains("+50016]"));
  assemble(code.code);
}

TEST_CASE("parameters past 4 KiB get the version of PTX that allows them") {
  const std::string ptx = ptx_of(R"(
    struct Table { int entries[8000]; };
    __global__ void k(const __grid_constant__ Table table, int* x) { *x = table.entries[*x]; })")
                              .code;
  CHECK(ptx.c_str() == Contains(".version 8.1"));
  CHECK(count_of(ptx, ".local") == 0);
  assemble(ptx);
}

TEST_CASE("constants at fixed places come from the constant bank, and others from global memory") {
  const std::string ptx = ptx_of(R"(
    __device__ float bias;
    __constant__ float taps[64];
    extern "C" __global__ void k(float* x) { *x = taps[5] * taps[9] + taps[threadIdx.x] + bias; })")
                              .code;
  CHECK(ptx.c_str() == Contains(".const .align 16 .b8 k_constants_at_32[24]"));
  CHECK(count_of(ptx, "ld.const") == 2);
  CHECK(count_of(ptx, "ld.global") == 2);
  assemble(ptx);
}

TEST_CASE("launch bounds reach the PTX, and a newer GPU gets the newest known architecture") {
  const std::string ptx =
      built(build_request({.source = "__global__ void __launch_bounds__(128, 3) k() {}",
                           .target = {protocol::TargetKind::ptx, "sm_120", 90}}))
          .code;
  for (const char* part : {".maxntid 128", ".minnctapersm 3", ".target sm_90", ".version 8.5"}) {
    CHECK(ptx.c_str() == Contains(part));
  }
}

TEST_CASE("only a kernel with Hopper's own instructions is tied to sm_90a") {
  CHECK(count_of(ptx_of("__global__ void k() {}").code, "sm_90a") == 0);
  const std::string source = R"(__global__ void k() { asm("wgmma.fence.sync.aligned;"); })";
  CHECK(count_of(ptx_of(source).code, ".target sm_90a") == 1);
}

TEST_CASE("debug code has source lines, and still assembles") {
  const std::string ptx =
      built(build_request({.source = "__global__ void k(float* x) { *x = expf(*x); }",
                           .debug = true,
                           .target = hopper}))
          .code;
  CHECK(ptx.c_str() == Contains(".loc\t"));
  assemble(ptx);
}

TEST_CASE("every conformance kernel assembles") {
  for (const NamedBuild& build : conformance_builds(hopper)) {
    INFO(build.name);
    const protocol::KernelCode code = built(build.request);
    CHECK(code.code.c_str() == Contains((".entry " + code.entry).c_str()));
    assemble(code.code);
  }
}

TEST_CASE("every library kernel assembles, with nothing in local memory") {
  for (const NamedBuild& build : library_builds(hopper)) {
    INFO(build.name);
    const std::string ptx = built(build.request).code;
    CHECK(count_of(ptx, ".local") == 0);
    const std::string resources = assemble(ptx);
    if (!resources.empty()) CHECK(resources.c_str() == Contains(" 0 bytes spill stores"));
  }
}

}  // namespace
}  // namespace crosswarp::tests
