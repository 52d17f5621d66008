// Compiles the embedded kernels on demand, and launches them over any number of tiles.
#include "kernels/launching.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <string>

#include "core/library_support.hpp"
#include "kernels/bundled.hpp"

namespace crosswarp::kernels {
namespace {

// Some OpenCL drivers count a grid's threads in 32 bits.
constexpr std::size_t most_blocks_in_a_launch = std::size_t{1} << 21;

}  // namespace

std::string words_type(std::size_t size, std::size_t alignment) {
  constexpr std::string_view words[] = {"unsigned char", "unsigned short", "unsigned",
                                        "unsigned long long"};
  const std::size_t word_size = std::min({size, alignment, std::size_t{8}});
  return fmt::format("Words<{}, {}>", words[std::countr_zero(word_size)], size / word_size);
}

const Kernel& embedded_kernel(const Device& device, std::string_view family, std::string_view name,
                              std::string_view arguments) {
  const std::string instance = fmt::format("{}<{}>", name, arguments);
  return core::library_kernel(device, instance,
                              [&] { return make_instance(device, family, name, instance); });
}

void launch_tiles(const Queue& queue, const Kernel& kernel, std::size_t tiles, Dim3 block,
                  std::span<Argument> arguments) {
  const std::size_t most =
      std::min<std::size_t>(most_blocks_in_a_launch, queue.device().limits().max_grid.x);
  for (std::size_t first = 0; first < tiles; first += most) {
    arguments[0] = first;
    queue.launch_list(kernel, {.grid = std::min(most, tiles - first), .block = block}, arguments);
  }
}

}  // namespace crosswarp::kernels
