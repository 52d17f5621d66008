// The check device, on kernels with planted bugs and on kernels without.
#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>
#include <fmt/core.h>
#include <unistd.h>

#include <crosswarp/crosswarp.hpp>
#include <cstdio>
#include <memory>
#include <numeric>
#include <sstream>

#include "embedded/planted_bugs.hpp"
#include "tests/own_cache.hpp"

namespace crosswarp::tests {
namespace {

using Lines = std::vector<std::string>;

Lines lines_of(std::string_view text) {
  std::istringstream stream{std::string(text)};
  Lines lines;
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

/// What the next wait reports.
Lines findings_of(const Queue& queue) {
  try {
    queue.finish();
  } catch (const KernelError& error) {
    CHECK(error.device_usable());
    return lines_of(error.what());
  }
  return {};
}

struct Planted {
  std::string kernel;
  Lines findings;
};

/// A finding belongs to the kernel that is open, or else to the next.
std::vector<Planted> read_planted(const std::string& file) {
  constexpr std::string_view opening = "KERNEL(";
  constexpr std::string_view marker = "  // Finds: ";
  std::vector<Planted> kernels(1);
  Lines pending;
  int number = 0;
  for (const std::string& line : lines_of(embedded::planted_bugs().at(file))) {
    ++number;
    if (const std::size_t at = line.find(marker); at != std::string::npos) {
      pending.push_back(line.substr(at + marker.size()));
      continue;
    }
    for (const std::string& text : std::exchange(pending, {}))
      kernels.back().findings.push_back(fmt::format("{}:{}: {}", file, number, text));
    if (line.starts_with(opening))
      kernels.back().kernel = line.substr(opening.size(), line.find(')') - opening.size());
    const bool closes = line == "}" || (line.starts_with(opening) && line.ends_with('}'));
    if (closes && !kernels.back().kernel.empty()) kernels.emplace_back();
  }
  kernels.pop_back();
  return kernels;
}

struct Bench {
  Kernel compile(const std::string& body) const {
    return Program::from_source(device, "__global__ void k(int* a, int* b) {\n" + body + "\n}",
                                {.name = "k.cu"})
        .kernel("k");
  }

  /// What a launch with no findings writes to standard error.
  std::string warnings_of(const Kernel& kernel) const {
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> log(std::tmpfile(), std::fclose);
    REQUIRE(log);
    const int kept = dup(STDERR_FILENO);
    dup2(fileno(log.get()), STDERR_FILENO);
    queue.launch(kernel, {1, 64}, Buffer<int>(device, 64), Buffer<int>(device, 64));
    const Lines findings = findings_of(queue);
    dup2(kept, STDERR_FILENO);
    close(kept);
    CHECK(findings.empty());
    std::string text(1024, '\0');
    text.resize(std::max<ssize_t>(pread(fileno(log.get()), text.data(), text.size(), 0), 0));
    return text;
  }

  Device device = Device::select("check");
  Queue queue{device};
};

TEST_CASE_FIXTURE(Bench, "each planted bug is found at its line, and nothing else is") {
  std::vector<int> values(128);
  std::iota(values.begin(), values.end(), 0);
  std::size_t bugs = 0;
  for (const std::string file : {"planted.cu", "planted.cl"}) {
    const Program program =
        Program::from_source(device, embedded::planted_bugs().at(file), {.name = file});
    for (const Planted& planted : read_planted(file)) {
      CAPTURE(planted.kernel);
      const Buffer<int> out(device, values.size());
      const Buffer<int> in = queue.upload(values);
      const Buffer<int> cells = queue.upload(std::vector<int>(4));
      const Kernel kernel = program.kernel(planted.kernel);
      if (file.ends_with(".cu")) {
        queue.launch(kernel, {2, 64, 256}, out, in, cells, 128);
      } else {
        queue.launch(kernel, {2, 64}, out, in, cells, 128, local<int>(32));
      }
      Lines found = findings_of(queue);
      for (const std::string& wanted : planted.findings) {
        CHECK_MESSAGE(
            std::erase_if(found,
                          [&](const std::string& line) { return line.starts_with(wanted); }) != 0,
            "missing: ", wanted);
      }
      for (const std::string& line : found) FAIL_CHECK("unexpected: ", line);
      bugs += !planted.findings.empty();
    }
  }
  CHECK(bugs >= 30);
}

TEST_CASE_FIXTURE(Bench, "a slice is a limit, and an access outside it is not carried out") {
  const Buffer<int> whole = queue.upload(std::vector<int>(8, 7));
  queue.launch(compile("a[threadIdx.x] = b[threadIdx.x + 1];"), {1, 3}, whole.slice(1, 2),
               whole.slice(5, 2));
  CHECK(findings_of(queue) == Lines{"k.cu:2: out of bounds: thread 1 of block 0 reads b[2], but b "
                                    "has 2 elements (and 2 like it)"});
  CHECK(queue.download(whole) == std::vector{7, 7, 0, 7, 7, 7, 7, 7});
}

TEST_CASE_FIXTURE(Bench, "a null pointer is named, with the coordinates of block and thread") {
  queue.launch(compile("if (threadIdx.y == 1 && blockIdx.z == 1) *b = 1;"), {{1, 1, 2}, {1, 2}},
               nullptr, nullptr);
  CHECK(findings_of(queue) == Lines{"k.cu:2: out of bounds: thread (0,1) of block (0,0,1) writes "
                                    "b[0], but the pointer is null"});
}

TEST_CASE_FIXTURE(Bench, "what is written follows copies, and is forgotten when memory is reused") {
  const Kernel move = compile("a[threadIdx.x] = b[threadIdx.x];");
  const Buffer<int> out(device, 4);
  for (const int written : {4, 3}) {
    const Buffer<int> first(device, 4);
    const Buffer<int> second(device, 4);
    queue.fill(first.slice(0, written), 1);
    queue.copy(first, second);
    queue.launch(move, {1, 4}, out, second);
    CHECK(findings_of(queue).size() == 4 - written);
  }
}

TEST_CASE_FIXTURE(Bench, "launches are ordered, and stores of equal values are only a warning") {
  const Buffer<int> flag = queue.upload(std::vector<int>(1));
  const Kernel raise = compile("*a = 1;");
  queue.launch(raise, {2, 64}, flag, nullptr);
  queue.launch(compile("if (blockIdx.x == 1) *a += 1;"), {2, 1}, flag, nullptr);
  CHECK(queue.download(flag) == std::vector{2});
}

TEST_CASE_FIXTURE(Bench, "a barrier that threads skip on their way to the end is a warning") {
  CHECK(warnings_of(compile("if (threadIdx.x < 16) __syncthreads();")) ==
        "crosswarp: k.cu:2: warning: divergent barrier: thread 0 of block 0 waits here, but thread "
        "16 of block 0 went round it to the kernel's end\n");
  CHECK(warnings_of(compile("if (threadIdx.x >= 16) return; if (a) __syncthreads();")).empty());
  CHECK(warnings_of(compile("if (threadIdx.x < 16) __syncthreads(); else return;")).empty());
}

TEST_CASE_FIXTURE(Bench, "a barrier whose flags leave out the memory that is shared is a warning") {
  const auto warnings_with = [&](std::string_view between) {
    const std::string source = fmt::format(
        "__kernel void k(__global int* a, __global int* b) {{ const int t = get_local_id(0);"
        "a[t] = t; {}; b[t] = a[63 - t]; }}",
        between);
    return warnings_of(Program::from_source(device, source, {.name = "k.cl"}).kernel("k"));
  };
  CHECK(warnings_with("barrier(CLK_LOCAL_MEM_FENCE)")
            .starts_with("crosswarp: k.cl:1: warning: no barrier's flags order the accesses in "
                         "global memory"));
  CHECK(warnings_with("barrier(CLK_GLOBAL_MEM_FENCE); barrier(CLK_LOCAL_MEM_FENCE)").empty());
  CHECK(warnings_with("mem_fence(CLK_GLOBAL_MEM_FENCE); barrier(CLK_LOCAL_MEM_FENCE)").empty());
}

TEST_CASE_FIXTURE(Bench, "a pointer inside data is held to its buffer") {
  const Buffer<int> target = queue.upload(std::vector<int>(4));
  const auto table = queue.upload(std::vector{target.address()});
  queue.launch(compile("(*(int**)a)[threadIdx.x] = 1;"), {1, 5, 0, {target}}, table.as<int>(),
               nullptr);
  CHECK(findings_of(queue) == Lines{"k.cu:2: out of bounds: thread 4 of block 0 writes byte 16 of "
                                    "a buffer, which has 16 bytes"});
}

TEST_CASE("the checker is chosen only by its name") {
  for (const Device& device : devices()) CHECK(device.info().backend != "check");
  CHECK(Device::select("check").id() == "check:0");
}

}  // namespace
}  // namespace crosswarp::tests

int main(int argc, char** argv) {
  crosswarp::tests::use_own_cache();
  return doctest::Context(argc, argv).run();
}
