// `crosswarp run`: every form of VALUE, saving, repeating, and arguments that do not fit.

#include <algorithm>

#include "tests/cli/workspace.hpp"

namespace crosswarp::cli {
namespace {

using Floats = std::vector<float>;

const std::string saxpy = "run arguments.cu saxpy --grid 2 --block 2 ";
const std::string weigh = "run arguments.cu weigh --grid 1 --block 2 --shared 32 ";
const std::string unpack =
    "run arguments.cu unpack --grid 1 --block 1 flag=true small=-128 wide=18446744073709551615 "
    "absent=null arg8=0 seen=zeros:8 ";

TEST_CASE("a saved array has the shape that it came with, and the first launch's results") {
  const Workspace folder;
  folder.write_array<float>("y=0:1.npy", {10, 20, 30, 40}, {2, 2});
  const Outcome outcome = folder.succeed(
      saxpy + "y=y=0:1.npy -D 'OFFSET=(2*50)' n=3 --save y=out.npy a=-0.5 --repeat 3 x=iota:4");
  CHECK(folder.read_array<float>("out.npy") == Floats{110, 119.5, 129, 40});
  CHECK(decode_npy(folder.read("out.npy"), "out.npy").shape == std::vector<std::uint64_t>{2, 2});
  check_mentions(outcome.output, "y = [110, 119.5, 129, 40]");
}

TEST_CASE("a kernel that crashes the CPU is a failure that points to the checker") {
  const Workspace folder;
  const Outcome outcome = folder.shell(
      "crosswarp run arguments.cu saxpy --grid 64 --block 64 n=4096 a=1 x=null y=null --json");
  CHECK(outcome.status == 1);
  check_mentions(outcome.errors, "crashed while saxpy ran");
  check_mentions(outcome.errors, "--device check");
  check_mentions(outcome.last_line(), R"({"error":{"code":"kernel_failed")");
}

TEST_CASE("random values lie in [0, 1), and depend on the name alone") {
  const Workspace folder;
  const std::string words = saxpy + "n=0 a=0 x=random:1000 y=random:1000 ";
  folder.succeed(words + "--save x=x.npy --save y=y.npy");
  folder.succeed(words + "--save x=again.npy");
  const Floats x = folder.read_array<float>("x.npy");
  REQUIRE(x.size() == 1000);
  const auto [least, most] = std::ranges::minmax(x);
  CHECK((least >= 0 && least < 0.02f && most > 0.98f && most < 1));
  CHECK(x == folder.read_array<float>("again.npy"));
  CHECK(x != folder.read_array<float>("y.npy"));
}

TEST_CASE("scalars, lists, structs and null arrive as they were given") {
  const Workspace folder;
  folder.write_array<short>("pair.npy", {-3, 0, 5, 1});
  folder.write("pairs.bin", std::string(12, '\0') + std::string("\x07\0\0\0", 4));
  folder.succeed(unpack + "both=1,-2 pair=pair.npy pairs=pairs.bin --save seen=seen.npy");
  CHECK(folder.read_array<long long>("seen.npy") ==
        std::vector<long long>{1, -128, -1, -2, -3, 0x10005, 7, 1});

  folder.write_array<int>("three.npy", {1, 2, 3});
  folder.fail(unpack + "both=1,2 pair=three.npy pairs=pairs.bin", 1,
              {"(pair)", "8 bytes", "has 12"});
  folder.fail(unpack + "both=1,2 pair=pair.npy pairs=three.npy", 1, {"multiple of 8 bytes"});
  folder.fail(unpack + "both=1 pair=pair.npy pairs=pairs.bin", 1, {"(both)", "2 numbers"});
}

TEST_CASE("variables are set and saved by name, and vectors count as one element") {
  const Workspace folder;
  folder.succeed(weigh + "quads=iota:2 weights=2,3 launches=40 --repeat 2 --save quads=quads.npy " +
                 "--save launches=launches.npy");
  CHECK(folder.read_array<int>("quads.npy") == std::vector{8, 15, 6, 7, 0, 3, 2, 3});
  CHECK(folder.read_array<int>("launches.npy") == std::vector{41});
  folder.fail(weigh + "quads=iota:2 weights=1,2,3,4,5", 1, {"weights", "4 numbers", "has 5"});
}

TEST_CASE("a template's instance runs") {
  const Workspace folder;
  folder.succeed(
      "run arguments.cu 'negate<short>' --grid 1 --block 3 values=iota:3 --save values=v.npy");
  CHECK(folder.read_array<short>("v.npy") == std::vector<short>{0, -1, -2});
}

TEST_CASE("an OpenCL C kernel takes local memory, on a grid that counts blocks") {
  const Workspace folder;
  const std::string words =
      "run local_sum.cl local_sum --grid 2 --block 4 values=iota:8 sums=zeros:2 ";
  folder.succeed(words + "staged=local:4 --save sums=sums.npy");
  CHECK(folder.read_array<int>("sums.npy") == std::vector{6, 22});
  folder.fail(words + "staged=zeros:4", 1, {"(staged)", "local:N"});
}

TEST_CASE("a wrong name or value is named, with what is on offer") {
  const Workspace folder;
  const std::string signature = "(int n, float a, const float* x, float* y)";
  folder.fail(saxpy + "n=4 x=iota:4", 1, {"no value is given for a, y", signature});
  folder.fail(saxpy + "n=4 alpha=1 x=iota:4 y=iota:4", 1, {"alpha", signature, "weights"});

  const std::string but_x = saxpy + "n=4 a=1 y=zeros:4 ";
  folder.write_array<double>("doubles.npy", {1, 2, 3, 4});
  folder.fail(but_x + "x=doubles.npy", 1, {"argument 3 (x) is const float*", "float32", "float64"});
  folder.write("short.npy", folder.read("doubles.npy").substr(0, 140));
  folder.fail(but_x + "x=short.npy", 1, {"short.npy is cut short"});
  folder.fail(but_x + "x=absent.npy", 1, {"absent.npy", "No such file"});
  folder.fail(but_x + "x=3", 1, {"zeros:N", "'3'"});
  folder.fail(but_x + "x=ones:4", 1, {"zeros:N", "'ones:4'"});
  folder.fail(but_x + "x=zeros:-4", 1, {"whole number", "'-4'"});
  folder.fail(but_x + "x=zeros:4611686018427387904", 1, {"too large"});
  folder.fail(but_x + "x=iota:4 --save a=a.npy", 1, {"no array called a", "x, y"});
  folder.fail(saxpy + "n=2.5 a=1 x=iota:4 y=iota:4", 1, {"argument 1 (n) is int", "2.5"});
  folder.fail(saxpy + "n=4 a=1,5 x=iota:4 y=iota:4", 1, {"1 number", "1,5"});
}

TEST_CASE("a wrong file, kernel, block, device or compiler is named") {
  const Workspace folder;
  folder.write("broken.cu", "__global__ void broken() {\n  oops;\n}\n");
  folder.fail("run broken.cu broken --grid 1 --block 1", 1, {"broken.cu:2", "oops"});
  folder.fail("run absent.cu saxpy --grid 1 --block 1", 1, {"absent.cu"});
  folder.fail("run arguments.cu daxpy --grid 1 --block 1", 1, {"daxpy", "saxpy", "negate"});
  folder.fail("run arguments.cu run --grid 1 --block 2048", 1, {"2048", "1024"});
  folder.fail("run arguments.cu run --grid 1 --block 1 --device abacus", 1, {"abacus", "cpu"});
  const Outcome outcome = folder.shell(
      "CROSSWARP_CC=/absent/cc CROSSWARP_CACHE_DIR=empty crosswarp run broken.cu broken --grid 1 "
      "--block 1");
  CHECK(outcome.status == 1);
  check_mentions(outcome.errors, "/absent/cc");
}

TEST_CASE("a run that fails leaves the old file, and a bad destination is found first") {
  const Workspace folder;
  folder.write("out.npy", "old");
  folder.fail(saxpy + "n=4 a=1 x=iota:4 y=iota:4 --shared 999999999 --save y=out.npy", 1,
              {"shared"});
  CHECK(folder.read("out.npy") == "old");
  folder.fail("run absent.cu saxpy --grid 1 --block 1 --save y=absent/out.npy", 1,
              {"cannot write absent/out.npy"});

  REQUIRE(folder.shell("ln -s out.npy link.npy").status == 0);
  folder.succeed(saxpy + "n=2 a=1 x=iota:2 y=iota:2 --save y=link.npy");
  CHECK(folder.read_array<float>("out.npy") == Floats{0, 2});
  CHECK(folder.shell("ls").output == "arguments.cu\nlink.npy\nlocal_sum.cl\nout.npy\n");
}

}  // namespace
}  // namespace crosswarp::cli
