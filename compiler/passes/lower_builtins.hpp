// Gives the calls that the device headers make their meaning.
#pragma once

#include "core/compiler_protocol.hpp"

namespace llvm {
class Function;
}  // namespace llvm

namespace crosswarp::compiler {

/// Gives primitives and math functions their attributes and ranges, folds the block's shape, turns
/// the headers' marker calls into instructions, and removes hints. It may be run again.
void lower_builtins(llvm::Function& kernel,
                    const std::optional<std::array<std::uint32_t, 3>>& block);

}  // namespace crosswarp::compiler
