// Exit statuses and JSON, for command lines that are right and wrong.

#include <nlohmann/json.hpp>

#include "tests/cli/workspace.hpp"

namespace crosswarp::cli {
namespace {

using Json = nlohmann::json;

const std::string valid_run =
    "run arguments.cu saxpy --grid 1 --block 4 n=4 a=2 x=iota:4 y=zeros:4 ";

TEST_CASE("help and the version go to standard output") {
  const Workspace folder;
  check_mentions(folder.succeed("--help").output, "compile");
  check_mentions(folder.succeed("run --help").output, "zeros:N");
  check_mentions(folder.succeed("--version").output, "crosswarp 0.");
}

TEST_CASE("a command line that is wrong in itself gives status 2") {
  const Workspace folder;
  folder.fail("", 2, {"devices, run, compile, bundle"});
  folder.fail("launch", 2, {"devices, run, compile, bundle", "'launch'"});
  folder.fail("devices --loud", 2, {"--loud"});
  folder.fail("run arguments.cu saxpy --block 4", 2, {"--grid", "crosswarp run --help"});
  for (const char* grid : {"1,2,3,4", "2x2", "1,", "-1", "4294967296", "1.5"}) {
    folder.fail(std::string("run arguments.cu saxpy --block 4 --grid=") + grid, 2,
                {"X[,Y[,Z]]", grid});
  }
  folder.fail(valid_run + "--repeat many", 2, {"--repeat", "'many'"});
  folder.fail(valid_run + "n=5", 2, {"n is given twice"});
  folder.fail(valid_run + "z", 2, {"NAME=VALUE", "'z'"});
  folder.fail(valid_run + "--save y", 2, {"NAME=OUT.npy"});
  folder.fail(valid_run + "--save x=o.npy --save y=o.npy", 2, {"o.npy twice"});
  folder.fail("compile arguments.cu --target spirv", 2, {"spirv", "opencl-amd"});
}

TEST_CASE("devices lists the CPU, and accounts for every backend") {
  const Workspace folder;
  check_mentions(folder.succeed("devices").output, "cpu:0");
  const Json report = Json::parse(folder.succeed("devices --json").last_line());
  std::string backends;
  for (const Json& device : report.at("devices")) {
    CHECK(!device.at("name").get<std::string>().empty());
    backends += device.at("id").get<std::string>();
  }
  for (const Json& missing : report.at("unavailable")) {
    CHECK(!missing.at("reason").get<std::string>().empty());
    backends += missing.at("backend").get<std::string>();
  }
  for (const char* backend : {"cpu:0", "cuda", "opencl"}) check_mentions(backends, backend);
}

TEST_CASE("JSON has a line of its own, even after half a line from the kernel") {
  const Outcome outcome = Workspace().succeed("run arguments.cu run --grid 1 --block 1 --json");
  check_mentions(outcome.output, "half a line\n");
  const Json run = Json::parse(outcome.last_line()).at("runs").at(0);
  CHECK(run.at("device").get<std::string>() == "cpu:0");
  CHECK(run.at("compile_ms").get<double>() > 0);
  CHECK(run.at("median_ms").get<double>() >= 0);
}

TEST_CASE("a failure ends in JSON too") {
  const Workspace folder;
  folder.write("broken.cu", "__global__ void broken() {\n  oops; // \xE9\n}\n");
  const std::pair<std::string, std::string> failures[] = {
      {"run --json", "usage"},
      {valid_run + "--json --device abacus", "device_not_found"},
      {valid_run + "--json z=1", "invalid_argument"},
      {"run broken.cu broken --grid 1 --block 1 --json", "compile_failed"},
      {"compile absent.cu --target ptx --json", "file_error"}};
  for (const auto& failure : failures) {
    INFO(failure.first);
    const Outcome outcome = folder.shell("crosswarp " + failure.first);
    CHECK(outcome.status == (failure.second == "usage" ? 2 : 1));
    const Json error = Json::parse(outcome.last_line()).at("error");
    CHECK(error.at("code").get<std::string>() == failure.second);
    check_mentions(outcome.errors, error.at("message").get<std::string>());
  }
}

TEST_CASE("--device all runs on every device, and says whether they agree") {
  const Workspace folder;
  const std::size_t count =
      Json::parse(folder.succeed("devices --json").last_line()).at("devices").size();
  // The later devices must not read what the first one saves.
  folder.write_array<float>("y.npy", {1, 1, 1, 1});
  const Json report =
      Json::parse(folder
                      .succeed("run arguments.cu saxpy --grid 1 --block 4 n=4 a=2 "
                               "x=iota:4 y=y.npy --save y=y.npy --device all --json")
                      .last_line());
  CHECK(report.at("runs").size() == count);
  CHECK(report.at("agree").get<bool>());
  CHECK(folder.read_array<float>("y.npy") == std::vector<float>{1, 3, 5, 7});
}

TEST_CASE("a binary file is refused at once, and a misspelt kernel in one line") {
  const Workspace folder;
  folder.write("program.cu", std::string("\177ELF\0\0\0\1", 8));
  folder.fail("compile program.cu --target ptx", 1, {"program.cu is not source text"});
  const std::string errors =
      folder.shell("crosswarp compile arguments.cu saxp --target ptx").errors;
  check_mentions(errors, "saxpy");
  CHECK(errors.find('\n') == errors.size() - 1);
}

TEST_CASE("output that cannot be written is a failure") {
  Workspace().fail("devices >/dev/full", 1, {"cannot write standard output"});
}

}  // namespace
}  // namespace crosswarp::cli
