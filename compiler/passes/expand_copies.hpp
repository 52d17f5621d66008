// Turns memcpy, memmove and memset into loads and stores.
#pragma once

namespace llvm {
class Function;
}  // namespace llvm

namespace crosswarp::compiler {

/// The metadata that tells the loads of a copy from those that the source spells out.
inline constexpr const char* copy_mark = "crosswarp.copy";

/// Expands short copies, field by field in private memory and as aligned vectors elsewhere. The
/// rest is left for the optimiser, which may yet remove it.
void expand_short_copies(llvm::Function& function);

/// Expands every copy and fill, the long ones as loops.
void expand_copies(llvm::Function& function);

}  // namespace crosswarp::compiler
