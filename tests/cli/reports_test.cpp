// `crosswarp occupancy`, `bench` and `tune`.

#include <nlohmann/json.hpp>

#include "tests/cli/workspace.hpp"

namespace crosswarp::cli {
namespace {

using Json = nlohmann::json;

TEST_CASE("occupancy counts the units that a grid leaves idle") {
  const Workspace folder;
  const std::string saxpy = "occupancy arguments.cu saxpy --device cpu/threads=68 ";
  check_mentions(folder.succeed(saxpy + "--grid 4").output, "4 blocks on 68 workers: 64 idle");
  const Json entry =
      Json::parse(folder.succeed(saxpy + "--grid 2,2 --block 10,10 --json").last_line())
          .at("occupancy")
          .at(0);
  CHECK(entry.at("idle_units").get<int>() == 64);
  CHECK(entry.at("warps").get<int>() == 4);
  CHECK(entry.at("threads").get<int>() == 100);
  check_mentions(folder.succeed(saxpy + "--block 256 --shared 99999999").output, "0 blocks");
  folder.fail(saxpy + "--shared 99999999", 1, {"no block fits"});
  folder.fail(saxpy + "--block 2048", 1, {"at most 1024"});
  folder.fail("occupancy arguments.cu absent", 1, {"absent", "saxpy"});
}

TEST_CASE("bench holds each verified result against a ceiling, and draws them") {
  const Workspace folder;
  const Json report = Json::parse(
      folder.succeed("bench gemm reduce transpose --size 65 --plot roof.svg --json").last_line());
  const Json& ceilings = report.at("ceilings").at(0);
  REQUIRE(report.at("results").size() >= 3);
  for (const Json& result : report.at("results")) {
    CHECK(result.at("verified").get<bool>());
    CHECK(result.at("median_ms").get<double>() > 0);
    if (result.at("unit").get<std::string>() != "GB/s") continue;
    CHECK(result.at("share").get<double>() * ceilings.at("memory_gb_per_second").get<double>() ==
          doctest::Approx(result.at("rate").get<double>()));
  }
  const std::string picture = folder.read("roof.svg");
  for (const char* part : {"<svg ", "<circle ", ">transpose<", "GB/s", "</svg>\n"}) {
    check_mentions(picture, part);
  }
  CHECK(picture.find("nan") == std::string::npos);
}

TEST_CASE("bench and tune say what is on offer") {
  const Workspace folder;
  folder.fail("bench fft", 2, {"'fft'", "gemm, reduce"});
  folder.fail("bench --dtype f128", 2, {"'f128'", "f32, f64"});
  folder.fail("bench --plot absent/roof.svg", 1, {"cannot write absent/roof.svg"});
  folder.fail("bench gemm --no-ceilings --size 5000000000", 1, {"5000000000"});
  folder.fail("tune fft", 1, {"'fft'"});
  folder.fail("tune --seconds 0", 2, {"--seconds"});
}

}  // namespace
}  // namespace crosswarp::cli
