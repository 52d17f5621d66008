// An address of the kernel as a sum, so that two can be compared.
#pragma once

#include <llvm/ADT/SmallVector.h>

#include <cstdint>
#include <optional>

namespace llvm {
class DataLayout;
class Loop;
class Value;
}  // namespace llvm

namespace crosswarp::compiler::cpu {

/// The sum of `terms` and `offset`, in bytes. Narrow arithmetic is taken apart only where the
/// source rules out that it wraps around.
struct LinearAddress {
  /// A pointer, or a sign-extended integer, with its factor.
  using Term = std::pair<const llvm::Value*, std::int64_t>;

  LinearAddress(const llvm::Value& pointer, const llvm::DataLayout& layout);

  /// How far it moves in each round of `loop`, if that is a constant.
  std::optional<std::int64_t> step_in(const llvm::Loop& loop) const;

  llvm::SmallVector<Term, 4> terms;
  std::int64_t offset = 0;
};

}  // namespace crosswarp::compiler::cpu
