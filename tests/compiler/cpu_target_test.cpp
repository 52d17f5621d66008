// The form that the CPU target gives to kernels. The conformance suite checks their results.
#include <doctest/doctest.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Regex.h>

#include "compiler/compile.hpp"
#include "compiler/passes/portable_kernel.hpp"
#include "compiler/passes/run_passes.hpp"
#include "compiler/targets/cpu/executors.hpp"
#include "compiler/targets/cpu/prepare_step.hpp"
#include "compiler/targets/cpu/weigh_executors.hpp"
#include "tests/compiler/compile_source.hpp"

namespace crosswarp::tests {
namespace {

protocol::BuildRequest request_for(const std::string& body, Block block) {
  return build_request({.source = "__global__ void k(float* out, float* in, int n, unsigned u) {\n"
                                  "int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * "
                                  "blockDim.y + threadIdx.y;\n" +
                                  body + "\n}",
                        .name = "k.cu",
                        .target = {.architecture = "x86-64-v4"}},
                       block);
}

struct Vectorised {
  Vectorised(const std::string& body, Block block = {{256, 1, 1}}) {
    const protocol::BuildRequest request = request_for(body, block);
    llvm::LLVMContext context;
    const std::unique_ptr<llvm::Module> module = compiler::read_module(request.ir, context);
    const auto step = compiler::cpu::prepare_step(
        compiler::make_portable_kernel(*module, request).function, request, 512);
    llvm::StripDebugInfo(*module);
    sweeps_rows = step.sweeps_rows;
    forgoes_warps = compiler::cpu::is_faster_without_warps(step);
    executor = compiler::cpu::execute_as_vectors(step, 512);
    compiler::verify(*module, "the test");
    compiler::run_passes(*module,
                         "function(sroa,instcombine<no-verify-fixpoint>,simplifycfg,adce)");
    llvm::raw_string_ostream(text) << *module->getFunction("cw_step_warp");
  }

  std::size_t count(std::string_view part) const { return count_of(text, part); }
  std::size_t scattered() const { return count(".gather.") + count(".scatter."); }
  bool selects_floats() const {
    return llvm::Regex("select <32 x i1> [^ ]+ <32 x float>").match(text);
  }

  compiler::cpu::Executor executor;
  bool sweeps_rows;
  bool forgoes_warps;
  std::string text;
};

TEST_CASE("consecutive addresses become vector accesses, with a form for the full mask") {
  const Vectorised code("if (x < n) out[x] = 2 * in[x];");
  CHECK(code.scattered() == 0);
  CHECK(code.count("load <32 x float>") == 1);
  CHECK(code.count("masked.load.v32f32") == 1);
}

TEST_CASE("a value that only dead code uses after a barrier is not restored") {
  const Vectorised code(R"(
      int a, b;
      if (n == u) { a = blockIdx.x; b = blockIdx.y % gridDim.x; }
      else { a = blockIdx.y % u; b = blockIdx.x / u; }
      a *= 32; b *= 32;
      const int to = a + threadIdx.x + (b + threadIdx.y) * n;
      for (int i = 0; i < 2; ++i) in[b + a * n + i] = 1;
      __syncthreads();
      for (int i = 0; i < 2; ++i) out[to + i * n] = 2;)",
                        {{32, 8, 1}});
  CHECK(code.count("store <32 x float>") >= 2);
}

TEST_CASE("each row of a narrow block is a vector access") {
  const Vectorised code("out[y * n + x] = in[(y + 1) * n + x - 1];", {{16, 16, 1}});
  CHECK(code.scattered() == 0);
  CHECK(code.count("load <16 x float>") == 2);
}

TEST_CASE("an index that may wrap around keeps a gather beside its vector load") {
  const Vectorised code("out[x] = in[u + threadIdx.x];");
  CHECK(code.count("load <32 x float>") == 1);
  CHECK(code.count("masked.gather") == 1);
}

TEST_CASE("the fields of a float4 are loaded and stored at once") {
  const Vectorised code(
      "float4 v = ((float4*)in)[x]; ((float4*)out)[x] = {v.w, v.z, v.y + 1, v.x};");
  CHECK(code.scattered() == 0);
  CHECK(code.count("load <128 x float>") == 1);
  CHECK(code.count("store <128 x float>") == 1);
}

TEST_CASE("a loop that is uniform in the warp has no masks, and loads uniform values as scalars") {
  const Vectorised code(
      "float s = 0; if (threadIdx.x < 64) for (int i = threadIdx.x / 32; i < n; ++i) s += in[i] * "
      "in[32 * i + x]; out[x] = s;");
  CHECK(code.count("<32 x i1>") == 0);
  CHECK(code.count("load float") == 1);
}

TEST_CASE("a private array with a uniform index is read a vector at a time") {
  const Vectorised code(
      "float a[100]; for (int i = 0; i < n; ++i) a[i] = in[32 * i + x]; out[x] = a[u];");
  CHECK(code.scattered() == 0);
}

TEST_CASE("float4 arithmetic that treats all fields alike never takes them apart") {
  const Vectorised code(
      "float4 v = ((float4*)in)[x]; ((float4*)out)[x] = {v.x * v.x, v.y * v.y, v.z * v.z, v.w * "
      "v.w};");
  CHECK(code.count("shufflevector") == 0);
}

TEST_CASE("threads that each walk a list run one after another") {
  const Vectorised code(
      "float s = 0; for (int i = in[x], end = in[x + 1]; i < end; ++i) s += out[i]; in[n + x] = "
      "s;");
  CHECK(code.scattered() == 0);
  CHECK(code.count("phi float") != 0);
}

TEST_CASE("threads that read along rows take several elements at once") {
  const Vectorised code("float s = 0; for (int i = 0; i < n; ++i) s += in[x * n + i]; out[x] = s;");
  CHECK(code.count("load <8 x float>") >= 8);
}

TEST_CASE("a sum in memory does not keep a row from being read that way") {
  const Vectorised code("for (int i = 0; i < n; ++i) out[x] += in[x * n + i];");
  CHECK(code.count("load <8 x float>") >= 8);
}

TEST_CASE("a kernel with hundreds of gathers does not test each for runs") {
  const auto with_gathers = [](int count) {
    return Vectorised("float s = 0;\n#pragma unroll\nfor (int i = 0; i < " + std::to_string(count) +
                      "; ++i) s += in[x % (n + i)]; out[x] = s;");
  };
  CHECK(with_gathers(3).count("load <8 x float>") == 12);
  CHECK(with_gathers(250).count("load <8 x float>") == 0);
}

TEST_CASE("lanes lie along y if the addresses do, unless the kernel can see its warps") {
  const std::string body = "out[x * n + y] = in[x * n + y]";
  CHECK(Vectorised(body + ";", {{16, 16, 1}}).count("load <16 x float>") == 2);
  CHECK(Vectorised(body + " + __ballot_sync(~0u, x < n);", {{16, 16, 1}}).scattered() != 0);
}

TEST_CASE("a transpose gathers rather than scatters") {
  const Vectorised code("out[x * n + y] = in[y * n + x];", {{16, 16, 1}});
  CHECK(code.count("store <16 x float>") == 2);
  CHECK(code.count(".scatter.") == 0);
}

TEST_CASE("rows of ten threads are padded, unless the idle lanes cost more than gathers") {
  CHECK(Vectorised("out[y * n + x] = in[y * n + x];", {{10, 10, 1}}).count("masked.load.v16f32") ==
        2);
  CHECK(Vectorised("out[y * n + x] = powf(x, y) + erfcf(x);", {{18, 18, 1}}).executor.contexts ==
        11);
}

TEST_CASE("warps that need nothing of their block sweep along rows, and others fetch ahead") {
  const Vectorised alone("out[y * n + x] = in[y * n + x];", {{16, 16, 1}});
  CHECK(alone.sweeps_rows);
  CHECK(alone.count("llvm.prefetch") == 0);
  const Vectorised tiled("float v = in[y * n + x]; __syncthreads(); out[y * n + x] = v;",
                         {{16, 16, 1}});
  CHECK(!tiled.sweeps_rows);
  CHECK(tiled.count("llvm.prefetch") == 4);
  CHECK(!Vectorised("atomicAdd(out + y * n + x, in[x]);", {{16, 16, 1}}).sweeps_rows);
}

TEST_CASE("gathers take 32-bit indices, and computed ones may become permutes") {
  const Vectorised computed("out[x] = in[x * n];");
  CHECK(computed.count("gather.dpi.512") == 2);
  CHECK(computed.count("vpermi2var") == 4);
  const Vectorised loaded("out[x] = ((char*)in)[((unsigned*)out)[x]];");
  CHECK(loaded.count("gather.dpi.512") == 2);
  CHECK(loaded.count("vpermi2var") == 0);
}

TEST_CASE("a table of bytes is permuted if no index can be outside 0 to 255") {
  const auto permutes = [](const std::string& index) {
    return Vectorised("out[x] = ((char*)in)[" + index + "];").count("vpermi2var.hi") != 0;
  };
  CHECK(permutes("((unsigned char*)out)[x]"));
  CHECK(permutes("((unsigned*)out)[x] >> 24"));
  CHECK(!permutes("((unsigned*)out)[x] >> 23"));
  CHECK(!permutes("((signed char*)out)[x]"));
}

TEST_CASE("the element at the best index so far is kept, if it is the one that was read") {
  const auto keeps_element = [](const std::string& round) {
    const Vectorised code("int b = 0; for (int i = 1; i < n; ++i) {" + round + "} out[x] = b;");
    return code.selects_floats();
  };
  CHECK(keeps_element("if (in[x * n + i] > in[x * n + b]) b = i;"));
  CHECK(keeps_element("float* row = in + x * n; b = row[b] < row[i] ? b : i;"));
  CHECK(!keeps_element("if (in[x * n + i] > in[x * n + b]) b = i - 1;"));
  CHECK(!keeps_element("if (in[x * n + i] > out[x * n + b]) b = i;"));
  CHECK(!keeps_element("if (in[x * n + i] > in[x * n + b]) b = i; out[32 * i + x] = 0;"));
}

TEST_CASE("threads that each keep a stack run one after another") {
  const Vectorised code(R"(
      int stack[32], size = 1, visits = 0;
      for (stack[0] = x; size != 0; ++visits) {
        const int node = stack[--size];
        if (in[node] > 0) { stack[size++] = 2 * node; stack[size++] = 2 * node + 1; }
      }
      out[x] = visits;)");
  CHECK(code.scattered() == 0);
}

TEST_CASE("a loop that writes a row stays a warp's if it also walks down a column") {
  const auto is_vector = [](const std::string& factor) {
    return Vectorised("float s = 0; for (int i = 0; i < n; ++i) out[x * n + i] = s = s * " +
                      factor + " + 1;")
               .count("phi <32 x float>") != 0;
  };
  CHECK(is_vector("in[1024 * i + x]"));
  CHECK(!is_vector("in[x * n + i]"));
}

TEST_CASE("a loop over a pixel's bytes has vector forms for two to four channels") {
  const Vectorised code("for (int c = 0; c < n; ++c) ((char*)out)[x * n + c] = c;");
  for (const int channels : {2, 3, 4})
    CHECK(code.count("masked.store.v" + std::to_string(31 * channels + 1) + "i8") == 1);
}

TEST_CASE("a long row is left to the loop vectoriser, unless its rounds must keep their order") {
  const auto splits = [](const std::string& round) {
    return Vectorised("int k = 0; float s = 0; for (int i = 0; i < n; ++i) " + round +
                      "; out[x] += k + s;")
        .executor.has_long_walks;
  };
  CHECK(splits("k += in[x * n + i] > 0"));
  CHECK(splits("out[x * n + i] = expf(in[x * n + i])"));
  CHECK(splits("if (in[x * n + i] > 0) out[x * n + i] = 1"));
  CHECK(splits("out[x * n + i] = in[x * n + n - 1 - i]"));
  CHECK(splits("out[x * n + i] += out[x * n + i - 1]"));
  CHECK(!splits("s += in[x * n + i]"));
  CHECK(!splits("out[x * n + i + 1] = expf(out[x * n + i])"));
  CHECK(!splits("k += in[i * n + x] > 0"));
}

TEST_CASE("rows with unsigned indices are read several elements at once, unless they wrap") {
  const Vectorised code(
      "float s = 0; for (unsigned i = 0; i < u; ++i) s += in[x * u + i]; out[x] = s;");
  CHECK(code.count("load <8 x float>") >= 8);
  CHECK(code.count("phi float") != 0);
}

TEST_CASE("rows of different lengths are read several elements at once too") {
  const Vectorised code("float s = 0; for (int i = 0; i < x; ++i) s += in[x * n + i]; out[x] = s;");
  CHECK(code.count("load <8 x float>") >= 8);
}

TEST_CASE("threads that do little with long records run one after another") {
  const std::string copy = "for (int i = 0; i < 16; ++i) out[16 * x + i] = 2 * in[16 * x + i];";
  CHECK(Vectorised(copy).forgoes_warps);
  CHECK(!Vectorised(copy + "__syncthreads();").forgoes_warps);
  CHECK(!Vectorised("out[16 * x] = expf(in[16 * x]);").forgoes_warps);
  CHECK(!Vectorised("out[x] = in[x];").forgoes_warps);
  CHECK(Vectorised("out[x] = in[x];", {{1, 1, 1}}).forgoes_warps);
}

TEST_CASE("64-bit integers are divided as doubles while they are short") {
  CHECK(Vectorised("out[x] = ((size_t*)in)[x] % n;").count("fdiv <32 x double>") == 1);
  CHECK(Vectorised("out[x] = ((long*)in)[x] / 8;").count("fdiv") == 0);
}

TEST_CASE("a shuffle by a constant distance is a constant shuffle") {
  CHECK(Vectorised("out[x] = __shfl_down_sync(~0u, in[x], 4);").count("vpermi2var") == 0);
  CHECK(Vectorised("out[x] = __shfl_down_sync(~0u, in[x], u);").count("vpermi2var") == 2);
}

TEST_CASE("indices are recomputed after a barrier, and only data is kept") {
  const std::string body = "float v = in[x]; __syncthreads(); out[x] = v;";
  const Vectorised code(body);
  CHECK(code.executor.cuts == 1);
  CHECK(code.executor.context_bytes == 32 * sizeof(float));
  CHECK(Vectorised(body, {{32, 1, 1}}).executor.cuts == 0);
}

TEST_CASE("warps take turns in a grid-stride loop") {
  const Vectorised code("for (int i = x; i < n; i += gridDim.x * blockDim.x) out[i] = in[i];");
  CHECK(code.executor.barriers == 0);
  CHECK(code.executor.cuts == 1);
  CHECK(code.scattered() == 0);
}

TEST_CASE("only what could hang or go wrong in lock-step runs a thread at a time, and says why") {
  const auto remarks = [](const std::string& body) {
    return built(request_for(body, {{64, 1, 1}})).remarks;
  };
  CHECK(remarks("while (atomicCAS((int*)in, 0, 1) != 0) {} out[0] += 1; atomicExch((int*)in, 0);")
            .starts_with("k.cu:3: this loop may wait"));
  CHECK(remarks("if (x % 2) out[x] = __shfl_sync(~0u, in[x], 0); else in[x] = __shfl_sync(~0u, "
                "out[x], 1);")
            .starts_with("k.cu:3: this warp operation"));
  CHECK(remarks("int seen = 0, was; do { was = seen; seen = atomicCAS((int*)in, was, was * 3); } "
                "while (seen != was);")
            .empty());
  CHECK(remarks("for (int i; (i = atomicAdd((int*)in, 1)) < n;) out[i] = i;").empty());
}

}  // namespace
}  // namespace crosswarp::tests
