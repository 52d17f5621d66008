// What the front end reports of a source: kernels, variables, files and errors.
#include <doctest/doctest.h>
#include <llvm/Support/xxhash.h>

#include <map>

#include "tests/compiler/compile_source.hpp"
#include "tests/compiler/tools.hpp"

namespace crosswarp::tests {
namespace {

using doctest::Contains;
using protocol::Dialect;
using protocol::FailureKind;
using protocol::ParameterKind;
using protocol::Scalar;

constexpr const char* several_kernels = R"(
  namespace blas { template <typename T, int N> __global__ void scale(T* x) { *x *= N; } }
  namespace { __global__ void hidden(int*) {} }
  static __global__ void local(int*) {}
  extern "C" __global__ void plain(int*) {}
  __global__ void twice(int*) {}
  __global__ void twice(float*) {}
  __global__ void declared_only(int*);
  void plain_wrapper(int* x) { plain<<<1, 1>>>(x); }
  void local(double) {}
)";

std::string name_of(const std::string& instance) {
  const auto kernels = parsed({.source = several_kernels, .instance = instance}).kernels;
  REQUIRE(kernels.size() == 1);
  return kernels[0].name + "(" + kernels[0].parameters[0].spelling + ")";
}

TEST_CASE("a CUDA signature has each parameter's name, kind, scalar and layout") {
  const auto program = parsed({R"(
    struct Padded { char tag; double value; };
    enum class Mode : short { off };
    __global__ void __launch_bounds__(96) k(const float4* in, Padded padded, bool flag, Mode, void* any) {})"});
  const auto& kernel = program.kernels.at(0);
  const auto& parameters = kernel.parameters;
  CHECK(kernel.max_threads == 96);
  REQUIRE(parameters.size() == 5);
  CHECK(parameters[0].name == "in");
  CHECK(parameters[0].spelling == "const float4*");
  CHECK(parameters[0].kind == ParameterKind::pointer);
  CHECK(parameters[0].read_only);
  CHECK(parameters[0].type.scalar == Scalar::f32);
  CHECK(parameters[0].type.alignment == 16);
  CHECK(parameters[1].kind == ParameterKind::value);
  CHECK(parameters[1].type.scalar == Scalar::none);
  CHECK(parameters[1].type.size == 16);
  CHECK(parameters[2].type.scalar == Scalar::boolean);
  CHECK(parameters[3].name.empty());
  CHECK(parameters[3].type.scalar == Scalar::i16);
  CHECK(parameters[4].type.size == 0);
}

TEST_CASE("an OpenCL C signature has local pointers, vectors and the required block") {
  const auto program = parsed({.source = R"(
    __kernel __attribute__((reqd_work_group_size(8, 4, 1)))
    void k(__local ushort* where, __constant uchar* curve, float3 v) {})",
                               .dialect = Dialect::opencl});
  const auto& kernel = program.kernels.at(0);
  CHECK(kernel.required_block == Block({8, 4, 1}));
  CHECK(kernel.parameters[0].kind == ParameterKind::local_pointer);
  CHECK(kernel.parameters[0].type.scalar == Scalar::u16);
  CHECK(kernel.parameters[1].read_only);
  CHECK(kernel.parameters[2].type.scalar == Scalar::f32);
  CHECK(kernel.parameters[2].type.size == 16);
}

TEST_CASE("a kernel is looked up by the rules of C++") {
  CHECK(name_of("blas::scale<float,2*8>") == "blas::scale<float, 16>(float*)");
  CHECK(name_of("hidden") == "hidden(int*)");
  CHECK(name_of("::plain") == "plain(int*)");
  CHECK(name_of("local") == "local(int*)");
  CHECK(name_of("(void(*)(float*))twice") == "twice(float*)");
}

TEST_CASE("a name that is no one kernel fails with what is on offer") {
  const std::map<std::string, const char*> expected = {
      {"absent", "the source has hidden, local, plain, twice, twice, blas::scale<...>"},
      {"plain_wrapper", "no kernel is named 'plain_wrapper'"},
      {"declared_only", "no kernel is named 'declared_only'"},
      {"blas::scale", "is a template, and needs its arguments"},
      {"blas::scale<float>", "no kernel is named"},
      {"twice", "ask for (void(*)(int*))twice or (void(*)(float*))twice"},
      {"not a name (", "no kernel is named"}};
  for (const auto& [instance, message] : expected) {
    const auto failure = failure_of({.source = several_kernels, .instance = instance});
    CHECK(failure.kind == FailureKind::unknown_kernel);
    CHECK(failure.message.c_str() == Contains(message));
  }
}

TEST_CASE("an error inside an instance is the source's") {
  const auto failure =
      failure_of({.source = "template <int N>\n__global__ void k() { static_assert(N > 1); }",
                  .name = "k.cu",
                  .instance = "k<1>"});
  CHECK(failure.kind == FailureKind::source);
  CHECK(failure.message.c_str() == Contains("k.cu:2: static assertion failed"));
}

TEST_CASE("variables have their first bytes, and lie alike in every instance") {
  const std::string source = R"(
    static __constant__ short unused[3] = {1, 258};
    __device__ const int table[2] = {5, 6};
    namespace state { __device__ double total; }
    __device__ int next() { static int count = 7; return ++count; }
    template <int N> __global__ void k(int* out) { *out = next() + table[N]; })";
  for (const char* instance : {"", "k<1>"}) {
    const auto variables = parsed({.source = source, .instance = instance}).variables;
    REQUIRE(variables.size() == 3);
    CHECK(variables[0].initial_bytes == std::string("\1\0\2\1", 4));
    CHECK(variables[0].type.size == 6);
    CHECK(variables[1].name == "state::total");
    CHECK(variables[1].offset == 16);
    CHECK(variables[2].offset == 32);
    CHECK(variables[2].initial_bytes == "\7");
  }
}

TEST_CASE("dependencies are the files read, and the absent ones that would shadow them") {
  const ScratchFolder folder;
  const std::string outer = "#include <deep/inner.h>\n";
  folder.write("second/outer.h", outer);
  folder.write("second/deep/inner.h", "");
  const auto program = parsed({.source = "#include \"outer.h\"\n__global__ void k() {}",
                               .name = folder.path("k.cu"),
                               .include_dirs = {folder.path("first"), folder.path("second")}});
  std::map<std::string, std::optional<std::uint64_t>> hashes;
  for (const auto& dependency : program.dependencies) hashes[dependency.path] = dependency.hash;
  CHECK(hashes.at(folder.path("second/outer.h")) == llvm::xxh3_64bits(outer));
  CHECK(hashes.at(folder.path("second/deep/inner.h")).has_value());
  for (const char* absent : {"outer.h", "first/outer.h", "first/deep/inner.h"}) {
    CHECK_FALSE(hashes.at(folder.path(absent)).has_value());
  }
}

TEST_CASE("a header in memory wins over a file beside the source") {
  const ScratchFolder folder;
  folder.write("name.h", "#define NAME from_disk\n");
  const auto program = parsed({.source = "#include \"name.h\"\n__global__ void NAME() {}",
                               .name = folder.path("k.cu"),
                               .headers = {{"name.h", "#define NAME from_memory\n"}}});
  CHECK(program.kernels.at(0).name == "from_memory");
}

TEST_CASE("standalone OpenCL C needs neither the headers nor the defines") {
  protocol::ParseRequest request{
      .source =
          "\xEF\xBB\xBF#include \"type.h\" /* two\nlines */\n#include \"type.h\"\n"
          "__kernel void NAME(__global Real* x) {}\n",
      .dialect = Dialect::opencl,
      .defines = {{"NAME", "k"}},
      .headers = {{"type.h", "#pragma once\ntypedef struct { float v; } Real;"}},
      .target = {protocol::TargetKind::opencl}};
  const std::string standalone = parsed(request).standalone_source;
  CHECK(count_of(standalone, "#include") == 0);
  const auto program = parsed({.source = standalone, .dialect = Dialect::opencl});
  CHECK(program.kernels.at(0).name == "k");
}

TEST_CASE("a define stays one define in standalone OpenCL C") {
  protocol::ParseRequest request{.source = "__kernel void NAME() {}",
                                 .dialect = Dialect::opencl,
                                 .defines = {{"FOLDER", "C:\\"}, {"NAME", "k"}},
                                 .target = {protocol::TargetKind::opencl}};
  const std::string standalone = parsed(request).standalone_source;
  CHECK(parsed({.source = standalone, .dialect = Dialect::opencl}).kernels.at(0).name == "k");
  request.defines = {{"NAME", "k\n#error"}};
  CHECK(failure_of(request).message == "the define NAME has more than one line");
}

TEST_CASE("a byte order mark, CRLF and Latin-1 comments are read") {
  CHECK(parsed({"\xEF\xBB\xBF// caf\xE9\r\n__global__ void k() {\r\n}\r\n"}).kernels.size() == 1);
}

TEST_CASE("the architecture macros follow the target") {
  const auto check = [](const protocol::Target& target, const std::string& condition) {
    CHECK_NOTHROW(parsed(
        {.source = "#if !(__CROSSWARP__ && " + condition + ")\n#error\n#endif", .target = target}));
  };
  using protocol::TargetKind;
  check({TargetKind::cpu, "x86-64-v3"}, "__CUDA_ARCH__ == 700 && !defined(__CROSSWARP_PTX__)");
  check({TargetKind::ptx, "sm_120"}, "__CUDA_ARCH__ == 1200 && __CROSSWARP_PTX__ == 90");
  check({TargetKind::opencl, "sm_86", 0, protocol::OpenclFlavour::nvidia},
        "__CUDA_ARCH__ == 700 && __CROSSWARP_PTX__ == 86");
}

TEST_CASE("the precompiled prelude gives the code that its text gives") {
  protocol::ParseRequest request{.source = R"(#include <math.h>
    __global__ void k(float* x) { assert(x); *x = __shfl_xor_sync(~0u, erfinvf(*x), 1); })",
                                 .target = {protocol::TargetKind::cpu}};
  const std::string precompiled = portable_text(request);
  CHECK(precompiled.c_str() == Contains("atomicrmw"));
  request.defines["__CROSSWARP_OTHER__"] = "1";
  CHECK(count_of(portable_text(request), "\n") == count_of(precompiled, "\n"));
  request.defines = {{"NDEBUG", "1"}};
  CHECK(count_of(portable_text(request), "atomicrmw") == 0);
}

TEST_CASE("a syntax error names its file and line, and the log shows the place") {
  const auto failure =
      failure_of({.source = "__global__ void k(int* x) {\n  *x = 1\n}", .name = "bad.cu"});
  CHECK(failure.kind == FailureKind::source);
  CHECK(failure.message == "bad.cu:2: expected ';' after expression");
  CHECK(failure.log.c_str() == Contains("*x = 1"));
}

}  // namespace
}  // namespace crosswarp::tests
