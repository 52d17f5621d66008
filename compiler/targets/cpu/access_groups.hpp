// Finds accesses to the neighbouring fields of one struct or vector.
#pragma once

#include <llvm/ADT/SmallVector.h>

#include <vector>

namespace llvm {
class BasicBlock;
class Instruction;
}  // namespace llvm

namespace crosswarp::compiler::cpu {

/// Loads, or stores, of adjacent elements of one type, which can all be done at one place.
struct AccessGroup {
  llvm::SmallVector<llvm::Instruction*> members;  ///< By address.
  llvm::Instruction* place;  ///< The first of the loads, or the last of the stores.
};

/// The groups of more than one member.
std::vector<AccessGroup> find_access_groups(llvm::BasicBlock& block);

}  // namespace crosswarp::compiler::cpu
