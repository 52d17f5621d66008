// Rewrites the calls of primitives, markers and those intrinsics that not every target has.
#include "compiler/passes/lower_builtins.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>

#include <cmath>

#include "compiler/failure.hpp"
#include "compiler/passes/lower_messages.hpp"
#include "compiler/passes/primitives.hpp"

namespace crosswarp::compiler {
namespace {

using Block = std::optional<std::array<std::uint32_t, 3>>;

constexpr std::uint32_t most_threads = 1024;
constexpr std::uint32_t most_blocks = 0x7fffffff;

/// The intrinsics that are math functions of the same name.
constexpr llvm::Intrinsic::ID math_intrinsics[] = {
    llvm::Intrinsic::cos, llvm::Intrinsic::exp,  llvm::Intrinsic::exp2,  llvm::Intrinsic::exp10,
    llvm::Intrinsic::log, llvm::Intrinsic::log2, llvm::Intrinsic::log10, llvm::Intrinsic::pow,
    llvm::Intrinsic::sin, llvm::Intrinsic::tan,  llvm::Intrinsic::ldexp};

/// By the operand of __cw_fence. The system's scope has no name.
constexpr llvm::StringLiteral fence_scopes[] = {"block", "device", ""};

void replace(llvm::Instruction& old, llvm::Value* replacement) {
  if (!old.getType()->isVoidTy()) old.replaceAllUsesWith(replacement);
  old.eraseFromParent();
}

llvm::Value* with_range(llvm::CallInst* call, std::uint32_t least, std::uint32_t most) {
  if (least == most) return llvm::ConstantInt::get(call->getType(), least);
  call->setMetadata(llvm::LLVMContext::MD_range,
                    llvm::MDBuilder(call->getContext())
                        .createRange(llvm::APInt(32, least), llvm::APInt(32, most + 1)));
  return call;
}

llvm::Value* lower_primitive(llvm::IRBuilderBase& builder, llvm::CallInst& original,
                             Primitive primitive, const Block& block) {
  llvm::CallInst* call =
      call_primitive(builder, primitive, llvm::SmallVector<llvm::Value*>(original.args()));
  if (primitive == Primitive::lane_index) return with_range(call, 0, warp_size - 1);
  if (primitive > Primitive::grid_size || !llvm::isa<llvm::ConstantInt>(call->getArgOperand(0)) ||
      axis_of(*call) > 2) {
    return call;
  }
  const std::uint32_t size = block ? block->at(axis_of(*call)) : most_threads;
  switch (primitive) {
    case Primitive::thread_index: return with_range(call, 0, size - 1);
    case Primitive::block_size: return with_range(call, block ? size : 1, size);
    case Primitive::block_index: return with_range(call, 0, most_blocks - 1);
    default: return with_range(call, 1, most_blocks);
  }
}

struct FoldedFunction {
  llvm::StringLiteral name;
  long double (*of)(long double);
};
constexpr FoldedFunction folded_functions[] = {{"acos", acosl}, {"asin", asinl}, {"atan", atanl},
                                               {"cos", cosl},   {"exp", expl},   {"exp2", exp2l},
                                               {"log", logl},   {"log2", log2l}, {"log10", log10l},
                                               {"sin", sinl},   {"tan", tanl},   {"tanh", tanhl}};

/// Source writes acos(-1.0) for a number, and log2f(SIZE) for a loop's bound. Null if the operands
/// are not constants.
llvm::Value* fold_math(llvm::StringRef name, llvm::ArrayRef<llvm::Value*> operands,
                       llvm::Type* result) {
  llvm::SmallVector<long double, 2> numbers;
  for (const llvm::Value* operand : operands) {
    const auto* constant = llvm::dyn_cast<llvm::ConstantFP>(operand);
    if (!constant) return nullptr;
    numbers.push_back(constant->getValue().convertToDouble());
  }
  name.consume_front("native_");
  if (name == "pow")
    return llvm::ConstantFP::get(result, static_cast<double>(powl(numbers[0], numbers[1])));
  for (const FoldedFunction& function : folded_functions) {
    if (function.name != name) continue;
    return llvm::ConstantFP::get(result, static_cast<double>(function.of(numbers[0])));
  }
  return nullptr;
}

llvm::Value* call_math(llvm::IRBuilderBase& builder, const llvm::Twine& symbol,
                       llvm::ArrayRef<llvm::Value*> operands, llvm::Type* result) {
  llvm::SmallVector<llvm::Type*> types;
  for (const llvm::Value* operand : operands) types.push_back(operand->getType());
  llvm::FunctionCallee callee = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
      symbol.str(), llvm::FunctionType::get(result, types, false));
  auto& function = *llvm::cast<llvm::Function>(callee.getCallee());
  function.setAttributes({});
  function.setDoesNotAccessMemory();
  function.setDoesNotThrow();
  function.setWillReturn();

  const llvm::StringRef name = function.getName().drop_front(math_prefix.size()).drop_back(4);
  if (llvm::Value* folded = fold_math(name, operands, result)) return folded;
  // Squares and cubes are common, and two products are within the error that pow is allowed.
  using namespace llvm::PatternMatch;
  if (name == "pow" && match(operands[1], m_SpecificFP(2.0)))
    return builder.CreateFMul(operands[0], operands[0]);
  if (name == "pow" && match(operands[1], m_SpecificFP(3.0)))
    return builder.CreateFMul(builder.CreateFMul(operands[0], operands[0]), operands[0]);
  return builder.CreateCall(callee, operands);
}

void lower_intrinsic(llvm::IRBuilderBase& builder, llvm::IntrinsicInst& call) {
  const llvm::Intrinsic::ID id = call.getIntrinsicID();
  if (llvm::is_contained(math_intrinsics, id)) {
    const llvm::StringRef name = llvm::Intrinsic::getBaseName(id).rsplit('.').second;
    replace(call, apply_math(builder, name, llvm::SmallVector<llvm::Value*>(call.args())));
  } else if (id == llvm::Intrinsic::expect || id == llvm::Intrinsic::expect_with_probability) {
    replace(call, call.getArgOperand(0));
  } else if (id == llvm::Intrinsic::trap || id == llvm::Intrinsic::debugtrap) {
    replace(call, call_fail(builder, source_location(call) + ": the kernel trapped"));
  } else if (id == llvm::Intrinsic::prefetch ||
             (call.isAssumeLikeIntrinsic() && call.getType()->isVoidTy())) {
    call.eraseFromParent();
  }
}

/// As with nvcc, a type narrower than int takes the low bits of one: (unsigned char)300.0f is 44.
void convert_through_int(llvm::IRBuilderBase& builder, llvm::CastInst& conversion) {
  llvm::Type* type = conversion.getType();
  if (type->getScalarSizeInBits() >= 32) return;
  llvm::Value* whole = builder.CreateCast(conversion.getOpcode(), conversion.getOperand(0),
                                          type->getWithNewBitWidth(32));
  replace(conversion, builder.CreateTrunc(whole, type));
}

void lower_call(llvm::IRBuilderBase& builder, llvm::CallInst& call, const Block& block) {
  const llvm::StringRef name = call.getCalledFunction()->getName();
  if (const std::optional<Primitive> primitive = primitive_of(call)) {
    replace(call, lower_primitive(builder, call, *primitive, block));
  } else if (name.starts_with(math_prefix)) {
    replace(call,
            call_math(builder, name, llvm::SmallVector<llvm::Value*>(call.args()), call.getType()));
  } else if (name == "__cw_atomic_inc" || name == "__cw_atomic_dec") {
    const auto operation =
        name.ends_with("inc") ? llvm::AtomicRMWInst::UIncWrap : llvm::AtomicRMWInst::UDecWrap;
    replace(call, builder.CreateAtomicRMW(operation, call.getArgOperand(0), call.getArgOperand(1),
                                          llvm::Align(4), llvm::AtomicOrdering::Monotonic));
  } else if (name == "__cw_fence") {
    const auto* scope = llvm::dyn_cast<llvm::ConstantInt>(call.getArgOperand(0));
    const llvm::StringRef scope_name = fence_scopes[scope ? scope->getLimitedValue(2) : 2];
    replace(call, builder.CreateFence(llvm::AtomicOrdering::SequentiallyConsistent,
                                      call.getContext().getOrInsertSyncScopeID(scope_name)));
  }
}

}  // namespace

llvm::Value* apply_math(llvm::IRBuilderBase& builder, llvm::StringRef name,
                        llvm::ArrayRef<llvm::Value*> operands) {
  llvm::Type* type = operands.front()->getType();
  auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
  if (!vector) {
    return call_math(builder, math_prefix + name + (type->isDoubleTy() ? "_f64" : "_f32"), operands,
                     type);
  }
  llvm::Value* result = llvm::PoisonValue::get(type);
  for (unsigned index = 0; index < vector->getNumElements(); ++index) {
    llvm::SmallVector<llvm::Value*> elements;
    for (llvm::Value* operand : operands) {
      elements.push_back(builder.CreateExtractElement(operand, index));
    }
    result = builder.CreateInsertElement(result, apply_math(builder, name, elements), index);
  }
  return result;
}

void lower_builtins(llvm::Function& kernel, const Block& block) {
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(kernel))) {
    llvm::IRBuilder<> builder(&instruction);
    if (auto* intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction)) {
      lower_intrinsic(builder, *intrinsic);
    } else if (auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction)) {
      if (call->getCalledFunction()) lower_call(builder, *call, block);
    } else if (auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(&instruction)) {
      update->setVolatile(false);
    } else if (auto* exchange = llvm::dyn_cast<llvm::AtomicCmpXchgInst>(&instruction)) {
      exchange->setVolatile(false);
    } else if (llvm::isa<llvm::FPToSIInst, llvm::FPToUIInst>(instruction)) {
      convert_through_int(builder, llvm::cast<llvm::CastInst>(instruction));
    } else if (instruction.getOpcode() == llvm::Instruction::FRem) {
      replace(instruction,
              apply_math(builder, "fmod", {instruction.getOperand(0), instruction.getOperand(1)}));
    }
  }
}

}  // namespace crosswarp::compiler
