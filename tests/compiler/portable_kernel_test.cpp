// The promises of PortableKernel.
#include <doctest/doctest.h>

#include "tests/compiler/compile_source.hpp"

namespace crosswarp::tests {
namespace {

using doctest::Contains;

TEST_CASE("a block shape folds sizes and bounds indices") {
  const std::string text = portable_text(
      {"__global__ void k(int* x) { x[threadIdx.y] = blockDim.x + (threadIdx.x > 47); }"},
      {{48, 1, 1}});
  CHECK(text.c_str() == Contains("store i32 48, ptr addrspace(1) %0"));
  CHECK(count_of(text, "call") == 0);
}

TEST_CASE("a float4 passed by value is one aligned load") {
  const std::string text = portable_text({R"(
    __device__ __noinline__ float4 twice(float4 v) { return make_float4(v.y, v.x, v.w, v.z * 2); }
    __global__ void k(const float4* in, float4* out) { out[threadIdx.x] = twice(in[threadIdx.x]); })"});
  CHECK(count_of(text, "define") == 1);
  CHECK(count_of(text, "= load") == 1);
  CHECK(count_of(text, "load <4 x float>, ptr addrspace(1)") == 1);
  CHECK(count_of(text, "store <4 x float>") == 1);
}

TEST_CASE("a product is fused with its one sum, through operators too, unless that is forbidden") {
  const auto fused = [](const std::string& body) {
    const std::string text = portable_text({R"(
      struct Real { float v; };
      __device__ Real operator*(Real a, Real b) { return {a.v * b.v}; }
      __device__ Real operator-(Real a, Real b) { return {a.v - b.v}; }
      __global__ void k(float* x, float a, float b, float c) {
      )" + body + "}"});
    CHECK(count_of(text, " contract ") == 0);
    return count_of(text, "call float @llvm.fmuladd");
  };
  CHECK(fused("*x = (Real{c} - Real{a} * Real{b}).v;") == 1);
  CHECK(fused("const float p = a * b; *x = -p + c;") == 1);
  CHECK(fused("const float p = a * b; x[0] = p + c; x[1] = fmaf(a, b, -p);") == 0);
  CHECK(fused("x[0] = __fmul_rn(a, b) + c; x[1] = __fadd_rn(a * c, b);") == 0);
  CHECK(fused("#pragma clang fp contract(off)\n*x = a * b + c;") == 0);
}

TEST_CASE("a half2 stays one word through a loop") {
  const std::string text = portable_text({.source = R"(#include <cuda_fp16.h>
    __global__ void k(half2* x, int n) {
      half2 sum = x[0];
      for (int i = 1; i < n; ++i) sum = __hfma2(x[i], x[i], sum);
      x[0] = __hneg2(sum);
    })",
                                          .target = {protocol::TargetKind::ptx, "sm_90"}});
  CHECK(count_of(text, "fma.rn.f16x2") == 1);
  CHECK(count_of(text, "phi i16") == 0);
}

TEST_CASE("loops over a private array unroll until it is registers, unless told not to") {
  const std::string source = R"(
    __global__ void k(float* x) {
      float tile[12][12];
      PRAGMA for (int i = 0; i < 12; ++i) for (int j = 0; j <= i; ++j) tile[i][j] = x[i * 12 + j];
      for (int i = 0; i < 12; ++i) for (int j = 0; j <= i; ++j) x[j * 12 + i] = tile[i][j];
    })";
  CHECK(count_of(portable_text({.source = source, .defines = {{"PRAGMA", ""}}}), "alloca") == 0);
  CHECK(
      count_of(portable_text({.source = source, .defines = {{"PRAGMA", "_Pragma(\"unroll 1\")"}}}),
               "alloca") == 1);
}

TEST_CASE("copies, aggregates and constant expressions are gone") {
  const std::string text = portable_text({R"(
    struct Pair { int first; double second; };
    __device__ Pair choose(const Pair* from, int n) { if (n > 3) return from[n]; return {n, 2.0}; }
    __global__ void k(Pair* pairs, int* words, unsigned n) {
      __shared__ int tile[64];
      int table[100] = {};
      table[n] = tile[5];
      __builtin_memmove(words, words + n, n * 4);
      pairs[0] = choose(pairs, table[words[0]]);
      tile[n] = __builtin_mul_overflow(n, n, &n);
    })"});
  for (const char* part :
       {"llvm.mem", "extractvalue", "insertvalue", "lifetime", "inbounds (", "cast ("}) {
    CHECK_MESSAGE(count_of(text, part) == 0, part);
  }
}

TEST_CASE("extern shared arrays are one array, so a store through one is seen through another") {
  const std::string text = portable_text({R"(
    __global__ void k(int* out) {
      extern __shared__ int first[];
      extern __shared__ int second[];
      first[0] = 1; second[0] = 2; *out = first[0];
    })"});
  CHECK(count_of(text, "external") == 1);
  CHECK(text.c_str() == Contains("store i32 2, ptr addrspace(1)"));
}

TEST_CASE("a variable that only the host sets is read from the buffer") {
  const std::string text = portable_text({R"(
    static __constant__ int scale[2];
    constexpr int fixed[2] = {3, 4};
    __global__ void k(int* out) { *out = scale[1] * fixed[*out]; })"});
  CHECK(text.c_str() == Contains("ptr addrspace(1) %1, i64 4"));
  CHECK(count_of(text, "!invariant.load") == 1);
  CHECK(count_of(text, "addrspace(4) constant [2 x i32]") == 1);
}

TEST_CASE("OpenCL C's local, constant and vector parameters take the protocol's forms") {
  const std::string text =
      portable_text({.source = "__constant int table[2] = {3, 4};"
                               "__kernel void k(__local int* l, __constant int* c, int2 v) { *l = "
                               "(v.x ? c : table)[v.y]; }",
                     .dialect = protocol::Dialect::opencl});
  CHECK(text.c_str() == Contains("@k(i32 %0, ptr addrspace(1) "));
  CHECK(text.c_str() == Contains("byval(<2 x i32>)"));
  CHECK(count_of(text, "addrspace(4)") == 0);
}

TEST_CASE("a pointer inside a struct parameter is global") {
  const std::string text =
      portable_text({"struct View { int* data; }; __global__ void k(View v) { v.data[1] = 5; }"});
  CHECK(text.c_str() == Contains("store i32 5, ptr addrspace(1)"));
}

TEST_CASE("a pointer keeps its address space through a private array and through an integer") {
  const std::string text = portable_text({R"(
    __global__ void k(int side, unsigned long long handle) {
      __shared__ int front[64], back[64];
      int* const tiles[2] = {front, back};
      tiles[side][3] = 1;
      *(int*)(((size_t)(front + side) + 15) & ~size_t{15}) = 2;
      *(int*)handle = 3;
    })"});
  CHECK(text.c_str() == Contains("store i32 1, ptr addrspace(3)"));
  CHECK(text.c_str() == Contains("store i32 2, ptr addrspace(3)"));
  CHECK(text.c_str() == Contains("store i32 3, ptr addrspace(1)"));
}

TEST_CASE("a pointer that may be shared or global stays generic, even through memory") {
  const std::string text = portable_text({R"(
    __global__ void k(int side, int* global, int** slot) {
      __shared__ int tile[64];
      int* choices[2] = {tile, global};
      choices[side][3] = 1;
      slot[0] = tile;
      *slot[side] = 2;
    })"});
  CHECK(text.c_str() == Contains("store i32 1, ptr %"));
  CHECK(text.c_str() == Contains("store i32 2, ptr %"));
}

TEST_CASE("restrict does not carry a value across a barrier") {
  const std::string text = portable_text({R"(
    __global__ void k(int* __restrict__ x, const int* __restrict__ y) {
      const int before = x[0];
      __syncthreads();
      x[1] = x[0] - before + *y;
    })"});
  CHECK(count_of(text, "= load") == 3);
  CHECK(count_of(text, "noalias") == 1);
}

TEST_CASE("volatile shared accesses keep lanes in step, where nothing else does") {
  const std::string source = R"(
    __global__ void k(int* out) {
      __shared__ volatile int v[64];
      const int t = threadIdx.x;
      const int other = v[t + 1]; SYNC;
      v[t] = other; SYNC;
      out[t] = v[t + 2];
    })";
  CHECK(count_of(portable_text({.source = source, .defines = {{"SYNC", ""}}}),
                 "call void @__cw_warp_sync") == 2);
  CHECK(count_of(portable_text({.source = source, .defines = {{"SYNC", "__syncthreads()"}}}),
                 "warp_sync") == 0);
}

TEST_CASE("a loop that only waits is kept, and a failed assertion returns") {
  const std::string text = portable_text({R"(
    __global__ void k(int* x, int n) { assert(n > 0); while (n == 7) {} *x = 1; })"});
  CHECK(count_of(text, "unreachable") == 0);
  CHECK(count_of(text, "__cw_fail") == 0);
  CHECK(text.c_str() == Contains(", 7"));
}

TEST_CASE("what no target can do is refused by name and line, for that kernel alone") {
  const std::string source = R"(__device__ int odd(int n);
    __device__ int even(int n) { return n ? odd(n - 1) * 2 : 1; }
    __device__ int odd(int n) { return n ? even(n - 1) * 3 : 0; }
    __global__ void recurses(int* x) { *x = even(*x); }
    __global__ void jumps(int (*f)()) { f(); }
    __global__ void allocates(int** x) { *x = (int*)malloc(4); }
    __device__ int elsewhere(float);
    __global__ void links(int* x) { *x = elsewhere(1); }
    __device__ int one() { return 1; }
    __global__ void known(int* x) { auto f = one; *x = false ? even(*x) : f(); })";
  const auto message = [&](const char* kernel) {
    return failure_of({.source = source, .name = "k.cu", .instance = kernel}).message;
  };
  CHECK(message("recurses").c_str() == Contains(": recursion"));
  CHECK(message("jumps").c_str() == Contains("k.cu:5: an indirect call"));
  CHECK(message("allocates").c_str() == Contains("k.cu:6: device malloc"));
  CHECK(message("links") ==
        "k.cu:8: the definition of the function elsewhere(float) is not available");
  CHECK(portable_text({.source = source, .instance = "known"}).c_str() == Contains("store i32 1"));
}

TEST_CASE("math of constants is done by the compiler") {
  const std::string text =
      portable_text({"__global__ void k(double* x) { *x = acos(-1.0) * powf(2, __log2f(16)); }"});
  CHECK(count_of(text, "store double 0x404921FB54442D18") == 1);
}

}  // namespace
}  // namespace crosswarp::tests
