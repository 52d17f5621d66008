// An array that moves between the host and a device, with the time and the count of each copy.
//
//   array [DEVICE]

#include <chrono>
#include <cmath>
#include <crosswarp/crosswarp.hpp>
#include <cstdio>

namespace cw = crosswarp;

int main(int argc, char** argv) try {
  const cw::Queue queue(cw::Device::select(argc > 1 ? argv[1] : ""));
  const cw::Array<float> a({20, 30, 40, 50});
  const auto timed = [&](const char* what, auto access) {
    queue.finish();
    const auto start = std::chrono::steady_clock::now();
    access();
    queue.finish();
    const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
    std::printf("  %-26s %8.3f ms, copies so far: %zu\n", what, time.count(), a.transfers());
  };
  const auto squares_on_host = [&] {
    double total = 0;
    for (const float value : a.host()) total += double(value) * value;
    return total;
  };

  std::printf("%s: %zu floats\n", queue.device().id().c_str(), a.size());
  cw::fill_uniform(queue, a, -3, 3, 1701);
  a.reshape({20 * 30, 40 * 50});
  timed("to the host", [&] { a.host(); });
  timed("to the host again", [&] { a.host(); });
  const double host = squares_on_host();
  const float device = cw::sumsq(a);  // Both are current, so this runs on the device.
  std::printf("  sum of squares: %.1f on the host, %.1f on the device\n", host, device);

  for (float& value : a.mutable_host()) value *= 3;
  timed("changed, to the device", [&] { a.on(queue); });
  timed("to the device again", [&] { a.on(queue); });
  cw::scale(a, 2);
  timed("scaled there, to the host", [&] { a.host(); });
  const double scaled = squares_on_host();
  std::printf("  sum of squares: %.1f, which is %.2f times as much\n", scaled, scaled / host);

  const bool right = std::abs(device / host - 1) < 1e-5 && std::abs(scaled / host - 36) < 1e-3 &&
                     std::abs(host / double(a.size()) - 3) < 0.02;
  std::printf("The sums are %s.\n", right ? "right" : "wrong");
  return right ? 0 : 1;
} catch (const cw::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
