// Turns the primitives into OpenCL's builtins and the functions in support/.
#include "compiler/targets/opencl/lower_primitives.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/targets/opencl/patterns.hpp"

namespace crosswarp::compiler::opencl {
namespace {

using llvm::Value;
using protocol::OpenclFlavour;

class PrimitiveLowering {
 public:
  PrimitiveLowering(llvm::Function& kernel, const KernelPlan& plan)
      : module_(*kernel.getParent()), plan_(plan), builder_(kernel.getContext()) {}

  void replace(llvm::Instruction& instruction) {
    builder_.SetInsertPoint(&instruction);
    Value* lowered = nullptr;
    if (const std::optional<Primitive> primitive = primitive_of(instruction)) {
      lowered = lower(*primitive, llvm::cast<llvm::CallInst>(instruction));
    } else if (plan_.flavour == OpenclFlavour::nvidia) {
      lowered = guard_from_assembler(instruction);
    }
    if (auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction); call && !lowered) {
      lowered = lower_amd_operation(*call);
    }
    if (!lowered) return;
    instruction.replaceAllUsesWith(lowered);
    instruction.eraseFromParent();
  }

 private:
  /// NVIDIA's assembler fuses a product with a sum unless the product names its rounding.
  static bool could_be_fused(const llvm::Instruction& product) {
    return product.getOpcode() == llvm::Instruction::FMul && !product.hasAllowContract() &&
           llvm::any_of(product.users(), [](const llvm::User* user) {
             const unsigned opcode = llvm::cast<llvm::Instruction>(user)->getOpcode();
             return opcode == llvm::Instruction::FAdd || opcode == llvm::Instruction::FSub;
           });
  }

  /// Spells out what NVIDIA's assembler would change. It also takes the 16-bit negation or
  /// magnitude of -32768 for +32768, when it widens the result.
  Value* guard_from_assembler(llvm::Instruction& instruction) {
    namespace match = llvm::PatternMatch;
    llvm::Type* type = instruction.getType();
    if (could_be_fused(instruction)) {
      return call_c(builder_, type, "cw_rounded_product_$T($0, $1)",
                    {instruction.getOperand(0), instruction.getOperand(1)}, Purity::pure);
    }
    Value* x = nullptr;
    if (!type->isIntegerTy(16)) return nullptr;
    if (match::match(&instruction, match::m_Neg(match::m_Value(x))))
      return call_c(builder_, type, "cw_negate_short($0)", x, Purity::pure);
    if (match::match(&instruction, match::m_Intrinsic<llvm::Intrinsic::abs>(match::m_Value(x))))
      return call_c(builder_, type, "cw_magnitude_of_short($0)", x, Purity::pure);
    return nullptr;
  }

  /// PoCL inlines every function that asks where it is, so a step function is told.
  Value* position(const char* builtin, const char* field, unsigned axis) {
    const std::string index = std::to_string(axis);
    return call_c(builder_, builder_.getInt32Ty(),
                  plan_.form == Form::stepped ? "thread->" + (field + ("[" + index + "]"))
                                              : "(uint)" + (builtin + ("(" + index + ")")),
                  {}, Purity::pure);
  }

  Value* flat_index() {
    return call_c(builder_, builder_.getInt32Ty(),
                  plan_.form == Form::stepped ? "thread->index" : "(uint)get_local_id(0)", {},
                  Purity::pure);
  }

  Value* thread_index(unsigned axis) {
    if (!plan_.block) {
      return call_c(builder_, builder_.getInt32Ty(),
                    "cw_thread_" + llvm::Twine("xyz"[axis]) + "($0)", flat_index(), Purity::pure);
    }
    const auto& block = *plan_.block;
    if (block.at(axis) == 1) return builder_.getInt32(0);
    std::uint32_t stride = 1;
    for (unsigned inner = 0; inner < axis; ++inner) stride *= block.at(inner);
    Value* index = flat_index();
    if (stride > 1) index = builder_.CreateUDiv(index, builder_.getInt32(stride));
    if (stride * block.at(axis) == plan_.threads()) return index;
    return builder_.CreateURem(index, builder_.getInt32(block.at(axis)));
  }

  Value* block_size(unsigned axis) {
    if (plan_.block) return builder_.getInt32(plan_.block->at(axis));
    return call_c(builder_, builder_.getInt32Ty(), "CW_BLOCK_" + llvm::Twine("XYZ"[axis]), {},
                  Purity::pure);
  }

  /// Shared memory for one word of the block's and `bytes` of each lane's.
  Value* exchange_memory(const char* name, std::uint64_t bytes) {
    if (llvm::GlobalVariable* made = module_.getNamedGlobal(name)) return made;
    llvm::Type* type = llvm::ArrayType::get(builder_.getInt8Ty(), bytes * plan_.lanes() + 4);
    auto* memory = new llvm::GlobalVariable(
        module_, type, false, llvm::GlobalValue::InternalLinkage, llvm::UndefValue::get(type), name,
        nullptr, llvm::GlobalValue::NotThreadLocal, shared_space);
    memory->setAlignment(llvm::Align(8));
    if (!plan_.block) memory->addAttribute(lane_bytes_attribute, std::to_string(bytes));
    return memory;
  }

  Value* votes() { return exchange_memory("votes.cw", 1); }

  Value* word(const char* pattern, llvm::ArrayRef<Value*> operands) {
    return call_c(builder_, builder_.getInt32Ty(), pattern, operands);
  }

  Value* ballot(Value* mask, Value* predicate) {
    if (plan_.flavour != OpenclFlavour::local_memory) {
      return word("cw_ballot($0, $1)", {mask, predicate});
    }
    return word("cw_ballot($0, $1, $2)", {votes(), mask, predicate});
  }

  /// The calls of headers/half_bits.h and headers/mma/matrix_cores.h.
  Value* lower_amd_operation(llvm::CallInst& call) {
    const llvm::StringRef name = call.getCalledOperand()->getName();
    if (name == "__cw_float_of_half" || name == "__cw_half_of_float") {
      return call_c(builder_, call.getType(), name.drop_front(2) + "($0)", call.getArgOperand(0),
                    Purity::pure);
    }
    if (name == "__cw_has_matrix_unit") {
      // The lanes of a wave take their steps at different times.
      return plan_.form == Form::stepped ? builder_.getInt32(0) : word("cw_has_matrix_unit()", {});
    }
    if (name == "__cw_matrix_wave") {
      if (plan_.form == Form::stepped) return builder_.getInt32(0);
      return call_c(builder_, call.getType(), "(uint)cw_matrix_lanes", {}, Purity::pure);
    }
    if (!name.starts_with("__cw_matrix_multiply_add")) return nullptr;
    return call_c(builder_, call.getType(), name.drop_front(2) + "($0, $1, $2, $3)",
                  llvm::SmallVector<Value*>(call.args()));
  }

  Value* lower(Primitive primitive, llvm::CallInst& call) {
    llvm::SmallVector<Value*> operands(call.args());
    switch (primitive) {
      case Primitive::thread_index: return thread_index(axis_of(call));
      case Primitive::block_index: return position("get_group_id", "block", axis_of(call));
      case Primitive::block_size: return block_size(axis_of(call));
      case Primitive::grid_size: return position("get_num_groups", "grid", axis_of(call));
      case Primitive::lane_index: return builder_.CreateAnd(flat_index(), warp_size - 1);
      case Primitive::clock: return call_c(builder_, call.getType(), "cw_clock()");
      case Primitive::barrier:
        return call_c(builder_, call.getType(),
                      "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)");
      case Primitive::barrier_count:
        if (plan_.flavour == OpenclFlavour::nvidia) return word("cw_barrier_count($0)", operands);
        return word("cw_barrier_count($0, $1)", {votes(), operands[0]});
      case Primitive::warp_sync:
        return call_c(builder_, call.getType(), "cw_warp_sync($0)", operands);
      case Primitive::shuffle:
        if (plan_.flavour != OpenclFlavour::local_memory) {
          return word("cw_shuffle($0, $1, $2)", operands);
        }
        operands[0] = exchange_memory("exchange.cw", 4);
        return word("cw_shuffle($0, $1, $2)", operands);
      case Primitive::ballot: return ballot(operands[0], operands[1]);
      case Primitive::active_mask:
        if (plan_.flavour == OpenclFlavour::nvidia) return word("cw_active_mask()", {});
        return ballot(builder_.getInt32(~0U), builder_.getInt32(1));
    }
    return nullptr;
  }

  llvm::Module& module_;
  const KernelPlan& plan_;
  llvm::IRBuilder<> builder_;
};

}  // namespace

void lower_primitives(llvm::Function& kernel, const KernelPlan& plan) {
  PrimitiveLowering lowering(kernel, plan);
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(kernel))) {
    lowering.replace(instruction);
  }
}

}  // namespace crosswarp::compiler::opencl
