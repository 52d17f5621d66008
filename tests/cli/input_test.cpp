// Files as editors and file systems leave them, and the library as the linker leaves it.

#include "tests/cli/workspace.hpp"

namespace crosswarp::cli {
namespace {

/// With a byte-order mark, CRLF, and comments in Latin-1, EUC-KR and UTF-8.
std::string as_saved_on_windows(std::string_view text) {
  std::string saved = "\xEF\xBB\xBF// caf\xE9\r\n/* \xC4\xBF\xB3\xCE */ // 커널\r\n";
  for (const char letter : text) saved += letter == '\n' ? "\r\n" : std::string(1, letter);
  return saved;
}

TEST_CASE("sources and headers run on every device, whatever their encoding, line ends and path") {
  const Workspace folder;
  const std::string place = "my \"kérnels\" \\ 한글";
  REQUIRE(folder.shell("mkdir '" + place + "'").status == 0);
  folder.write(place + "/a header.h", as_saved_on_windows("#define VALUE(x) \\\n  (x + 40)"));
  const std::pair<std::string, std::string> kernels[] = {
      {"/a b.cu", "__global__ void k(int* out) { out[threadIdx.x] = VALUE(threadIdx.x); }"},
      {"/a b.cl",
       "kernel void k(global int* out) { int i = get_local_id(0); out[i] = VALUE(i); }"}};
  for (const auto& [name, text] : kernels) {
    folder.write(place + name, as_saved_on_windows("#include \"a header.h\"\n" + text));
    folder.succeed("run '" + place + name +
                   "' k --grid 1 --block 2 out=zeros:2 --save 'out=o ut.npy' --device all");
    CHECK(folder.read_array<int>("o ut.npy") == std::vector{40, 41});
  }
  folder.write("wrong.cu", as_saved_on_windows("\n__global__ void k() { oops; }"));
  folder.fail("compile wrong.cu --target ptx", 1, {"wrong.cu:4", "oops"});
}

TEST_CASE("a save that runs out of room leaves the old file whole, and no other") {
  const Workspace folder;
  folder.write("out.npy", "old");
  const Outcome outcome = folder.shell(
      "trap '' XFSZ; ulimit -f 1024; crosswarp run arguments.cu saxpy --grid 1 --block 4 n=4 a=2 "
      "x=iota:4 y=zeros:1000000 --save y=out.npy");
  CHECK(outcome.status == 1);
  check_mentions(outcome.errors, "cannot write out.npy");
  CHECK(folder.read("out.npy") == "old");
  CHECK(folder.shell("ls out*").output == "out.npy\n");
}

TEST_CASE("the library exports only its own symbols, and needs no LLVM and no driver") {
  const Workspace folder;
  const std::string library = " \"$(dirname \"$(command -v crosswarp)\")/../lib/libcrosswarp.so\"";
  const std::string symbols = "nm --dynamic --defined-only --demangle" + library;
  check_mentions(folder.shell(symbols).output, "crosswarp::v0::configure");
  CHECK(folder.shell(symbols + " | grep -vE '^\\w+ \\w ([a-z ]+ for )?crosswarp::v0::'").output ==
        "");
  const std::string needed = folder.shell("readelf --dynamic" + library + " | grep NEEDED").output;
  check_mentions(needed, "libc.so");
  for (const char* name : {"LLVM", "clang", "cuda", "cublas", "nvrtc", "OpenCL", "blas"}) {
    CHECK_MESSAGE(needed.find(name) == std::string::npos, needed);
  }
}

}  // namespace
}  // namespace crosswarp::cli
