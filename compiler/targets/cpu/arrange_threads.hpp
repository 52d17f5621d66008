// Chooses which of a block's threads share a vector, and the order in which the warps run.
#pragma once

#include <array>
#include <cstdint>

namespace llvm {
class Function;
}

namespace crosswarp::compiler::cpu {

/// What estimates of cost take a loop to run.
inline constexpr double assumed_rounds = 8;

struct Arrangement {
  std::array<std::uint32_t, 3> block;  ///< The shape that the kernel now runs in.
  /// Whether each warp should run in a row of blocks before the next one starts, so that memory is
  /// read along its rows and not tile by tile.
  bool sweeps_rows = false;
};

/// Brings the addresses of a portable kernel's lanes together, if it cannot tell which threads
/// form a warp: exchanges their x and y, and adds idle threads so that no warp starts in the middle
/// of a row.
Arrangement arrange_threads(llvm::Function& kernel, std::array<std::uint32_t, 3> block,
                            unsigned vector_bits);

}  // namespace crosswarp::compiler::cpu
