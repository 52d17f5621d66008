// Compiles the embedded kernels on demand, and launches them over any number of tiles.
#pragma once

#include <crosswarp/queue.hpp>

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

namespace crosswarp::kernels {

constexpr std::size_t divide_up(std::size_t count, std::size_t unit) {
  return count / unit + (count % unit == 0 ? 0 : 1);
}

/// A buffer for a pointer of any type, or null if it is empty.
inline Argument pointer_to(const AnyBuffer& buffer) {
  return buffer.empty() ? Argument(nullptr) : Argument::buffer(buffer);
}

/// The device type that moves elements of `size` bytes, in words of at most `alignment`.
std::string words_type(std::size_t size, std::size_t alignment);

/// The instance `name<arguments>` of the kernel template in `family`/`name`.cu. Each device
/// compiles it once.
const Kernel& embedded_kernel(const Device& device, std::string_view family, std::string_view name,
                              std::string_view arguments);

/// Runs a block for each of `tiles`, in as many launches as that takes. `arguments[0]` is set to
/// the first tile of each, which is what `place_tile` wants.
void launch_tiles(const Queue& queue, const Kernel& kernel, std::size_t tiles, Dim3 block,
                  std::span<Argument> arguments);

}  // namespace crosswarp::kernels
