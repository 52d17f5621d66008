// Chooses the axis of a block along which the lanes of a vector lie.
#pragma once

#include <array>
#include <cstdint>

namespace llvm {
class Function;
}

namespace crosswarp::compiler::cpu {

/// Exchanges the x and y of a portable kernel's threads, if that brings its addresses together and
/// it cannot tell which threads form a warp. Gives the shape of the block that it then runs in.
std::array<std::uint32_t, 3> choose_lane_axis(llvm::Function& kernel,
                                              std::array<std::uint32_t, 3> block);

}  // namespace crosswarp::compiler::cpu
