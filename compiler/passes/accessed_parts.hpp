// Tells which elements of a vector in memory the source really touches.
#pragma once

#include <cstdint>

namespace llvm {
class Instruction;
class Module;
}  // namespace llvm

namespace crosswarp::compiler {

/// As the parts of protocol::CheckedSite.
struct AccessedParts {
  std::uint32_t count = 1;
  std::uint32_t touched = 1;
  std::uint32_t needed = 0;
};

/// Turns the accesses that Clang makes to a whole vector for `(*p)[i]` into ones to that element.
/// Only before variables become values is such a load sure to belong to the same expression.
void narrow_indexed_vectors(llvm::Module& module);

/// Clang loads a whole vector for `p->x`, and stores it all back for `p->x = 1`.
AccessedParts accessed_parts(const llvm::Instruction& access);

}  // namespace crosswarp::compiler
