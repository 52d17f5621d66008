// Finds accesses to the neighbouring fields of one struct or vector.
#include "compiler/targets/cpu/access_groups.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/DataLayout.h>
#include <llvm/IR/Instructions.h>

#include <map>

#include "compiler/targets/cpu/linear_address.hpp"

namespace crosswarp::compiler::cpu {
namespace {

using llvm::Instruction;

constexpr std::size_t most_members = 8;

/// Accesses that may be reordered, by base address and type, and then by offset.
using AccessKind = std::pair<decltype(LinearAddress::terms), llvm::Type*>;
using Pending = llvm::MapVector<AccessKind, std::multimap<std::int64_t, Instruction*>,
                                std::map<AccessKind, unsigned>>;

void close_group(AccessGroup& group, std::vector<AccessGroup>& groups) {
  if (group.members.size() > 1) {
    const auto [first, last] = std::minmax_element(
        group.members.begin(), group.members.end(),
        [](const Instruction* a, const Instruction* b) { return a->comesBefore(b); });
    group.place = llvm::isa<llvm::LoadInst>(*first) ? *first : *last;
    groups.push_back(group);
  }
  group.members.clear();
}

void close_groups(Pending& pending, std::vector<AccessGroup>& groups) {
  for (const auto& [key, accesses] : pending) {
    AccessGroup group;
    std::int64_t next = 0;
    for (const auto& [offset, access] : accesses) {
      if (offset != next || group.members.size() == most_members) close_group(group, groups);
      group.members.push_back(access);
      next =
          offset + static_cast<std::int64_t>(access->getDataLayout().getTypeAllocSize(key.second));
    }
    close_group(group, groups);
  }
  pending.clear();
}

}  // namespace

std::vector<AccessGroup> find_access_groups(llvm::BasicBlock& block) {
  std::vector<AccessGroup> groups;
  Pending pending;
  bool storing = false;
  for (Instruction& instruction : block) {
    if (!instruction.mayReadOrWriteMemory()) continue;
    llvm::Value* address = llvm::getLoadStorePointerOperand(&instruction);
    if (!address || instruction.isVolatile() || instruction.isAtomic()) {
      close_groups(pending, groups);
      continue;
    }
    const llvm::DataLayout& layout = block.getDataLayout();
    const LinearAddress sum(*address, layout);
    const AccessKind key(sum.terms, llvm::getLoadStoreType(&instruction));
    const std::int64_t at = sum.offset;
    const auto size = static_cast<std::int64_t>(layout.getTypeAllocSize(key.second));

    // Loads may pass each other freely; stores only if they surely do not overlap.
    const bool stores = llvm::isa<llvm::StoreInst>(instruction);
    const auto* known = pending.find(key);
    const bool may_overlap = known == pending.end() || known->second.upper_bound(at - size) !=
                                                           known->second.lower_bound(at + size);
    if (stores != storing || (stores && may_overlap)) close_groups(pending, groups);
    storing = stores;
    pending[key].emplace(at, &instruction);
  }
  close_groups(pending, groups);
  return groups;
}

}  // namespace crosswarp::compiler::cpu
