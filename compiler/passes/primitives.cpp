// The table of primitives.
#include "compiler/passes/primitives.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include <array>

namespace crosswarp::compiler {
namespace {

enum class Effect : std::uint8_t { none, ordered, exchanges, synchronises };

struct Declaration {
  llvm::StringLiteral name;
  unsigned result_bits;
  unsigned operands;
  Effect effect;
};

/// In the order of Primitive.
constexpr std::array<Declaration, 12> declarations{{
    {"__cw_thread_index", 32, 1, Effect::none},
    {"__cw_block_index", 32, 1, Effect::none},
    {"__cw_block_size", 32, 1, Effect::none},
    {"__cw_grid_size", 32, 1, Effect::none},
    {"__cw_lane_index", 32, 0, Effect::none},
    {"__cw_barrier", 0, 0, Effect::synchronises},
    {"__cw_barrier_count", 32, 1, Effect::synchronises},
    {"__cw_warp_sync", 0, 1, Effect::synchronises},
    {"__cw_shuffle", 32, 3, Effect::exchanges},
    {"__cw_ballot", 32, 2, Effect::exchanges},
    {"__cw_active_mask", 32, 0, Effect::exchanges},
    {"__cw_clock", 64, 0, Effect::ordered},
}};

}  // namespace

std::optional<Primitive> primitive_of(const llvm::Value& value) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&value);
  const llvm::Function* callee = call ? call->getCalledFunction() : nullptr;
  if (!callee || callee->isIntrinsic()) return std::nullopt;
  for (std::size_t index = 0; index < declarations.size(); ++index) {
    if (callee->getName() == declarations[index].name) return static_cast<Primitive>(index);
  }
  return std::nullopt;
}

llvm::CallInst* call_primitive(llvm::IRBuilderBase& builder, Primitive primitive,
                               llvm::ArrayRef<llvm::Value*> operands) {
  const Declaration& declaration = declarations.at(static_cast<std::size_t>(primitive));
  llvm::Type* result =
      declaration.result_bits ? builder.getIntNTy(declaration.result_bits) : builder.getVoidTy();
  const llvm::SmallVector<llvm::Type*> parameters(declaration.operands, builder.getInt32Ty());
  auto* callee = llvm::cast<llvm::Function>(
      builder.GetInsertBlock()
          ->getModule()
          ->getOrInsertFunction(declaration.name,
                                llvm::FunctionType::get(result, parameters, false))
          .getCallee());
  callee->setDoesNotThrow();
  callee->setWillReturn();
  if (declaration.effect == Effect::none) {
    callee->setDoesNotAccessMemory();
    callee->setSpeculatable();
    callee->setNotConvergent();
  } else {
    callee->setConvergent();
    if (declaration.effect != Effect::synchronises) callee->setOnlyAccessesInaccessibleMemory();
  }
  return builder.CreateCall(callee, operands);
}

unsigned axis_of(const llvm::Value& call) {
  const llvm::Value* axis = llvm::cast<llvm::CallInst>(call).getArgOperand(0);
  return llvm::cast<llvm::ConstantInt>(axis)->getZExtValue();
}

bool is_barrier(const llvm::Value& value) {
  const std::optional<Primitive> primitive = primitive_of(value);
  return primitive == Primitive::barrier || primitive == Primitive::barrier_count;
}

bool is_warp_operation(const llvm::Value& value) {
  const std::optional<Primitive> primitive = primitive_of(value);
  return primitive == Primitive::warp_sync || primitive == Primitive::shuffle ||
         primitive == Primitive::ballot || primitive == Primitive::active_mask;
}

}  // namespace crosswarp::compiler
