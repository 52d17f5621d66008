// What the environment sets: the trace, the cache and the limits of a compile.

#include <map>
#include <nlohmann/json.hpp>

#include "tests/cli/workspace.hpp"

namespace crosswarp::cli {
namespace {

using Json = nlohmann::json;

const std::string small_run =
    " crosswarp run arguments.cu saxpy --grid 2 --block 4 n=8 a=2 x=iota:8 y=zeros:8 ";

std::vector<Json> spans_named(const Json& trace, const std::string& name) {
  std::vector<Json> spans;
  for (const Json& event : trace.at("traceEvents")) {
    if (event.at("name") == name) spans.push_back(event);
  }
  return spans;
}

TEST_CASE("a trace has the compiles, and each device's copies and launches in order") {
  const Workspace folder;
  const std::size_t devices =
      Json::parse(folder.succeed("devices --json").last_line()).at("devices").size();
  const std::string all = "--device all --repeat 300 --save y=y.npy";
  REQUIRE(folder.shell("CROSSWARP_TRACE=out.json" + small_run + all).status == 0);
  const Json trace = Json::parse(folder.read("out.json"));
  CHECK(spans_named(trace, "process_name").size() == devices + 1);
  CHECK(spans_named(trace, "parse arguments.cu").size() >= devices);
  CHECK(spans_named(trace, "build saxpy").size() == devices);
  CHECK(spans_named(trace, "write").at(0).at("args").at("bytes").get<int>() == 32);
  CHECK(spans_named(trace, "read").size() >= devices);
  const std::vector<Json> launches = spans_named(trace, "saxpy");
  REQUIRE(launches.size() == 301 * devices);
  CHECK(launches[0].at("args").at("grid").get<std::string>() == "2");

  std::map<std::pair<int, int>, double> ends;
  double busy = 0;
  for (const Json& launch : launches) {
    double& end = ends[{launch.at("pid").get<int>(), launch.at("tid").get<int>()}];
    REQUIRE(launch.at("ts").get<double>() >= end - 0.01);
    REQUIRE(!launch.at("args").contains("timed"));
    end = launch.at("ts").get<double>() + launch.at("dur").get<double>();
    busy += launch.at("dur").get<double>();
  }
  CHECK(ends.size() == devices);
  CHECK(busy > 0);
}

TEST_CASE("a trace keeps any name as text, outlives a failure, and names a path that is wrong") {
  const Workspace folder;
  folder.write("a\"\\\t\xE9é.cu", "oops");
  CHECK(folder
            .shell("CROSSWARP_TRACE=%p.json crosswarp compile a*é.cu --target ptx || cat "
                   "[0-9]*.json >out.json")
            .status == 0);
  CHECK(spans_named(Json::parse(folder.read("out.json")), "parse a\"\\\t\uFFFDé.cu").size() == 1);
  const Outcome outcome = folder.shell("CROSSWARP_TRACE=absent/out.json" + small_run);
  CHECK(outcome.status == 1);
  check_mentions(outcome.errors, "cannot write a trace to absent/out.json");
}

TEST_CASE("cache shows the entries, clears only them, and says why a folder is not used") {
  const Workspace folder;
  const auto cache = [&](const std::string& words) {
    return Json::parse(
        folder.shell("CROSSWARP_CACHE_DIR=c crosswarp cache --json " + words).output);
  };
  CHECK(cache("").at("entries").get<int>() == 0);
  REQUIRE(folder.shell("CROSSWARP_CACHE_DIR=c" + small_run).status == 0);
  const Json filled = cache("show");
  CHECK(filled.at("entries").get<int>() >= 2);
  CHECK(filled.at("bytes").get<int>() == std::stoi(folder.shell("cat c/* | wc -c").output));
  CHECK(filled.at("problem").is_null());
  folder.write("c/notes.txt", "mine");
  CHECK(cache("clear").at("bytes").get<int>() == 0);

  REQUIRE(folder.shell("chmod 777 c && CROSSWARP_CACHE_DIR=c" + small_run).status == 0);
  CHECK(folder.shell("ls c").output == "notes.txt\n");
  check_mentions(cache("").at("problem").get<std::string>(), "other users can write");
  folder.fail("cache burn", 2, {"burn", "clear"});
}

TEST_CASE("a source that is too large, too slow or too hungry is refused, and the limit named") {
  const Workspace folder;
  folder.write("large.cu", std::string((16 << 20) + 1, ' '));
  folder.fail("compile large.cu --target ptx", 1, {"large.cu is larger than the 16 MiB"});

  std::string doubling = "#define A0 1,\n";
  for (int level = 1; level <= 40; ++level) {
    const std::string half = " A" + std::to_string(level - 1);
    doubling += "#define A" + std::to_string(level) + half + half + "\n";
  }
  folder.write("endless.cu", doubling + "__device__ int table[] = {A40};\n");
  const std::pair<std::string, std::string> settings[] = {
      {"CROSSWARP_COMPILE_SECONDS=1", "endless.cu was stopped after 1 second"},
      {"CROSSWARP_COMPILE_MIB=32", "endless.cu was stopped at 32 MiB"},
      {"CROSSWARP_COMPILE_MIB=1G", "CROSSWARP_COMPILE_MIB takes a whole number"}};
  for (const auto& [setting, message] : settings) {
    const Outcome outcome = folder.shell(setting + " crosswarp compile endless.cu --target ptx");
    CHECK(outcome.status == 1);
    check_mentions(outcome.errors, message);
  }
}

}  // namespace
}  // namespace crosswarp::cli
