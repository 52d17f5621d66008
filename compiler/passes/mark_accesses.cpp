// Puts a call for the checker before each access, while the accesses are still the source's.
#include "compiler/passes/mark_accesses.hpp"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include "compiler/failure.hpp"
#include "compiler/passes/accessed_objects.hpp"
#include "compiler/passes/accessed_parts.hpp"
#include "compiler/passes/expand_copies.hpp"
#include "compiler/passes/mark_barrier_paths.hpp"
#include "compiler/passes/primitives.hpp"
#include "compiler/passes/spin_loops.hpp"

namespace crosswarp::compiler {
namespace {

using protocol::CheckedSite;

struct MemoryUse {
  llvm::Use* address;
  std::uint64_t bytes;
  llvm::Align alignment;
};

std::optional<MemoryUse> memory_use_of(llvm::Instruction& instruction) {
  const auto use = [&](unsigned address, const llvm::Value* value, llvm::Align alignment) {
    return MemoryUse{&instruction.getOperandUse(address),
                     instruction.getDataLayout().getTypeStoreSize(value->getType()), alignment};
  };
  if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction))
    return use(0, load, load->getAlign());
  if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction))
    return use(1, store->getValueOperand(), store->getAlign());
  if (auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(&instruction))
    return use(0, update, update->getAlign());
  if (auto* swap = llvm::dyn_cast<llvm::AtomicCmpXchgInst>(&instruction))
    return use(0, swap->getNewValOperand(), swap->getAlign());
  return std::nullopt;
}

/// Whether an access to memory that no other thread can change is inside its object, and aligned.
/// Nothing if that is known only at run time, or if it is other memory.
std::optional<bool> is_plainly_inside(const MemoryUse& use, const llvm::DataLayout& layout) {
  std::int64_t offset = 0;
  const llvm::Value& object =
      *llvm::GetPointerBaseWithConstantOffset(use.address->get(), offset, layout);
  const auto* global = llvm::dyn_cast<llvm::GlobalVariable>(&object);
  const std::optional<std::uint64_t> size = declared_size(object, layout);
  if (!size || (global && !global->isConstant())) return std::nullopt;
  return offset >= 0 && offset + use.bytes <= *size && llvm::isAligned(use.alignment, offset);
}

/// A loop around a compare-and-swap starts from a guess, which may be stale without harm.
bool is_guess_for_swap(llvm::LoadInst& load) {
  llvm::SetVector<llvm::Value*> forms;
  forms.insert(&load);
  for (std::size_t index = 0; index < forms.size(); ++index) {
    for (llvm::User* user : forms[index]->users()) {
      if (llvm::isa<llvm::PHINode, llvm::BitCastInst, llvm::FreezeInst>(user)) forms.insert(user);
      const auto* swap = llvm::dyn_cast<llvm::AtomicCmpXchgInst>(user);
      if (swap && swap->getCompareOperand() == forms[index] &&
          llvm::getUnderlyingObject(swap->getPointerOperand()) ==
              llvm::getUnderlyingObject(load.getPointerOperand())) {
        return true;
      }
    }
  }
  return false;
}

/// `volatile` makes a flag of a place in global memory, but does not make `*p += 1` atomic.
bool is_global_update(const llvm::Instruction& access) {
  const auto* store = llvm::dyn_cast<llvm::StoreInst>(&access);
  const auto* result =
      store ? llvm::dyn_cast<llvm::BinaryOperator>(store->getValueOperand()) : nullptr;
  if (!result || store->isAtomic()) return false;
  const llvm::Value* object = llvm::getUnderlyingObject(store->getPointerOperand());
  return llvm::isa<llvm::Argument, llvm::GlobalVariable>(object) &&
         object->getType()->getPointerAddressSpace() != shared_space &&
         llvm::any_of(result->operand_values(), [&](const llvm::Value* operand) {
           const auto* load = llvm::dyn_cast<llvm::LoadInst>(operand);
           return load && llvm::getUnderlyingObject(load->getPointerOperand()) == object;
         });
}

CheckedSite describe_access(llvm::Instruction& access, const MemoryUse& use, bool threads_wait) {
  const AccessedParts parts = accessed_parts(access);
  CheckedSite site{
      .place = source_location(access),
      .writes = !llvm::isa<llvm::LoadInst>(access),
      .is_atomic = access.isAtomic() || access.isVolatile(),
      .counts_on_lock_step = access.isVolatile() && !access.isAtomic() && !threads_wait,
      .bytes = static_cast<std::uint32_t>(use.bytes),
      .alignment = static_cast<std::uint32_t>(use.alignment.value()),
      .parts = parts.count,
      .touched_parts = parts.touched,
      .needed_parts = parts.needed};
  if (!threads_wait && is_global_update(access)) site.is_atomic = false;
  if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&access)) {
    // A store to some of a vector's elements starts by loading the others, and is to blame for
    // both.
    site.writes = parts.touched == 0 && !load->use_empty();
    site.reads = !site.writes;
    site.is_atomic |= is_guess_for_swap(*load);
  } else if (!llvm::isa<llvm::StoreInst>(access)) {
    const auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(&access);
    site.reads =
        !update || update->getOperation() != llvm::AtomicRMWInst::Xchg || !access.use_empty();
    site.needed_parts = site.reads ? 1 : 0;
  }
  return site;
}

std::optional<CheckedSite> describe_meeting(const llvm::Instruction& instruction) {
  using Kind = CheckedSite::Kind;
  if (const auto* fence = llvm::dyn_cast<llvm::FenceInst>(&instruction)) {
    const bool is_narrow =
        fence->getSyncScopeID() == fence->getContext().getOrInsertSyncScopeID("block");
    return CheckedSite{source_location(instruction), is_narrow ? Kind::block_fence : Kind::fence};
  }
  if (!is_barrier(instruction) && !is_warp_operation(instruction)) return std::nullopt;
  return CheckedSite{source_location(instruction), Kind::meeting};
}

using Blocks = llvm::df_iterator_default_set<const llvm::BasicBlock*>;

/// Adds the blocks of an `if` whose threads leave a loop. They may be on their way to a return, and
/// only Clang's names tell them from what follows the loop.
void add_leaving_branches(Blocks& blocks) {
  std::vector<const llvm::BasicBlock*> pending(blocks.begin(), blocks.end());
  Blocks leaving;
  while (!pending.empty()) {
    const llvm::BasicBlock* from = pending.back();
    pending.pop_back();
    for (const llvm::BasicBlock* next : llvm::successors(from)) {
      const llvm::StringRef name = next->getName();
      const bool opens = name.starts_with("if.then") || name.starts_with("if.else");
      const bool goes_on =
          leaving.contains(from) && (name.starts_with("if.") || name.starts_with("cond."));
      if ((opens || goes_on) && blocks.insert(next).second) {
        leaving.insert(next);
        pending.push_back(next);
      }
    }
  }
}

/// A thread that passes no access after going round a meeting may yet pass one of these. Marks in
/// loops would cost time, and the way to a return has only switches.
bool is_telling_branch(const llvm::Instruction& instruction, const llvm::LoopInfo& loops) {
  const auto* branch = llvm::dyn_cast<llvm::BranchInst>(&instruction);
  return branch && branch->isConditional() && !loops.getLoopFor(branch->getParent());
}

/// Lists for each meeting the sites that can follow it, and from which it cannot be reached.
void list_later_sites(llvm::ArrayRef<llvm::Instruction*> marked, std::vector<CheckedSite>& sites) {
  for (const auto [meeting, site] : llvm::zip_equal(marked, sites)) {
    if (site.kind != CheckedSite::Kind::meeting) continue;
    const llvm::BasicBlock* home = meeting->getParent();
    Blocks after;
    Blocks before;
    llvm::for_each(llvm::depth_first_ext(home, after), [](const llvm::BasicBlock*) {});
    llvm::for_each(llvm::inverse_depth_first_ext(home, before), [](const llvm::BasicBlock*) {});
    const bool repeats = llvm::any_of(llvm::successors(home), [&](const llvm::BasicBlock* next) {
      return before.contains(next);
    });
    add_leaving_branches(before);
    for (const auto [number, other] : llvm::enumerate(marked)) {
      const llvm::BasicBlock* block = other->getParent();
      const bool is_later = block == home ? !repeats && meeting->comesBefore(other)
                                          : after.contains(block) && !before.contains(block);
      if (!is_later) continue;
      const auto next = static_cast<std::uint32_t>(number);
      if (site.later_runs.empty() || site.later_runs.back() != next)
        site.later_runs.insert(site.later_runs.end(), {next, next});
      ++site.later_runs.back();
    }
  }
}

/// Whether `pointer` leads to a `row` that is a member of a struct or a chosen element of an array.
/// `tile[0][i]` is a common way to walk a whole array, and is let be.
bool is_inner_array(const llvm::Value& pointer, const llvm::ArrayType& row) {
  const auto* step = llvm::dyn_cast<llvm::GEPOperator>(&pointer);
  llvm::Type* type =
      step ? step->getResultElementType() : declared_type(*pointer.stripPointerCasts());
  if (type == &row) return step && !step->hasAllZeroIndices();
  // No step leads to a first member.
  while (llvm::isa_and_present<llvm::StructType>(type) && type->getStructNumElements() != 0)
    type = type->getStructElementType(0);
  return type == &row;
}

/// Announces each index into an inner array on the way to an access, back to where a pointer is
/// indexed, since that may leave its row.
void mark_subscripts(llvm::IRBuilderBase& builder, llvm::Value* address) {
  for (auto* step = llvm::dyn_cast<llvm::GEPOperator>(address); step && step->getNumIndices() == 2;
       step = llvm::dyn_cast<llvm::GEPOperator>(step->getPointerOperand())) {
    const auto* start = llvm::dyn_cast<llvm::Constant>(step->getOperand(1));
    if (!start || !start->isNullValue()) return;
    const auto* row = llvm::dyn_cast<llvm::ArrayType>(step->getSourceElementType());
    // An array of one element, or none, at the end of a struct stands for a longer one.
    if (!row || row->getNumElements() <= 1 || !is_inner_array(*step->getPointerOperand(), *row))
      continue;
    call_notice(builder, Notice::subscript,
                {builder.CreateSExt(step->getOperand(2), builder.getInt64Ty()),
                 builder.getInt64(row->getNumElements())});
  }
}

}  // namespace

void keep_stray_accesses(llvm::Function& kernel) {
  for (llvm::Instruction& instruction : llvm::instructions(kernel)) {
    const std::optional<MemoryUse> use = memory_use_of(instruction);
    if (!use || is_plainly_inside(*use, kernel.getDataLayout()).value_or(true)) continue;
    llvm::IRBuilder<> builder(&instruction);
    *use->address = builder.CreatePtrAdd(*use->address, builder.CreateFreeze(builder.getInt64(0)));
  }
}

protocol::CheckTable mark_accesses(llvm::Function& kernel) {
  llvm::Module& module = *kernel.getParent();
  llvm::IRBuilder<> builder(kernel.getContext());
  llvm::PointerType* pointer = builder.getPtrTy();

  protocol::CheckTable table;
  std::vector<llvm::Instruction*> marked;
  for (llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    expand_copies(function);
    const llvm::LoopInfo loops{llvm::DominatorTree(function)};
    const bool threads_wait = !find_spin_loops(function).empty();
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      // The optimiser must not conclude anything from an index being in range.
      if (llvm::isa<llvm::GetElementPtrInst>(instruction)) instruction.dropPoisonGeneratingFlags();
      const std::optional<MemoryUse> use = memory_use_of(instruction);
      if (use && is_plainly_inside(*use, module.getDataLayout()).value_or(false)) continue;
      std::optional<CheckedSite> site =
          use ? describe_access(instruction, *use, threads_wait) : describe_meeting(instruction);
      if (&function == &kernel && is_telling_branch(instruction, loops))
        site = CheckedSite{source_location(instruction), CheckedSite::Kind::branch};
      if (!site) continue;
      table.sites.push_back(std::move(*site));
      marked.push_back(&instruction);
    }
  }
  list_later_sites(marked, table.sites);

  AccessedObjects objects(kernel, table.objects);
  for (const auto [site, instruction] : llvm::enumerate(marked)) {
    const std::optional<MemoryUse> use = memory_use_of(*instruction);
    llvm::Value* address = use ? use->address->get() : llvm::ConstantPointerNull::get(pointer);
    const AccessedObjects::Origin origin = objects.origin_of(*address);
    builder.SetInsertPoint(instruction);
    mark_subscripts(builder, address);
    llvm::Value* checked = call_mark(builder, {builder.CreateAddrSpaceCast(address, pointer),
                                               origin.base, origin.number, builder.getInt32(site)});
    if (use) *use->address = builder.CreateAddrSpaceCast(checked, address->getType());
  }
  mark_barrier_paths(kernel, marked);
  return table;
}

}  // namespace crosswarp::compiler
