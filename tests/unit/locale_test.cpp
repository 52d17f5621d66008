// Text that the library makes in an application whose locale has a decimal comma.
#include <crosswarp/compile.hpp>
#include <crosswarp/queue.hpp>

#include <clocale>
#include <locale>

#include "tests/expect_error.hpp"
#include "tests/temporary_folder.hpp"

namespace crosswarp::tests {
namespace {

/// Holds for C, for C++ and for child processes. It is made here, since few machines have one.
class CommaLocale {
 public:
  CommaLocale() {
    folder_.write("ascii", "<escape_char> /\nCHARMAP\n<U0000>..<U007F> /x00\nEND CHARMAP\n");
    folder_.write(
        "numbers",
        "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \".\"\ngrouping 3\nEND LC_NUMERIC\n");
    // It complains of the other categories, and writes this one all the same.
    const std::string command =
        "cd '" + folder_.path() + "' && localedef -c -f ./ascii -i ./numbers ./comma 2>/dev/null";
    REQUIRE(std::system(command.c_str()) != -1);
    setenv("LOCPATH", folder_.path().c_str(), 1);
    setenv("LC_NUMERIC", "comma", 1);
    std::locale::global(std::locale(std::locale::classic(), "comma", std::locale::numeric));
    std::setlocale(LC_NUMERIC, "comma");
  }
  CommaLocale(const CommaLocale&) = delete;
  CommaLocale& operator=(const CommaLocale&) = delete;
  ~CommaLocale() {
    std::locale::global(std::locale::classic());
    unsetenv("LC_NUMERIC");
    unsetenv("LOCPATH");
  }

 private:
  TemporaryFolder folder_;
};

TEST_CASE("generated code and traces ignore a locale with a decimal comma") {
  const auto generate = [] {
    const TemporaryFolder cache;
    const Configured configured({.cache_dir = cache.path()});
    return compile_source("__global__ void k(float* x) { x[12345] *= 1234.5f; }",
                          {.name = "opencl"})
        .kernels.at(0)
        .code;
  };
  const std::string plain = generate();
  const CommaLocale locale;
  REQUIRE(std::to_string(0.5) == "0,500000");
  CHECK(generate() == plain);

  const TemporaryFolder folder;
  const Configured configured({.trace = folder / "trace.json"});
  Queue(Device::select("cpu")).upload(std::vector<char>(12345));
  const std::string trace = folder.read("trace.json");
  REQUIRE(trace.find("\"bytes\":12345}") != std::string::npos);
  for (const std::string key : {"\"ts\":", "\"dur\":"}) {
    CHECK(trace.at(trace.find_first_not_of("0123456789", trace.find(key) + key.size())) == '.');
  }
}

}  // namespace
}  // namespace crosswarp::tests
