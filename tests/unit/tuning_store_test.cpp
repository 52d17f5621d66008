// The tuning file: its version, its damage and its rival writers.
#include "core/tuning_store.hpp"

#include <crosswarp/gemm.hpp>
#include <crosswarp/transpose.hpp>
#include <crosswarp/tune.hpp>

#include <clocale>
#include <numeric>
#include <thread>

#include "kernels/tunable.hpp"
#include "tests/expect_error.hpp"
#include "tests/temporary_folder.hpp"

namespace crosswarp::tests {
namespace {

using core::refresh_tuning;
using core::store_choice;
using core::tuned_choice;

struct Stored {
  TemporaryFolder folder;
  Configured configured{{.cache_dir = folder.path()}};
  Device device = Device::select("cpu");

  void replace(const std::string& path, const std::string& text) const {
    folder.write(std::filesystem::path(path).filename().string(), text);
    refresh_tuning(device);
  }
  std::string read(const std::string& path) const {
    return folder.read(std::filesystem::path(path).filename().string());
  }
};

TEST_CASE_FIXTURE(Stored, "a choice is kept for its device alone, until it is forgotten") {
  store_choice(device, "gemm", "small");
  store_choice(device, "gemm", "large, 2");
  refresh_tuning(device);
  CHECK(tuned_choice(device, "gemm") == "large, 2");
  CHECK(tuned_choice(device, "scan") == "");
  CHECK(tuned_choice(Device::select("cpu/isa=sse2"), "gemm") == "");
  forget_tuning(device);
  CHECK(tuned_choice(device, "gemm") == "");
  CHECK(folder.files_in("").empty());
}

TEST_CASE_FIXTURE(Stored, "damage never changes a choice, and costs only the lines that it hits") {
  store_choice(device, "a", "first");
  const std::string path = store_choice(device, "b", "second");
  const std::string whole = read(path);
  for (std::size_t at = 0; at < whole.size(); ++at) {
    std::string altered = whole;
    altered[at] ^= 1;
    for (const std::string& text : {altered, whole.substr(0, at)}) {
      replace(path, text);
      CHECK((tuned_choice(device, "a") == "first" || tuned_choice(device, "a").empty()));
      CHECK((tuned_choice(device, "b") == "second" || tuned_choice(device, "b").empty()));
      if (at >= whole.find("b\t")) CHECK(tuned_choice(device, "a") == "first");
    }
  }
  replace(path, std::string("\0\t\t\n\xff", 5));
  CHECK(store_choice(device, "a", "third") == path);
  CHECK(tuned_choice(device, "a") == "third");
}

TEST_CASE_FIXTURE(Stored, "a file of another version is ignored") {
  const std::string path = store_choice(device, "a", "first");
  std::string text = read(path);
  REQUIRE(text.starts_with("crosswarp tuning 1\n"));
  replace(path, text.insert(text.find('\n'), "0"));
  CHECK(tuned_choice(device, "a") == "");
}

// The lock belongs to each writer's own descriptor, so threads race just as processes do.
TEST_CASE_FIXTURE(Stored, "rival writers lose none of each other's choices") {
  const auto problem = [](int writer, int round) { return std::to_string(100 * writer + round); };
  {
    std::vector<std::jthread> writers;
    for (int writer = 0; writer < 8; ++writer) {
      writers.emplace_back([&, writer] {
        for (int round = 0; round < 10; ++round)
          store_choice(device, problem(writer, round), "won");
      });
    }
  }
  refresh_tuning(device);
  for (int i = 0; i < 80; ++i) CHECK(tuned_choice(device, problem(i / 10, i % 10)) == "won");
  CHECK(folder.files_in("").size() == 1);
}

TEST_CASE_FIXTURE(Stored, "without a folder that can be written, a choice lasts in memory") {
  configure({.cache_dir = folder.write("a file", "") + "/below"});
  CHECK(store_choice(device, "a", "first") == "");
  refresh_tuning(device);
  CHECK(tuned_choice(device, "a") == "first");
}

TEST_CASE_FIXTURE(Stored, "a winner from aligned data serves odd strides and offsets") {
  int stored = 0;
  for (const kernels::Tunable& tunable : kernels::library_tunables(device)) {
    if (tunable.problem != "gemm f32" && tunable.problem != "transpose") continue;
    store_choice(device, tunable.problem, tunable.candidates.back());
    store_choice(device, tunable.problem + ": " + tunable.candidates.back(), "1");
    ++stored;
  }
  REQUIRE(stored == 2);

  constexpr std::size_t side = 19;
  constexpr std::size_t leading = 21;
  std::vector<float> values(1 + side * leading);
  std::iota(values.begin(), values.end(), 0.0F);
  const Queue queue(device);
  const Matrix a = Matrix(queue.upload(values).slice(1, side * leading), side, side).ld(leading);
  const Buffer<float> turned = Buffer<float>(device, 3 + side * side).slice(3, side * side);
  const Buffer<float> product = Buffer<float>(device, 1 + side * side).slice(1, side * side);
  transpose(queue, a, Matrix(turned, side, side));
  gemm(queue, a, Matrix(turned, side, side), Matrix(product, side, side),
       {.provider = Provider::shared});

  std::vector<float> wanted(side * side);  // Whole numbers below 2^24, so exact in any order.
  for (std::size_t cell = 0; cell < wanted.size(); ++cell) {
    const float* const row = &values[1 + cell / side * leading];
    wanted[cell] = std::inner_product(row, row + side, &values[1 + cell % side * leading], 0.0F);
  }
  CHECK(queue.download(product) == wanted);
}

TEST_CASE_FIXTURE(Stored, "a share is read alike under a locale with a decimal comma") {
  struct Comma : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
  };
  const std::locale before = std::locale::global(std::locale(std::locale::classic(), new Comma));
  std::setlocale(LC_NUMERIC, "de_DE.UTF-8");  // The C library's too, where it is installed.
  store_choice(device, "gemm: small", "0.250");
  CHECK(kernels::tuned_share(device, "gemm", "small") == 0.25);
  CHECK(kernels::tuned_share(device, "gemm", "large") == 0);
  std::locale::global(before);
}

}  // namespace
}  // namespace crosswarp::tests
