// The cache's store, and the client of the compiler.
#include "core/cache.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <crosswarp/cache.hpp>

#include <array>
#include <csignal>

#include "core/compiler_client.hpp"
#include "core/compiler_process.hpp"
#include "core/files.hpp"
#include "tests/expect_error.hpp"
#include "tests/temporary_folder.hpp"

namespace crosswarp::tests {
namespace {

using core::cache_load;
using core::cache_store;

TEST_CASE("an entry is found by its kind and key") {
  const TemporaryFolder folder;
  const Configured configured({.cache_dir = folder / "new/cache"});
  const std::string value("a\0b", 3);
  cache_store("kind", "key", value);
  CHECK(cache_load("kind", "key") == value);
  CHECK_FALSE(cache_load("kind", "other"));
  CHECK_FALSE(cache_load("other", "key"));
  cache_store("kind", "key", "");
  CHECK(cache_load("kind", "key") == "");
  CHECK(folder.files_in("new/cache").size() == 1);
}

TEST_CASE("a truncated or altered entry reads as absent") {
  const TemporaryFolder folder;
  const Configured configured({.cache_dir = folder.path()});
  cache_store("kind", "key", "the value");
  const std::string name = std::filesystem::path(folder.files_in("").at(0)).filename();
  const std::string whole = folder.read(name);
  for (std::size_t size = 0; size < whole.size(); ++size) {
    folder.write(name, whole.substr(0, size));
    CHECK_FALSE(cache_load("kind", "key"));
    folder.write(name, std::string(whole).replace(size, 1, "#"));
    CHECK_FALSE(cache_load("kind", "key"));
  }
}

TEST_CASE("without a folder that can be written, entries stay in memory") {
  const TemporaryFolder folder;
  for (const std::string& place : {std::string(), folder.write("file", "") + "/cache"}) {
    const Configured configured({.cache_dir = place});
    cache_store("kind", "key", place);
    CHECK(cache_load("kind", "key") == place);
  }
}

TEST_CASE("pruning removes the oldest entries, and no other file") {
  const TemporaryFolder folder;
  const Configured configured({.cache_dir = folder.path()});
  const std::string value(1000, 'x');
  folder.write("notes.txt", value);
  cache_store("kind", "old", value);
  for (const std::string& file : folder.files_in("")) {
    const std::array<timespec, 2> long_ago{{{1000, 0}, {1000, 0}}};
    utimensat(AT_FDCWD, file.c_str(), long_ago.data(), 0);
  }
  cache_store("kind", "new", value);
  core::cache_prune(folder.path(), 1500);
  CHECK(cache_load("kind", "new"));
  CHECK_FALSE(cache_load("kind", "old"));
  CHECK(folder.read("notes.txt") == value);
}

TEST_CASE("the cache stays within its bound, and keeps the newest entry") {
  const TemporaryFolder folder;
  const Configured configured({.cache_dir = folder.path(), .cache_mib = 1});
  for (int index = 0; index < 600; ++index) {
    cache_store("kind", std::to_string(index), std::string(index % 3 == 0 ? 9000 : 900, 'x'));
    REQUIRE(cache_info().bytes <= 1 << 20);
  }
  CHECK(cache_info().bytes > 800'000);
  CHECK(cache_load("kind", "599"));
  CHECK_FALSE(cache_load("kind", "0"));
}

TEST_CASE("nothing is loaded from a folder or a file that others can write to") {
  const TemporaryFolder folder;
  const Configured configured({.cache_dir = folder.path()});
  cache_store("kind", "guarded", "code");
  const std::string entry = folder.files_in("").at(0);
  for (const std::string& path : {folder.path(), entry}) {
    for (const mode_t others : {S_IWGRP, S_IWOTH}) {
      chmod(path.c_str(), S_IRWXU | others);
      CHECK_FALSE(cache_load("kind", "guarded"));
      CHECK(cache_info().problem.empty() == (path == entry));
      chmod(path.c_str(), S_IRWXU);
      CHECK(cache_load("kind", "guarded") == "code");
    }
  }
}

TEST_CASE("nothing is loaded from a folder or a file of another user") {
  const TemporaryFolder folder;
  const Configured configured({.cache_dir = folder.path()});
  cache_store("kind", "owned", "code");
  constexpr uid_t nobody = 65534;
  for (const std::string& path : {folder.path(), folder.files_in("").at(0)}) {
    if (chown(path.c_str(), nobody, -1) != 0 || geteuid() == nobody) {
      MESSAGE("skipped: only root can give a file away");
      return;
    }
    CHECK_FALSE(cache_load("kind", "owned"));
    REQUIRE(chown(path.c_str(), geteuid(), -1) == 0);
    CHECK(cache_load("kind", "owned") == "code");
  }
}

TEST_CASE("on a full disk an entry stays in memory, and leaves no piece behind") {
  const TemporaryFolder folder;
  const Configured configured({.cache_dir = folder.path()});
  const std::string value(1000, 'x');
  rlimit before{};
  getrlimit(RLIMIT_FSIZE, &before);
  const rlimit nearly_full{100, before.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &nearly_full);
  cache_store("kind", "key", value);
  setrlimit(RLIMIT_FSIZE, &before);
  std::signal(SIGXFSZ, handler);
  CHECK(cache_load("kind", "key") == value);
  CHECK(folder.files_in("").empty());
}

TEST_CASE("a writer that is killed halfway leaves the old entry, and clearing takes its draft") {
  const TemporaryFolder folder;
  const Configured configured({.cache_dir = folder.path()});
  cache_store("kind", "key", "old");
  const pid_t writer = fork();
  if (writer == 0) {
    const rlimit limit{100, 100};
    std::signal(SIGXFSZ, [](int) { raise(SIGKILL); });
    setrlimit(RLIMIT_FSIZE, &limit);
    cache_store("kind", "key", std::string(1000, 'x'));
    _exit(0);
  }
  int status = 0;
  waitpid(writer, &status, 0);
  REQUIRE(WIFSIGNALED(status));
  CHECK(cache_load("kind", "key") == "old");
  CHECK(folder.files_in("").size() == 2);
  clear_cache();
  CHECK(folder.files_in("").empty());
}

TEST_CASE("a compiler that hangs is stopped, and leaves no process") {
  const TemporaryFolder folder;
  const std::string script = "echo $$ >\"$0.pid\"; exec sleep 600";
  const Configured configured(
      {.compiler = folder.write_script("cc", script), .compile_seconds = 1});
  expect_error(ErrorCode::limit_exceeded, {"slow.cu", "1 second", "CROSSWARP_COMPILE_SECONDS"},
               [] { core::parse({.name = "slow.cu"}); });
  CHECK(kill(std::stoi(folder.read("cc.pid")), 0) != 0);
}

TEST_CASE("the compiler ends when the application is killed, even before it has started") {
  const TemporaryFolder folder;
  for (const char* name : {"silence", "alive"}) REQUIRE(mkfifo((folder / name).c_str(), 0600) == 0);
  // It waits for a request that never comes, and holds a pipe open for as long as it lives.
  const std::string script = "exec 4>'" + folder / "alive" + "'; kill -KILL $PPID; exec '" +
                             core::find_compiler().path + "' <>'" + folder / "silence" + "'";
  const Configured configured({.compiler = folder.write_script("cc", script)});
  const pid_t application = fork();
  if (application == 0) {
    core::run_compiler(core::find_compiler(), "", "nothing");
    _exit(0);
  }
  const core::File alive(open((folder / "alive").c_str(), O_RDONLY));
  int status = 0;
  waitpid(application, &status, 0);
  REQUIRE(WIFSIGNALED(status));
  pollfd ended{.fd = alive.descriptor(), .events = 0, .revents = 0};
  CHECK(poll(&ended, 1, 60'000) == 1);
}

TEST_CASE("a compiler that is missing, crashes or talks nonsense gives a clear error") {
  const TemporaryFolder folder;
  const auto expect = [&](const std::string& compiler, ErrorCode code, const std::string& phrase) {
    const Configured configured({.compiler = compiler});
    // A request that no pipe could hold, and that none of these compilers reads.
    expect_error(code, {compiler, phrase},
                 [] { core::parse({.source = std::string(4 << 20, ' ')}); });
  };
  expect(folder / "absent", ErrorCode::compiler_unavailable, "CROSSWARP_CC");
  expect(folder.write("plain", ""), ErrorCode::compiler_unavailable, "Permission denied");
  expect(folder.path(), ErrorCode::compiler_unavailable, "directory");
  expect(folder.write_script("crash", "kill -KILL $$"), ErrorCode::internal, "crashed");
  expect(folder.write_script("fail", "echo no libz >&2; exit 3"), ErrorCode::internal,
         "status 3: no libz");
  expect(folder.write_script("talk", "head -c 1000000 /dev/zero"), ErrorCode::internal,
         "another build");
}

TEST_CASE("replies are kept for each target and each build of the compiler") {
  const TemporaryFolder folder;
  folder.write("reply", protocol::encode(protocol::Reply(protocol::KernelCode{.code = "code"})));
  const std::string script = "cd \"$(dirname \"$0\")\"; printf x >>runs; cat reply";
  const Configured configured(
      {.cache_dir = folder / "cache", .compiler = folder.write_script("cc", script)});
  const auto runs_after = [&](const char* architecture) {
    CHECK(core::build({.target = {.architecture = architecture}}).code == "code");
    return folder.read("runs").size();
  };
  CHECK(runs_after("x86-64-v4") == 1);
  CHECK(runs_after("x86-64-v4") == 1);
  CHECK(runs_after("x86-64-v3") == 2);
  folder.write_script("cc", script + " # rebuilt");
  CHECK(runs_after("x86-64-v3") == 3);

  // Such an application never sees its children's status.
  const auto previous = std::signal(SIGCHLD, SIG_IGN);
  CHECK(runs_after("x86-64-v2") == 4);
  std::signal(SIGCHLD, previous);
}

}  // namespace
}  // namespace crosswarp::tests
