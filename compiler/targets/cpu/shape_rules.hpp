// The shape of an instruction's result, from the shapes of its operands.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

#include "compiler/targets/cpu/lane_shape.hpp"

namespace llvm {
class Instruction;
class Type;
}  // namespace llvm

namespace crosswarp::compiler::cpu {

/// Metadata for a sign extension whose operand is known to be far from wrapping around.
inline constexpr llvm::StringLiteral small_index_mark = "cw.small_index";

struct DerivedShape {
  LaneShape shape;
  /// Whether this instruction is one at which lanes may wrap around or be clamped. Its result never
  /// grows faster than the shape says, so a run is intact if its two extremes are.
  bool needs_check = false;
};

/// For anything but a phi or a slot access. A call's operands are its arguments.
DerivedShape derive_shape(const llvm::Instruction& instruction, llvm::ArrayRef<LaneShape> operands);

/// The width in which the offsets of a value of this type wrap around.
unsigned offset_bits(const llvm::Type& type);

}  // namespace crosswarp::compiler::cpu
