// The AMD flavour of OpenCL C, compiled to code objects by Clang with ROCm's device libraries.
#include <doctest/doctest.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include "tests/compiler/compile_source.hpp"
#include "tests/compiler/every_kernel.hpp"
#include "tests/compiler/tools.hpp"

namespace crosswarp::tests {
namespace {

using llvm::StringRef;

const protocol::Target amd{.kind = protocol::TargetKind::opencl,
                           .flavour = protocol::OpenclFlavour::amd};

struct Gpu {
  std::string name;
  std::string matrix_instruction;  ///< Empty for a GPU that has none.
};
const Gpu gpus[] = {{"gfx90a", "v_mfma_"}, {"gfx1030", ""}, {"gfx1100", "v_wmma_"}};

/// Kernels as one file, which spares each the start of a compiler.
struct Collection {
  explicit Collection(const std::vector<NamedBuild>& builds) {
    for (const NamedBuild& build : builds) {
      INFO(build.name);
      const protocol::KernelCode code = built(build.request);
      if (names.emplace(code.entry, build.name).second) source += code.code;
    }
  }

  std::map<std::string, std::string> names;  ///< By entry.
  std::string source;
};

class Toolchain {
 public:
  Toolchain() {
    if (!clang_ || !readelf_ || !objdump_ || !assembler_ || !libraries_) return;
    std::error_code error;
    for (llvm::sys::fs::directory_iterator file(*libraries_, error), end; !error && file != end;
         file.increment(error)) {
      error = llvm::sys::fs::create_link(file->path(),
                                         folder_.path(llvm::sys::path::filename(file->path())));
    }
    REQUIRE_FALSE(error);
    // The libraries of ROCm 5.2 serve gfx1100, but lack the file that names it.
    const std::string version = folder_.path("oclc_isa_version_1100.bc");
    if (!llvm::sys::fs::exists(version)) {
      const std::string text = folder_.write("version.ll", R"(
        target triple = "amdgcn-amd-amdhsa"
        @__oclc_ISA_version = linkonce_odr protected addrspace(4) constant i32 11000)");
      run(*assembler_, {text, "-o", version});
    }
    is_complete = true;
  }

  void compile(const Collection& kernels, const Gpu& gpu, const std::string& optimisation) const {
    run(*clang_, {"-cl-std=CL1.2", "-cl-fp32-correctly-rounded-divide-sqrt", "-w", optimisation,
                  "--target=amdgcn-amd-amdhsa", "-mcpu=" + gpu.name,
                  "--rocm-device-lib-path=" + folder_.path(""),
                  folder_.write("kernels.cl", kernels.source), "-o", object_});
  }

  std::string metadata() const { return run(*readelf_, {"--notes", object_}); }

  std::string instructions(const std::string& entry) const {
    return run(*objdump_, {"--disassemble-symbols=" + entry, object_});
  }

  bool is_complete = false;

 private:
  static std::string run(const std::string& tool, const std::vector<std::string>& arguments) {
    const ToolResult result = run_tool(tool, arguments);
    REQUIRE_MESSAGE(result.status == 0, result.output);
    return result.output;
  }

  std::optional<std::string> clang_ = find_tool("clang-19");
  std::optional<std::string> readelf_ = find_tool("llvm-readelf-19");
  std::optional<std::string> objdump_ = find_tool("llvm-objdump-19");
  std::optional<std::string> assembler_ = find_tool("llvm-as-19");
  std::optional<std::string> libraries_ =
      find_folder("rocm-device-libs",
                  {"/usr/lib/x86_64-linux-gnu/amdgcn/bitcode",
                   "/usr/lib/llvm-17/lib/clang/17/amdgcn/bitcode", "/opt/rocm/amdgcn/bitcode"});
  ScratchFolder folder_;
  std::string object_ = folder_.path("kernels.co");
};

/// A number in a kernel's metadata, whose keys are sorted. `key` must follow ".name".
unsigned figure(StringRef metadata, const std::string& entry, const std::string& key) {
  const StringRef kernel = metadata.split(" " + entry + "\n").second;
  unsigned value = 0;
  REQUIRE_FALSE(kernel.split(key + ":").second.ltrim().take_until(isspace).getAsInteger(10, value));
  return value;
}

TEST_CASE("every conformance kernel compiles for each GPU") {
  const Toolchain toolchain;
  if (!toolchain.is_complete) return;
  const Collection kernels(conformance_builds(amd));
  for (const Gpu& gpu : gpus) {
    INFO(gpu.name);
    toolchain.compile(kernels, gpu, "-O1");
    CHECK(count_of(toolchain.metadata(), ".vgpr_count:") == kernels.names.size());
  }
}

TEST_CASE("every library kernel fits the registers, and multiplies tiles on the matrix units") {
  const Toolchain toolchain;
  if (!toolchain.is_complete) return;
  const Collection kernels(library_builds(amd));
  for (const Gpu& gpu : gpus) {
    toolchain.compile(kernels, gpu, "-O3");
    const std::string metadata = toolchain.metadata();
    for (const auto& [entry, name] : kernels.names) {
      INFO(gpu.name, " ", name);
      CHECK(figure(metadata, entry, ".private_segment_fixed_size") == 0);
      CHECK(figure(metadata, entry, ".vgpr_spill_count") == 0);
      if (!gpu.matrix_instruction.empty() && name.starts_with("gemm_tensor<")) {
        CHECK(count_of(toolchain.instructions(entry), gpu.matrix_instruction) > 0);
      }
    }
  }
}

TEST_CASE("halves are converted by the GPU's own instructions") {
  const Toolchain toolchain;
  if (!toolchain.is_complete) return;
  const protocol::ParseRequest request{.source = R"(
    #include <cuda_fp16.h>
    __global__ void trade(half* narrow, float* wide) {
      const float old = *narrow;
      *narrow = *wide, *wide = old;
    })",
                                       .target = amd};
  const Collection kernels({{"trade", build_request(request, {{64, 1, 1}})}});
  toolchain.compile(kernels, gpus[0], "-O3");
  const std::string instructions = toolchain.instructions(kernels.names.begin()->first);
  CHECK(count_of(instructions, "v_cvt_f32_f16") == 1);
  CHECK(count_of(instructions, "v_cvt_f16_f32") == 1);
}

}  // namespace
}  // namespace crosswarp::tests
