// Texture objects, against the formulas of CUDA's programming guide.

#include <crosswarp/texture.hpp>

#include <algorithm>
#include <cmath>

#include "tests/conformance/harness.hpp"

namespace crosswarp::conformance {
namespace {

struct Tap {
  int index;
  double weight;
};

/// The texels along one axis that a coordinate reads.
std::vector<Tap> taps(const TextureOptions& options, double place, int size) {
  if (options.normalized_coordinates) place *= size;
  const int below = int(std::floor(place - 0.5));
  std::vector<Tap> result = {{below, below + 1.5 - place}, {below + 1, place - 0.5 - below}};
  if (options.filter == TextureFilter::point) result = {{int(std::floor(place)), 1}};
  for (auto& [index, weight] : result) {
    const int folded = (index % (2 * size) + 2 * size) % (2 * size);
    if (options.address == TextureAddress::border && (index < 0 || index >= size)) weight = 0;
    if (options.normalized_coordinates && options.address == TextureAddress::wrap)
      index = folded % size;
    if (options.normalized_coordinates && options.address == TextureAddress::mirror) {
      index = std::min(folded, 2 * size - 1 - folded);
    }
    index = std::clamp(index, 0, size - 1);
  }
  return result;
}

void check_sampling(Rig& rig, TextureOptions options) {
  CAPTURE(int(options.filter));
  CAPTURE(int(options.address));
  CAPTURE(options.normalized_coordinates);
  constexpr int width = 7;
  constexpr int pitch = 9;
  constexpr int height = 5;
  const auto texels = random_values<float>(2ul * pitch * height, -100, 100);
  // Odd multiples of 1/256 lie on no border between texels, and have weights that fit in 8 bits.
  const auto steps = random_values<int>(256, -300, 300);
  const auto places = tabulate<float>(steps.size(), [&](int i) {
    return (2 * steps[i] + 1) * (options.normalized_coordinates ? 1 : 5) / 256.0;
  });
  options.width = width, options.height = height, options.pitch = pitch, options.channels = 2;
  const auto planar = rig.output<float>(places.size());
  const auto linear = rig.output<float>(places.size());
  rig.launch(rig.kernel("textures.cu", "sample"), {2, 64}, Texture(rig.upload(texels), options),
             rig.upload(places), planar, linear);

  const auto along_row = [&](int i, int row) {
    double sum = 0;
    for (const Tap tap : taps(options, places[i & ~1], width)) {
      sum += tap.weight * texels[2 * (row * pitch + tap.index) + i % 2];
    }
    return sum;
  };
  const auto over_rows = [&](int i) {
    double sum = 0;
    for (const Tap tap : taps(options, places[i | 1], height))
      sum += tap.weight * along_row(i, tap.index);
    return sum;
  };
  rig.expect(planar, tabulate<float>(places.size(), over_rows), {.absolute = 1e-4});
  rig.expect(linear, tabulate<float>(places.size(), [&](int i) { return along_row(i, 0); }),
             {.absolute = 1e-4});
}

DEVICE_TEST("textures are sampled with every filter and address mode") {
  using enum TextureAddress;
  for (const TextureFilter filter : {TextureFilter::point, TextureFilter::linear}) {
    for (const TextureAddress address : {wrap, clamp, mirror, border}) {
      for (const bool normalized : {false, true}) {
        check_sampling(
            rig, {.filter = filter, .address = address, .normalized_coordinates = normalized});
      }
    }
  }
}

DEVICE_TEST("integer texels are fetched as they are or scaled, and as zero outside") {
  constexpr std::size_t count = 60;
  const auto bytes = random_values<std::uint8_t>(4 * count, 0, 255);
  auto shorts = random_values<std::int16_t>(count, -32768, 32767);
  shorts[0] = -32768;
  const auto integers = rig.output<int>(128);
  const auto scaled = rig.output<float>(128);
  rig.launch(rig.kernel("textures.cu", "fetch"), {1, 64},
             Texture(rig.upload(bytes), {.channels = 4}), Texture(rig.upload(shorts)), integers,
             scaled);
  const auto texel = [&](int i, int channel) {
    const std::size_t place = i / 2 - 2;
    return place >= count ? 0 : i % 2 ? shorts[place] : bytes[4 * place + channel];
  };
  rig.expect(integers, tabulate<int>(128, [&](int i) { return texel(i, 2); }));
  rig.expect(
      scaled,
      tabulate<float>(
          128, [&](int i) { return std::max(texel(i, 3) / (i % 2 ? 32767.0 : 255.0), -1.0); }),
      {.relative = 3e-7});
}

DEVICE_TEST("other kinds of texture are refused by name") {
  CHECK_THROWS_WITH_AS(rig.kernel("textures.cu", "volume").prepare(64),
                       doctest::Contains("a 3-D texture"), CompileError);
  CHECK_THROWS_WITH_AS(rig.kernel("textures.cu", "reference").prepare(64),
                       doctest::Contains("a texture reference"), CompileError);
}

}  // namespace
}  // namespace crosswarp::conformance
