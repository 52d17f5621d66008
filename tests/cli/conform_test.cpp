// `crosswarp conform`, copied elsewhere, beside a suite whose parts end in every way.

#include "tests/cli/workspace.hpp"

namespace crosswarp::cli {
namespace {

TEST_CASE("conform reports parts that pass, fail, crash and hang, and goes on after each") {
  const Workspace folder;
  REQUIRE(folder
              .shell("c=$(command -v crosswarp) && mkdir bin && cp \"$c\" bin && ln -s "
                     "\"${c%/*}/../lib\" lib")
              .status == 0);
  check_mentions(folder.shell("bin/crosswarp conform").errors, "CROSSWARP_BUILD_TESTS");

  folder.write("bin/crosswarp-conformance", R"(#!/bin/sh
case $1 in
  --list-parts) printf '%s\n' wrong crash hang sound ;;
  wrong) echo "3 elements differ on $CROSSWARP_TEST_DEVICES"; exit 1 ;;
  crash) kill -KILL $$ ;;
  hang) exec sleep 600 ;;
  sound) echo '[conformance] skipped on cpu:0, which lacks wings: it flies' ;;
esac
)");
  const Outcome all = folder.shell(
      "chmod +x bin/crosswarp-conformance && bin/crosswarp conform --device cpu --seconds 2");
  CHECK(all.status == 1);
  for (const char* part : {"on cpu:0", "| wrong | failed | 0 |", "| crash | crashed (Killed) |",
                           "| hang | timed out |", "| sound | passed | 1 |", "1 of 4 parts passed",
                           "    3 elements differ on cpu:0", "lacks wings"}) {
    check_mentions(all.output, part);
  }
  const Outcome one = folder.shell("bin/crosswarp conform sound --device cpu --json");
  CHECK(one.status == 0);
  CHECK(one.last_line() ==
        R"({"device":"cpu:0","parts":[{"part":"sound","result":"passed","skips":1}]})");
  const Outcome unknown = folder.shell("bin/crosswarp conform absent");
  CHECK(unknown.status == 2);
  check_mentions(unknown.errors, "wrong, crash, hang, sound");
}

}  // namespace
}  // namespace crosswarp::cli
