// The libraries that device code may include, and the atomics beyond 32 bits.

#include "tests/conformance/kernels/standard_library.cuh"

#include "tests/conformance/harness.hpp"

namespace crosswarp::conformance {
namespace {

DEVICE_TEST("the device's standard library agrees with the host's") {
  constexpr std::size_t threads = 64;
  const auto values = random_values<int>(5 * threads, -100, 100);
  const auto results = rig.output<float>(library_results * threads);
  rig.launch(rig.kernel("standard_library.cu", "library"), {1, threads}, rig.upload(values),
             results);
  std::vector<float> wanted(results.size());
  for (std::size_t t = 0; t < threads; ++t)
    use_library(&values[5 * t], &wanted[library_results * t]);

  // Only the complex numbers at the end of a thread's results are inexact.
  const auto got = rig.queue.download(results);
  expect_values(got, wanted, {.absolute = 1e-5});
  for (std::size_t i = 0; i < got.size(); ++i) {
    if (i % library_results >= library_results - 6) wanted[i] = got[i];
  }
  expect_values(got, wanted);
}

DEVICE_TEST("cuComplex computes on operands that came through cache hints and a pipeline") {
  const auto parts = random_values<float>(132, 0.5, 2);
  const auto results = rig.output<float>(256);
  rig.launch(rig.kernel("standard_library.cu", "complex_numbers"), {1, 64}, rig.upload(parts),
             results);
  std::vector<float> wanted;
  for (std::size_t i = 0; i < 128; i += 2) {
    const std::complex<double> a(parts[i], parts[i + 1]), b(parts[i + 2], parts[i + 3]),
        c(parts[i + 4], parts[i + 5]);
    for (const auto value : {(a - conj(c)) / b, a * b + abs(c)}) {
      wanted.insert(wanted.end(), {float(value.real()), float(value.imag())});
    }
  }
  rig.expect(results, wanted, {.absolute = 3e-6});
}

DEVICE_TEST("XORWOW and Philox give the numbers that NVIDIA's cuRAND gives") {
  const auto words = rig.output<unsigned>(16);
  const auto numbers = rig.output<float>(8);
  rig.launch(rig.kernel("random.cu", "draw_both"), {1, 4}, words, numbers);
  // From the host build of CUDA 13.0's curand_kernel.h.
  rig.expect(words, {0x1a444210, 0x90c79565, 0xb850222e, 0x93862a6b, 0x826c2372, 0xfb094a1b,
                     0xcea91cbd, 0x601ad5db, 0xd5cbcb61, 0xe43c841f, 0x9ad3aaff, 0xd4a11d4e,
                     0x2b6738be, 0x843f47e7, 0xce7b99ae, 0x703199ee});
  rig.expect(numbers,
             {-1.5238694f, -1.3796368f, 0.1816578f, -0.0010071f, -0.7325492f, 1.7604709f,
              -0.6848361f, 0.1262339f},
             {.absolute = 1e-5});
}

DEVICE_TEST("wide, narrow, scoped and libcu++ atomics lose no update") {
  const Capabilities& device = rig.device.capabilities();
  if (!rig.has(device.int64_atomics && device.fp64, "64-bit atomics")) return;
  constexpr int blocks = 5;
  const auto values = random_values<std::int64_t>(64ul * blocks, -(1ll << 50), 1ll << 50);
  const auto cells = rig.upload(std::vector<std::int64_t>(6));
  const auto sum = rig.upload(std::vector{0.0});
  const auto words = rig.upload(std::vector{0, 0, 5});
  rig.launch(rig.kernel("standard_library.cu", "wide_atomics"), {blocks, 64}, rig.upload(values),
             cells, sum, words);

  std::vector<std::int64_t> wanted(5);
  double wanted_sum = 0;
  int largest = 0;
  for (const std::int64_t v : values) {
    wanted = {wanted[0] + v, std::min(wanted[1], v),
              std::int64_t(std::max<std::uint64_t>(wanted[2], v)), wanted[3] ^ v, wanted[4] + v};
    wanted_sum += double(v >> 20);
    largest = std::max(largest, int(v));
  }
  // Every value was exchanged out again, except the one that is left.
  auto got = rig.queue.download(cells);
  got[4] += got[5];
  got.pop_back();
  expect_values(got, wanted);
  rig.expect(sum, {wanted_sum});
  rig.expect(words, {largest, 128 * 64 * blocks, 0x70005});
}

}  // namespace
}  // namespace crosswarp::conformance
