// Compiling with NVRTC and reading its PTX, for which no GPU is needed.
#include "backends/cuda/nvrtc.hpp"

#include <algorithm>

#include "backends/cuda/ptx_symbols.hpp"
#include "tests/backends/tested_device.hpp"

namespace crosswarp::tests {
namespace {

namespace cuda = backend::cuda;

cuda::NvrtcOutput compile(const protocol::ParseRequest& request, unsigned compute_capability = 80) {
  try {
    return cuda::compile_with_nvrtc(request, {13000, compute_capability});
  } catch (const Error& error) {
    if (error.code() != ErrorCode::unsupported) throw;
    skip_suite(error.what());
  }
}

TEST_SUITE_BEGIN("nvrtc");

TEST_CASE("kernels and variables are found under their names in the source") {
  const auto output = compile({.source = R"(
      struct Padded { char letter; double real; };
      namespace filter {
      __constant__ float taps[4];
      static __device__ int calls;
      __global__ void run(Padded, bool, short, float* out) { *out = taps[1] + calls++; }
      }
      extern "C" __global__ void f() { printf("text"); }
      template <typename T, int N> __global__ void scale(T* x, T by) { x[N] *= by; })",
                               .name = "names.cu",
                               .instance = "scale<double, 1 + 2>"});
  const cuda::PtxSymbols symbols = cuda::read_ptx_symbols(output.ptx);

  using Sizes = std::map<std::string, std::vector<std::size_t>>;
  Sizes kernels;
  for (const auto& kernel : symbols.kernels) {
    kernels[cuda::source_name_of(kernel.symbol)] = kernel.parameter_bytes;
  }
  CHECK(kernels == Sizes{{"f", {}}, {"filter::run", {16, 1, 2, 8}}, {"scale<double, 3>", {8, 8}}});
  CHECK(cuda::source_name_of(output.instance_symbol) == "scale<double, 3>");

  std::map<std::string, bool> writable;
  for (const auto& variable : symbols.variables) {
    writable[cuda::source_name_of(variable.symbol)] = variable.writable;
  }
  CHECK(writable == std::map<std::string, bool>{{"filter::calls", true}, {"filter::taps", false}});
  CHECK(output.cubin.starts_with("\177ELF"));
}

TEST_CASE("standard headers, the toolkit's, the caller's and defines are all seen") {
  const auto output = compile({.source = R"(
      #include <stdint.h>
      #include <stdio.h>
      #include <cfloat>
      #include <limits>
      #include <cuda_runtime.h>
      #include <cuda_fp16.h>
      #include "own.h"
      static_assert(FLT_MAX == std::numeric_limits<float>::max() && sizeof(uint64_t) == 8);
      static_assert(DBL_MIN == std::numeric_limits<double>::min() && sizeof(half) == 2);
      static_assert(own == 6 && INT_MAX == INT32_MAX && __CROSSWARP__);)",
                               .name = "headers.cu",
                               .defines = {{"THREE", "3"}},
                               .headers = {{"own.h", "constexpr int own = 2 * THREE;"}}});
  CHECK(output.warnings.empty());
}

TEST_CASE("a whole file loses its host code and the host's headers, and keeps its lines") {
  const std::string source =
      "\xEF\xBB\xBF"
      R"(#include <iostream>
      #include "own.h"  // }
      #include <absent/library.h>
      static Handle handle{"}"};
      namespace app { extern "C" {
      __global__ void k(Point point, float* out) { *out = point.sum() + twice(WANTED); }
      void start(float* out) {
      #ifdef EITHER
        if (out) {
      #else
        if (!out) {
      #endif
          k<<<1, 1>>>({}, out); std::cout << '{';
        }
      }
      } }
      Session::Session() : ready{true}, count(0) { app::start(nullptr); }
      int main() { Session session; })";
  protocol::ParseRequest request{.source = source, .name = "whole.cu", .headers = {{"own.h", R"(
      #include <vector>
      #define BOTH __host__ __device__
      BOTH inline float twice(float x) { return 2 * x; }
      class Point {
       public:
        void print(std::ostream& out) const { out << x; }
        BOTH float sum() const { return x + y; }
        float x, y;
      };)"}}};
  request.defines["WANTED"] = "1";
  const auto kernels = cuda::read_ptx_symbols(compile(request).ptx).kernels;
  REQUIRE(kernels.size() == 1);
  CHECK(kernels[0].parameter_bytes == std::vector<std::size_t>{8, 8});

  request.defines["WANTED"] = "from_library";
  expect_error(ErrorCode::compile_failed, "whole.cu(6)", [&] { compile(request); });
  expect_error(ErrorCode::compile_failed, "absent/library.h", [&] { compile(request); });
  expect_error(ErrorCode::compile_failed, "typo.cu(1)",
               [] { compile({.source = "__globl__ void k() {}", .name = "typo.cu"}); });
}

TEST_CASE("a mistake in a file that a kernel includes is not taken for host code") {
  expect_error(ErrorCode::compile_failed, "step.h(1)", [] {
    compile({.source = "__global__ void k(int* x) {\n#include \"step.h\"\n}",
             .name = "outer.cu",
             .headers = {{"step.h", "*x = misspelt;"}}});
  });
}

TEST_CASE("a GPU that is newer than NVRTC gets PTX") {
  const auto output = compile({.source = "__global__ void k() {}", .name = "new.cu"}, 990);
  CHECK(output.cubin.empty());
  CHECK(cuda::read_ptx_symbols(output.ptx).kernels.size() == 1);
}

TEST_CASE("an error names its file and line") {
  expect_error(ErrorCode::compile_failed, "wrong.cu(2)", [] {
    compile(
        {.source = "__global__ void k(int* x) { int unused;\n *x = absent; }", .name = "wrong.cu"});
  });
}

TEST_SUITE_END();

}  // namespace
}  // namespace crosswarp::tests
