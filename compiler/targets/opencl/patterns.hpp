// Each operation of the IR as a pattern of OpenCL C.
//
// In a pattern, `$0` is the first operand. `$u0` and `$s0` are the same as an unsigned or a signed
// integer of at least 32 bits. Of the result's type, `$T` is the spelling, `$U` and `$S` the
// unsigned and signed types of at least 32 bits, `$W` the width in bits, `$P` the bits that `$U`
// has beyond those, and `$M` the largest value. Of the first operand, `$O` is the type and `$A`
// the address space.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/Twine.h>

#include <cstdint>
#include <optional>
#include <string>

namespace llvm {
class CallInst;
class CmpInst;
class IRBuilderBase;
class Instruction;
class Type;
class Value;
}  // namespace llvm

namespace crosswarp::compiler::opencl {

enum class Purity : std::uint8_t { pure, has_effects };

/// Inserts a call that is written as `pattern`. This is how a pass reaches OpenCL's builtins and
/// the functions in support/.
llvm::CallInst* call_c(llvm::IRBuilderBase& builder, llvm::Type* result, const llvm::Twine& pattern,
                       llvm::ArrayRef<llvm::Value*> operands = {},
                       Purity purity = Purity::has_effects);

/// The pattern that `instruction` was given, if `call_c` made it.
std::optional<llvm::StringRef> called_pattern(const llvm::Instruction& instruction);

/// The pattern that is true where `comparison` is false.
std::string opposite_of(const llvm::CmpInst& comparison);

/// The pattern of an operator, comparison, cast, select or call. Refuses what has none.
std::string pattern_of(const llvm::Instruction& instruction);

}  // namespace crosswarp::compiler::opencl
