// Turns a kernel into a step function, which runs a thread from one cut to the next.
#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <optional>
#include <vector>

namespace llvm {
class Function;
class Instruction;
class Type;
class Value;
}  // namespace llvm

namespace crosswarp::compiler {

/// The slot that says where a thread goes on: 0 at the start, and n + 1 after `cuts[n]`.
inline constexpr unsigned resume_slot = 0;

/// Rewrites `kernel` in place, so that it returns at each of `cuts` and can be called again to go
/// on from there. The cuts are barriers, or any other instructions without a result; they are
/// erased.
///
/// What a thread must keep meanwhile is recomputed, or goes through numbered slots, whose types are
/// returned. The target gives each thread its slots, and its allocas too. A step restores the
/// resume slot first, and saves it last, in one place, unless the thread has finished.
///
/// Loops keep their headers, so threads meet again where they did before. The result is as
/// normalise_loops leaves it, and so must `kernel` be. With no cuts there are no slots.
std::vector<llvm::Type*> cut_at_barriers(llvm::Function& kernel,
                                         llvm::ArrayRef<llvm::Instruction*> cuts);

/// A save or a restore. The result of a restore is the value.
struct SlotAccess {
  unsigned slot;
  llvm::Value* saved;  ///< Null for a restore.
};
std::optional<SlotAccess> slot_access_of(const llvm::Value& value);

}  // namespace crosswarp::compiler
