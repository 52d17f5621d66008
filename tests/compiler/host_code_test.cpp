// Whole .cu files: host code is ignored, and never changes what device code means.
#include <doctest/doctest.h>

#include "tests/compiler/compile_source.hpp"

namespace crosswarp::tests {
namespace {

using doctest::Contains;

TEST_CASE("host code may use headers and types that are not here") {
  const auto program = parsed({R"(
    #include <cublas_v2.h>
    #include "elsewhere/timer.h"
    static cublasHandle_t handle = nullptr;
    typedef host::List<host::Pair<int, float>> Pairs;
    Pairs first, second{1, 2};
    namespace app {
    template <typename T, typename = host::Void<T>> struct Holder : host::Base<T> { Pairs pairs; };
    extern "C" { Timer start(Pairs& pairs) { return {}; } __global__ void k(int* x) { *x = 1; } }
    Session::Session() : ready{true}, count(0) { app::k<<<1, 32>>>(nullptr); }
    }
    TEST_SUITE(Kernels, run) { throw host::Error(); }
    __global__ void after(float* x) { register float y = *x; int narrow[] = {y}; *x = narrow[0]; }
    int main() { try { host::out << "done"; } catch (...) {} })"});
  REQUIRE(program.kernels.size() == 2);
  CHECK(program.kernels[0].name == "app::k");
  CHECK(program.kernels[1].name == "after");
}

TEST_CASE("a class keeps its layout and device functions when it loses a host function") {
  const auto program = parsed({R"(
    #include <absent_stream>
    class Point {
     public:
      void print(host::Stream& out) const { out << x; }
      friend host::Stream& operator<<(host::Stream&, Point);
      __device__ float sum() const { return x + y; }
      float x, y;
    };
    __global__ void k(Point point, float* out) { *out = point.sum(); })"});
  CHECK(program.kernels.at(0).parameters[0].type.size == 8);
}

TEST_CASE("device code that needs a broken declaration fails, with the cause and the header") {
  for (const char* declaration :
       {"typedef RandomState State;", "struct State { int a; RandomState b; };",
        "struct State { int a; RandomState (*b)(); };"}) {
    const auto failure =
        failure_of({.source = std::string("#include <random_kernel.h>\n") + declaration +
                              "\n__global__ void k(int* x) { *x = sizeof(State); }",
                    .name = "k.cu"});
    CHECK(failure.message.c_str() == Contains("k.cu:3: "));
    CHECK(failure.message.c_str() == Contains("after k.cu:2: unknown type name 'RandomState'"));
    CHECK(failure.message.c_str() == Contains("random_kernel.h"));
  }
}

TEST_CASE("device code never gets another overload or specialisation for a broken one") {
  const std::string traits = R"(
    #include <absent.h>
    template <typename T> struct Traits { static constexpr int width = 1; };
    template <> struct Traits<float> { MEMBER; static constexpr int width = 4; };
    __global__ void k(int* x) { *x = Traits<float>::width; })";
  CHECK(portable_text({.source = traits, .defines = {{"MEMBER", "static const Tag tag = real"}}})
            .c_str() == Contains("store i32 4"));
  CHECK(failure_of({.source = traits, .defines = {{"MEMBER", "Tag tag"}}}).message.c_str() ==
        Contains("Traits<float>"));
  CHECK(failure_of({R"(
    #include <absent.h>
    constexpr int pick(long) { return 1; }
    constexpr int pick(int) { return ABSENT_VALUE; }
    __global__ void k(int* x) { *x = pick(0); })"})
            .message.c_str() == Contains("ABSENT_VALUE"));
}

TEST_CASE("a source's own meaning of a name wins over the prelude's") {
  const auto program = parsed({R"(
    typedef unsigned long long uint64_t;
    using ulong = unsigned;
    struct ushort { char bytes[6]; };
    constexpr int clock_t = 5;
    #include <cstdint>
    #include <type_traits>
    static_assert(std::is_same_v<uint64_t, unsigned long long> && sizeof(std::uint64_t) == 8);
    __global__ void k(ulong a, ushort b, char (*c)[clock_t], uint64_t* sum) { atomicAdd(sum, a); })"});
  const auto& parameters = program.kernels.at(0).parameters;
  CHECK(parameters[0].type.size == 4);
  CHECK(parameters[1].type.size == 6);
  CHECK(parameters[2].type.size == 5);
}

TEST_CASE("a second meaning of a name is never dropped in silence") {
  for (const std::string twice :
       {"typedef float real; typedef double real;", "const int real = 1; const int real = 2;",
        "struct real { int a; }; struct real { long a; };"}) {
    const std::string source = twice + "\n__global__ void k(int* x) { *x = sizeof(real); }";
    CHECK(failure_of({source}).message.c_str() == Contains("redefinition"));
    // The header might have defined a macro that chooses between them.
    CHECK(parsed({"#include <absent.h>\n" + source}).warnings.c_str() == Contains("redefinition"));
  }
  CHECK(failure_of({"#include <cuda_fp16.h>\ntypedef short half; __global__ void k(half) {}"})
            .message.c_str() == Contains("redefinition"));
}

TEST_CASE("mistakes are not taken for host code") {
  CHECK(failure_of({"__globl__ void k() {}"}).message.c_str() == Contains("__globl__"));
  CHECK(failure_of({"struct A { int x }; __global__ void k() {}"}).message.c_str() ==
        Contains("expected ';'"));
  CHECK(failure_of({"#error too old\n__global__ void k() {}"}).message.c_str() ==
        Contains("too old"));
  CHECK(
      failure_of(
          {"#include <absent.h>\n__device__ int f() { return g(); } __global__ void k() { f(); }"})
          .message.c_str() == Contains("undeclared identifier 'g'"));
}

TEST_CASE("a missing header costs only the kernels that need it") {
  protocol::ParseRequest request{.source = R"(#include <random_kernel.h>
    #include <unistd.h>
    struct Functor { __device__ int operator()() { return absent::get(); } int x; };
    __device__ float draw() { return random_uniform(); }
    namespace mc { __global__ void __launch_bounds__(32) seed(RandomState*) {} }
    __global__ void walk(float* x) { *x = draw(); }
    __global__ void plain(Functor functor, int* x) { *x = functor.x; })",
                                 .name = "k.cu"};
  const auto program = parsed(request);
  REQUIRE(program.kernels.size() == 3);
  CHECK(program.kernels[0].name == "plain");
  CHECK(program.kernels[1].name == "mc::seed");
  CHECK(program.kernels[1].symbol.empty());
  CHECK(program.warnings.c_str() == Contains("the kernel walk cannot be used"));
  request.instance = "mc::seed";
  CHECK(failure_of(request).message ==
        "k.cu:5: unknown type name 'RandomState' (headers not found: random_kernel.h)");
  request.instance = "walk";
  CHECK(failure_of(request).message.c_str() == Contains("after k.cu:4: use of undeclared"));
}

TEST_CASE("a missing header in quotes gets a warning") {
  CHECK(parsed({"#include \"settings.h\"\n__global__ void k() {}"}).warnings.c_str() ==
        Contains("'settings.h' is not found"));
}

TEST_CASE("host declarations that one macro makes go together") {
  CHECK(parsed({R"(#include <GL/gl.h>
    #define ENTRIES static int before; static GLproc first; static GLproc second;
    ENTRIES __global__ void k() {})"})
            .kernels.size() == 1);
}

TEST_CASE("spellings that only nvcc accepts are understood") {
  const std::string text = portable_text({.source = R"(
    template <class T> __global__ void k(T* x, unsigned* out) {
      __shared__ alignas(64) T tile[4]; extern __shared__ alignas(128) char rest[];
      #pragma unroll
      tile[*out] = *x + rest[1];
      __syncthreads();
      #pragma unroll 0
      for (int i = 0; i < 2; ++i) x[i] = tile[i];
      asm("mov.u32 %0, %laneid; add.u32 %0, %0, %clock;" : "=r"(*out));
      asm volatile("st.u32 [%1], %0;" :: "r"(7) "l"(out));
    })",
                                          .instance = "k<float>",
                                          .target = {protocol::TargetKind::ptx, "sm_90"}});
  for (const char* part : {"align 64", "align 128", "%laneid; add.u32 $0, $0, %clock;", "st.u32"}) {
    CHECK(text.c_str() == Contains(part));
  }
}

TEST_CASE("declarations that only nvcc accepts are understood") {
  const std::string text = portable_text({.source = R"(
    #include <tuple>
    #ifndef __NVCC__
    #error wrong compiler
    #endif
    struct Pair { int a, b; };
    struct Counter { int n; __device__ Counter() : n(77) {} };
    __shared__ Counter outer;
    template <class T> __global__ void k(int* x) {
      __shared__ T one, many[4][2];
      __device__ __shared__ int plain;
      extern __shared__ int rest[256];
      const auto [a, b] = Pair{x[0], x[1]};
      switch (a) { case 1: int twice = 2 * b; plain = twice; break; case 2: one.n = outer.n = b; }
      many[a][b].n = sizeof many;
      __syncthreads();
      if (x > 0) *x = one.n + many[b][a].n + plain + rest[a] + outer.n;
    })",
                                          .instance = "k<Counter>"});
  CHECK(text.c_str() == Contains("store i32 32, ptr addrspace(3)"));
  CHECK(count_of(text, "i32 77") == 0);
  CHECK(failure_of({"__global__ void k() { __shared__ int x = 1; }"}).message.c_str() ==
        Contains("initialization is not supported"));
}

TEST_CASE("an extern __constant__ variable that nothing defines is the program's own") {
  const protocol::ParseRequest request{R"(extern __constant__ float taps[4];
    __global__ void k(float* x) { *x = taps[1]; })"};
  const auto program = parsed(request);
  CHECK(program.variables.at(0).type.size == 16);
  CHECK(program.warnings.c_str() == Contains("nothing defines the extern variable taps"));
  CHECK(portable_text(request).c_str() == Contains("load float"));
}

TEST_CASE("a function for both sides may use the host's library unless a kernel calls it") {
  const std::string source = R"(#include <iostream>
    struct Point { float x; __host__ __device__ void show() const { std::cout << x; } };
    float on_host(float x) { return x; }
    __host__ __device__ float relay(float x) { return on_host(x); }
    __global__ void k(Point* point) { point->x = 1; CALL; })";
  CHECK(parsed({.source = source, .defines = {{"CALL", ""}}}).kernels.size() == 1);
  CHECK(failure_of({.source = source, .name = "k.cu", .defines = {{"CALL", "point->show()"}}})
            .message == "k.cu:2: no member named 'cout' in namespace 'std'");
}

TEST_CASE("the macros of a missing header cost no kernel") {
  const auto program = parsed({R"(#include <library/config.h>
    #if LIBRARY_AT_LEAST(1, (2)) || LIBRARY_MAJOR < 8
    #error too old
    #endif
    LIBRARY_NAMESPACE_BEGIN
    struct Scale { float by; };
    REGISTER_LAYER(Scale)
    __global__ void first(Scale) {}
    #define DEFINE(name) __global__ void name##_kernel() {} \
      void name(library::Tensor) { \
        name##_kernel<<<1, 1>>>(); }
    DEFINE(second)
    DEFINE(third)
    LIBRARY_NAMESPACE_END
  )"});
  REQUIRE(program.kernels.size() == 3);
  CHECK(program.kernels[2].symbol.c_str() == Contains("third_kernel"));
  CHECK(program.warnings.c_str() == Contains("too old"));
  CHECK(failure_of({"#include <library.h>\n__global__ void k() {\nSYNC()\n}"}).message.c_str() ==
        Contains("SYNC"));
}

TEST_CASE("a launch in device code refuses that kernel alone") {
  const std::string source = R"(__global__ void child(int* x) { *x = 1; }
    __global__ void parent(int* x) {
      if (x) child<<<1, (2 > 1) + 31>>>(x);
    })";
  CHECK(count_of(portable_text({.source = source, .instance = "child"}), "store i32 1") == 1);
  const auto failure = failure_of({.source = source, .name = "k.cu", .instance = "parent"});
  CHECK(failure.kind == protocol::FailureKind::unsupported);
  CHECK(failure.message == "k.cu:3: dynamic parallelism is not available");
}

}  // namespace
}  // namespace crosswarp::tests
