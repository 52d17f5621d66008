// Inline PTX runs wherever the device is NVIDIA's, and is refused by name everywhere else.
#include "tests/conformance/harness.hpp"

namespace crosswarp::conformance {
namespace {

// Not a file of kernels/, since those must compile for every target.
constexpr std::string_view source = R"(
    __global__ void assembled(const float* in, unsigned* bits, float* sums, long long* products) {
      const unsigned i = threadIdx.x;
      unsigned lane, reversed, odd;
      asm("mov.u32 %0, %%laneid;" : "=r"(lane));
      asm("brev.b32 %0, %1;" : "=r"(reversed) : "r"(lane << 27));
      asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, %2; selp.u32 %0, 256, 0, p; }"
                   : "=r"(odd) : "r"(i % 2), "n"(0));
      bits[i] = reversed + odd;

      float x, y;
      asm volatile("ld.global.v2.f32 {%0, %1}, [%2];" : "=f"(x), "=f"(y) : "l"(in + 2 * i) : "memory");
      asm("add.f32 %0, %0, %1;" : "+f"(x) : "f"(y));
      sums[i] = x;
      asm("mul.wide.s32 %0, %1, %2;" : "=l"(products[i]) : "r"(i), "r"(-2000000000));
    }

    __global__ void plain(unsigned* out) { *out = 7; })";

bool reads_ptx(const Device& device) { return device.info().architecture.starts_with("sm_"); }

DEVICE_TEST("inline PTX takes register, immediate and read-write operands") {
  if (!rig.has(reads_ptx(rig.device), "inline PTX")) return;
  const auto bits = rig.output<unsigned>(64);
  const auto sums = rig.output<float>(64);
  const auto products = rig.output<long long>(64);
  const Program program =
      Program::from_source(rig.device, source, {.compiler = Compiler::crosswarp});
  rig.launch(program.kernel("assembled"), {.grid = 1, .block = 64},
             rig.upload(tabulate<float>(128, [](int i) { return i; })), bits, sums, products);

  rig.expect(bits, tabulate<unsigned>(64, [](int i) {
               int reversed = 0;
               for (int bit = 0; bit < 5; ++bit) reversed |= (i >> bit & 1) << (4 - bit);
               return reversed + i % 2 * 256;
             }));
  rig.expect(sums, tabulate<float>(64, [](int i) { return 4 * i + 1; }));
  rig.expect(products, tabulate<long long>(64, [](int i) { return i * -2000000000LL; }));
}

DEVICE_TEST("inline PTX costs other devices only the kernel that has it") {
  const Program program = Program::from_source(rig.device, source, {.name = "assembled.cu"});
  std::string refusal;
  try {
    program.kernel("assembled").prepare(64);
  } catch (const CompileError& error) {
    refusal = error.what();
  }
  INFO(refusal);
  CHECK(refusal.starts_with("assembled.cu:") == !reads_ptx(rig.device));
  CHECK((refusal.find("inline PTX") != std::string::npos) == !reads_ptx(rig.device));

  const auto out = rig.output<unsigned>(1);
  rig.launch(program.kernel("plain"), {.grid = 1, .block = 1}, out);
  rig.expect(out, {7});
}

}  // namespace
}  // namespace crosswarp::conformance
