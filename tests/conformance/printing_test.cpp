// Device printf reaches standard output by the next wait.

#include <algorithm>

#include "tests/conformance/harness.hpp"

namespace crosswarp::conformance {
namespace {

using Lines = std::vector<std::string>;

std::string joined(const Lines& lines) {
  std::string text;
  for (const std::string& line : lines) text += line + "\n";
  return text;
}

DEVICE_TEST("every line that threads print arrives whole, and once") {
  const Kernel kernel = rig.kernel("printing.cu", "print_some");
  CapturedOutput output;
  for (const int launch : {0, 1}) rig.launch(kernel, {.grid = 3, .block = 40}, launch);
  rig.queue.finish();
  rig.queue.finish();
  Lines printed = output.lines();

  Lines wanted;
  for (int i = 0; i < 2 * 3 * 40; ++i) {
    const int thread = i % 40;
    for (int line = 0; thread % 3 != 0 && line <= thread % 2; ++line) {
      wanted.push_back("launch " + std::to_string(i / 120) + ", block " +
                       std::to_string(i / 40 % 3) + ", thread " + std::to_string(thread) +
                       ", line " + std::to_string(line));
    }
  }
  std::sort(printed.begin(), printed.end());
  std::sort(wanted.begin(), wanted.end());
  CHECK(joined(printed) == joined(wanted));
}

DEVICE_TEST("printf formats as C does, and keeps a thread's order") {
  const Kernel kernel = rig.kernel("printing.cu", "print_formats");
  CapturedOutput output;
  rig.launch(kernel, {.grid = 1, .block = 1}, -42, -5'000'000'000LL, 1234.5625f, 'q');
  rig.queue.finish();
  const Lines printed = output.lines();
  CHECK(joined(printed) ==
        "no arguments, 100%\n"
        "-42|  -42|-42  |-0042|+42|4294967254|ffffffd6|0XFF|10\n"
        "-5000000000|18446744068709551616|fffffffed5fa0e00|-5000000000|8\n"
        "1234.562500|1234.56|1.235e+03|1234.56\n"
        "q|-42|text| right|cu\n"
        "negative|   -42|1234.6\n"
        "one line in two parts\n");
}

}  // namespace
}  // namespace crosswarp::conformance
