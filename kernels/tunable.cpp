// The library's tunable problems, and the data that they are timed on.
#include "kernels/tunable.hpp"

#include <bit>
#include <charconv>
#include <cstring>

#include "kernels/families.hpp"
#include "kernels/gemm/shared_gemm.hpp"

namespace crosswarp::kernels {
namespace {

std::uint64_t next_bits(std::uint64_t& state) {
  state = state * 6364136223846793005 + 1442695040888963407;
  const std::uint64_t mixed = (state ^ state >> 32) * 0xd6e8feb86659fd93;
  return mixed ^ mixed >> 32;
}

std::uint64_t element_from(std::uint64_t bits, Scalar scalar) {
  const double fraction = static_cast<double>(static_cast<std::int64_t>(bits) >> 40) * 0x1p-23;
  const auto single = std::bit_cast<std::uint32_t>(static_cast<float>(fraction));
  switch (scalar) {
    case Scalar::f64: return std::bit_cast<std::uint64_t>(fraction);
    case Scalar::f32: return single;
    case Scalar::bf16: return single >> 16;
    // Any sign and fraction, with one of the four exponents below that of 1.
    case Scalar::f16: return (bits & 0x8fff) + (11 << 10);
    default: return bits;
  }
}

}  // namespace

Buffer<std::byte> random_elements(const Queue& queue, Scalar scalar, std::size_t count,
                                  std::uint64_t seed) {
  const std::size_t size = size_of(scalar);
  std::vector<std::byte> bytes(count * size + sizeof(std::uint64_t));
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint64_t element = element_from(next_bits(seed), scalar);
    std::memcpy(&bytes[i * size], &element, sizeof element);
  }
  return queue.upload(std::span(bytes).first(count * size));
}

double tuned_share(const Device& device, std::string_view problem, std::string_view candidate) {
  const std::string text =
      core::tuned_choice(device, std::string(problem).append(": ").append(candidate));
  double share = 0;
  std::from_chars(text.data(), text.data() + text.size(), share);
  return share;
}

std::vector<Tunable> library_tunables(const Device& device) {
  using Family = std::vector<Tunable> (*)(const Device&);
  const std::vector<Family> families = {gemm_tunables,     reduce_tunables, line_tunables,
                                        scan_tunables,     sort_tunables,   histogram_tunables,
                                        transpose_tunables};
  std::vector<Tunable> all;
  for (const Family family : families) {
    for (Tunable& tunable : family(device)) all.push_back(std::move(tunable));
  }
  return all;
}

}  // namespace crosswarp::kernels
