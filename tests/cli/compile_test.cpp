// `crosswarp compile`: one valid file for one kernel or for all.

#include "tests/cli/workspace.hpp"

namespace crosswarp::cli {
namespace {

int occurrences(const std::string& text, const std::string& part) {
  int count = 0;
  for (auto at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

TEST_CASE("all kernels but templates become one PTX module") {
  const Workspace folder;
  CHECK(folder.succeed("compile arguments.cu --target ptx -o all.ptx").output.empty());
  CHECK(occurrences(folder.read("all.ptx"), ".entry ") == 4);
  CHECK(occurrences(folder.read("all.ptx"), ".version ") == 1);
  const Outcome assembled = folder.shell("ptxas -arch=sm_80 all.ptx");
  constexpr int not_installed = 127;
  if (assembled.status == not_installed) {
    MESSAGE("skipped assembling the module: there is no ptxas on the path");
  } else {
    CHECK_MESSAGE(assembled.status == 0, assembled.errors);
  }
}

TEST_CASE("the OpenCL C of all kernels is one valid source") {
  const Workspace folder;
  folder.succeed("compile arguments.cu --target opencl --block 8,8 -o all.cl");
  check_mentions(folder.succeed("compile all.cl --target ptx --json -o all.ptx").last_line(),
                 "saxpy");
  CHECK(occurrences(folder.read("all.ptx"), ".entry ") == 4);
}

TEST_CASE("a named kernel is compiled alone, for every target") {
  const Workspace folder;
  for (const std::string target : {"ptx", "opencl", "opencl-amd", "opencl-nvidia"}) {
    const std::string code =
        folder.succeed("compile arguments.cu 'negate<int>' --target " + target).output;
    check_mentions(code, "negate");
    CHECK(occurrences(code, "saxpy") == 0);
  }
  folder.succeed("compile arguments.cu saxpy --target cpu -o saxpy.so");
  CHECK(folder.read("saxpy.so").starts_with("\177ELF"));
}

TEST_CASE("a barrier in emitted OpenCL C names both fences") {
  const Workspace folder;
  folder.write(
      "relay.cu",
      "__global__ void relay(int* p) {\n"
      "  p[threadIdx.x] = 1; __syncthreads(); p[64 + threadIdx.x] = p[63 - threadIdx.x];\n}\n");
  for (const std::string target : {"opencl", "opencl-amd", "opencl-nvidia"}) {
    const std::string code =
        folder.succeed("compile relay.cu --block 64 --target " + target).output;
    INFO(code);
    const int full = occurrences(code, "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)");
    CHECK(full >= 1);
    CHECK(full == occurrences(code, "barrier(CLK_"));
  }
}

TEST_CASE("native code for several kernels is an archive, and never reaches the terminal") {
  const Workspace folder;
  folder.succeed("compile arguments.cu --target cpu -o all.a");
  CHECK(folder.shell("ar t all.a").output == "1.so\n2.so\n3.so\n4.so\n");
  check_mentions(folder.succeed("compile arguments.cu saxpy --target cpu").output, "-o saves");
}

TEST_CASE("headers are found through -I, and a file without kernels is an error") {
  const Workspace folder;
  REQUIRE(folder.shell("mkdir 'my headers'").status == 0);
  folder.write("my headers/fill.cuh",
               "#if FILL\n__global__ void fill(int* p) { *p = 1; }\n#endif\n");
  folder.write("main.cu", "#include <fill.cuh>\n");
  check_mentions(folder.succeed("compile -I 'my headers' -DFILL main.cu --target ptx").output,
                 "fill");
  folder.fail("compile -I 'my headers' main.cu --target ptx -o none.ptx", 1, {"no kernel"});
  CHECK(folder.shell("test -e none.ptx").status == 1);
}

}  // namespace
}  // namespace crosswarp::cli
