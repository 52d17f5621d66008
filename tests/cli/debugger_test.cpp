// Kernels under gdb.

#include "tests/cli/workspace.hpp"

namespace crosswarp::cli {
namespace {

constexpr std::string_view debugged_source = R"(struct Pair { int low, high; };
__device__ int mix(Pair pair, int weight) {
  int sum = pair.low + weight * pair.high;
  return sum;
}
__global__ void k(int* out, int n) {
  __shared__ int tile[64];
  int twice = 2 * threadIdx.x;
  float steps[3] = {0.5f, float(n), float(threadIdx.x)};
  tile[threadIdx.x] = twice;
  __syncthreads();
  Pair pair{twice, tile[63 - threadIdx.x]};
  out[blockIdx.x * 64 + threadIdx.x] = mix(pair, n) + steps[2];
}
)";
const std::string debugged_launch =
    "run k.cu k --debug --device cpu/threads=1 --grid 2 --block 64 out=zeros:128 n=3 --save "
    "out=out.npy";

TEST_CASE("debugging leaves a kernel's results as they are") {
  const Workspace folder;
  folder.write("k.cu", debugged_source);
  folder.succeed(debugged_launch);
  std::vector<int> wanted;
  for (int i = 0; i < 128; ++i) wanted.push_back(3 * (i % 64) + 6 * (63 - i % 64));
  CHECK(folder.read_array<int>("out.npy") == wanted);
}

TEST_CASE("gdb stops at a line, and shows the thread's variables" *
          doctest::test_suite("debugger")) {
  const Workspace folder;
  if (folder.shell("gdb -batch -ex run true | grep -q 'exited normally'").status != 0) {
    MESSAGE("skipped: gdb is missing, or may not trace a process here");
    return;
  }
  folder.write("k.cu", debugged_source);
  folder.write("commands", R"(set breakpoint pending on
break k.cu:13 if threadIdx.x == 5 && blockIdx.x == 1
run
info args
info locals
print tile[58]
delete
break k.cu:4
continue
print threadIdx
print sum
backtrace 2
kill
)");
  const Outcome outcome =
      folder.shell("gdb -nx -batch -x commands --args crosswarp " + debugged_launch);
  for (const char* shown :
       {"n = 3\n", "twice = 10\n", "steps = {0.5, 3, 5}", "pair = {low = 10, high = 116}",
        "blockDim = {x = 64, y = 1, z = 1}", "$1 = 116\n", "$2 = {x = 5, y = 0, z = 0}",
        "$3 = 358\n", "n=3) at k.cu:13"}) {
    check_mentions(outcome.output, shown);
  }
}

}  // namespace
}  // namespace crosswarp::cli
