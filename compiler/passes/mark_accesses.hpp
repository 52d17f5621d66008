// Puts a call for the checker before each access, while the accesses are still the source's.
#pragma once

#include "compiler/passes/marks.hpp"
#include "core/compiler_protocol.hpp"

namespace llvm {
class Function;
}

namespace crosswarp::compiler {

/// Keeps SROA from dropping the accesses that are plainly outside a private array.
void keep_stray_accesses(llvm::Function& kernel);

/// Also marks barriers, warp operations, fences and some branches, with a null address.
protocol::CheckTable mark_accesses(llvm::Function& kernel);

}  // namespace crosswarp::compiler
