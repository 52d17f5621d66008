// Gives the calls that the device headers make their meaning.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

#include "core/compiler_protocol.hpp"

namespace llvm {
class Function;
class IRBuilderBase;
class Value;
}  // namespace llvm

namespace crosswarp::compiler {

/// Gives primitives and math functions their attributes and ranges, folds the block's shape, turns
/// the headers' marker calls into instructions, and removes hints. It may be run again.
void lower_builtins(llvm::Function& kernel,
                    const std::optional<std::array<std::uint32_t, 3>>& block);

/// Calls a math function for a scalar, or for each element of a vector.
llvm::Value* apply_math(llvm::IRBuilderBase& builder, llvm::StringRef name,
                        llvm::ArrayRef<llvm::Value*> operands);

}  // namespace crosswarp::compiler
