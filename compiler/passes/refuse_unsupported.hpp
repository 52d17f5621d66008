// Names what no target can do.
#pragma once

#include "core/compiler_protocol.hpp"

namespace llvm {
class Function;
}  // namespace llvm

namespace crosswarp::compiler {

/// Throws for the first such thing in a kernel that is inlined and rid of its dead code.
void refuse_unsupported(const llvm::Function& kernel, const protocol::Target& target);

}  // namespace crosswarp::compiler
