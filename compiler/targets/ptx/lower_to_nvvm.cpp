// Maps primitives, atomics and fast math to NVVM intrinsics.
#include "compiler/targets/ptx/lower_to_nvvm.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/passes/primitives.hpp"

namespace crosswarp::compiler {
namespace {

namespace id = llvm::Intrinsic;

/// By Primitive, then by axis.
constexpr id::ID special_registers[4][3] = {
    {id::nvvm_read_ptx_sreg_tid_x, id::nvvm_read_ptx_sreg_tid_y, id::nvvm_read_ptx_sreg_tid_z},
    {id::nvvm_read_ptx_sreg_ctaid_x, id::nvvm_read_ptx_sreg_ctaid_y,
     id::nvvm_read_ptx_sreg_ctaid_z},
    {id::nvvm_read_ptx_sreg_ntid_x, id::nvvm_read_ptx_sreg_ntid_y, id::nvvm_read_ptx_sreg_ntid_z},
    {id::nvvm_read_ptx_sreg_nctaid_x, id::nvvm_read_ptx_sreg_nctaid_y,
     id::nvvm_read_ptx_sreg_nctaid_z}};

struct FastForm {
  llvm::StringLiteral name;
  id::ID exact_subnormals;
  id::ID flushing;  ///< For fast math: without the scaling around it, this is one instruction.
};
constexpr FastForm fast_forms[] = {
    {"native_exp2_f32", id::nvvm_ex2_approx_f, id::nvvm_ex2_approx_ftz_f},
    {"native_log2_f32", id::nvvm_lg2_approx_f, id::nvvm_lg2_approx_ftz_f},
    {"native_sin_f32", id::nvvm_sin_approx_f, id::nvvm_sin_approx_ftz_f},
    {"native_cos_f32", id::nvvm_cos_approx_f, id::nvvm_cos_approx_ftz_f},
    {"native_sqrt_f32", id::nvvm_sqrt_approx_f, id::nvvm_sqrt_approx_ftz_f},
    {"native_rsqrt_f32", id::nvvm_rsqrt_approx_f, id::nvvm_rsqrt_approx_ftz_f},
    {"native_divide_f32", id::nvvm_div_approx_f, id::nvvm_div_approx_ftz_f},
};

class Lowering {
 public:
  Lowering(llvm::Instruction& instruction, bool fast_math)
      : instruction(instruction), fast_math(fast_math), builder(&instruction) {}

  /// What takes the instruction's place, or null if it stays.
  llvm::Value* replacement() {
    if (const std::optional<Primitive> primitive = primitive_of(instruction))
      return lower(*primitive);
    if (const auto* fence = llvm::dyn_cast<llvm::FenceInst>(&instruction)) {
      return memory_barrier(fence->getSyncScopeID());
    }
    if (instruction.isAtomic()) return lower_atomic();
    return instruction.getType()->isFloatTy() ? lower_fast_math() : nullptr;
  }

 private:
  llvm::Value* operand(unsigned index) const { return instruction.getOperand(index); }

  llvm::CallInst* call(id::ID intrinsic, llvm::ArrayRef<llvm::Value*> operands = {}) {
    return builder.CreateIntrinsic(intrinsic, {}, operands);
  }

  llvm::Value* read_register(id::ID intrinsic) {
    llvm::CallInst* value = call(intrinsic);
    value->copyMetadata(instruction, {llvm::LLVMContext::MD_range});
    return value;
  }

  /// A butterfly needs no arithmetic on the lane.
  llvm::Value* shuffle() {
    using namespace llvm::PatternMatch;
    llvm::Value* distance = nullptr;
    const bool is_butterfly =
        match(operand(2), m_c_Xor(m_Intrinsic<id::nvvm_read_ptx_sreg_laneid>(), m_Value(distance)));
    return call(is_butterfly ? id::nvvm_shfl_sync_bfly_i32 : id::nvvm_shfl_sync_idx_i32,
                {operand(0), operand(1), is_butterfly ? distance : operand(2),
                 builder.getInt32(warp_size - 1)});
  }

  llvm::Value* lower(Primitive primitive) {
    switch (primitive) {
      case Primitive::thread_index:
      case Primitive::block_index:
      case Primitive::block_size:
      case Primitive::grid_size:
        return read_register(special_registers[static_cast<int>(primitive)][axis_of(instruction)]);
      case Primitive::lane_index: return read_register(id::nvvm_read_ptx_sreg_laneid);
      case Primitive::barrier: return call(id::nvvm_barrier0);
      case Primitive::barrier_count: return call(id::nvvm_barrier0_popc, operand(0));
      case Primitive::warp_sync: return call(id::nvvm_bar_warp_sync, operand(0));
      case Primitive::shuffle: return shuffle();
      case Primitive::ballot:
        return call(id::nvvm_vote_ballot_sync, {operand(0), builder.CreateIsNotNull(operand(1))});
      case Primitive::active_mask: return call(id::nvvm_activemask);
      case Primitive::clock: return call(id::nvvm_read_ptx_sreg_clock64);
    }
    return nullptr;
  }

  llvm::Value* memory_barrier(llvm::SyncScope::ID scope) {
    if (scope == llvm::SyncScope::System) return call(id::nvvm_membar_sys);
    const bool is_block = scope == builder.getContext().getOrInsertSyncScopeID("block");
    return call(is_block ? id::nvvm_membar_cta : id::nvvm_membar_gl);
  }

  /// LLVM 19 writes every atomic as a relaxed one, so a stronger order needs barriers around it.
  template <typename Atomic>
  void relax(Atomic& atomic, llvm::AtomicOrdering order) {
    if (llvm::isReleaseOrStronger(order)) call(id::nvvm_membar_gl);
    if (llvm::isAcquireOrStronger(order)) {
      llvm::IRBuilder<>(atomic.getNextNode()).CreateIntrinsic(id::nvvm_membar_gl, {}, {});
    }
    if constexpr (std::is_same_v<Atomic, llvm::AtomicCmpXchgInst>) {
      atomic.setSuccessOrdering(llvm::AtomicOrdering::Monotonic);
      atomic.setFailureOrdering(llvm::AtomicOrdering::Monotonic);
    } else {
      atomic.setOrdering(llvm::AtomicOrdering::Monotonic);
    }
  }

  llvm::Value* lower_atomic() {
    if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction))
      relax(*load, load->getOrdering());
    if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction))
      relax(*store, store->getOrdering());
    if (auto* exchange = llvm::dyn_cast<llvm::AtomicCmpXchgInst>(&instruction)) {
      relax(*exchange, exchange->getMergedOrdering());
    }
    auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(&instruction);
    if (!update) return nullptr;
    relax(*update, update->getOrdering());
    const bool increments = update->getOperation() == llvm::AtomicRMWInst::UIncWrap;
    if (!increments && update->getOperation() != llvm::AtomicRMWInst::UDecWrap) return nullptr;
    return builder.CreateIntrinsic(
        increments ? id::nvvm_atomic_load_inc_32 : id::nvvm_atomic_load_dec_32,
        operand(0)->getType(), {operand(0), operand(1)});
  }

  llvm::Value* lower_fast_math() {
    const auto* math = llvm::dyn_cast<llvm::CallInst>(&instruction);
    if (fast_math && instruction.getOpcode() == llvm::Instruction::FDiv) {
      return call(id::nvvm_div_approx_ftz_f, {operand(0), operand(1)});
    }
    if (fast_math && math && math->getIntrinsicID() == id::sqrt) {
      return call(id::nvvm_sqrt_approx_ftz_f, operand(0));
    }
    llvm::StringRef name = math ? math->getCalledOperand()->getName() : "";
    if (!name.consume_front(math_prefix)) return nullptr;
    for (const FastForm& form : fast_forms) {
      if (form.name != name) continue;
      return call(fast_math ? form.flushing : form.exact_subnormals,
                  llvm::SmallVector<llvm::Value*>(math->args()));
    }
    return nullptr;
  }

  llvm::Instruction& instruction;
  bool fast_math;
  llvm::IRBuilder<> builder;
};

}  // namespace

void lower_to_nvvm(llvm::Function& kernel, bool fast_math) {
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(kernel))) {
    if (llvm::Value* replacement = Lowering(instruction, fast_math).replacement()) {
      instruction.replaceAllUsesWith(replacement);
      instruction.eraseFromParent();
    }
  }
}

}  // namespace crosswarp::compiler
