// Recognises OpenCL C's builtins by their mangled names, and expands their calls.
#include "compiler/passes/opencl_builtins.hpp"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include <array>
#include <cmath>
#include <numbers>

#include "compiler/passes/lower_builtins.hpp"

namespace crosswarp::compiler {
namespace {

using llvm::Value;

constexpr llvm::StringLiteral math_functions[] = {
    "acos",  "acosh",  "asin",  "asinh", "atan",  "atan2", "atanh", "cbrt",      "cos",
    "cosh",  "cospi",  "erf",   "erfc",  "exp",   "exp10", "exp2",  "expm1",     "fmod",
    "hypot", "lgamma", "log",   "log10", "log1p", "log2",  "pow",   "remainder", "rsqrt",
    "sin",   "sinh",   "sinpi", "tan",   "tanh",  "tgamma"};

/// A builtin with two results: the one that it returns, and the one for its last operand.
constexpr std::array<llvm::StringLiteral, 3> double_results[] = {
    {"sincos", "sin", "cos"},
    {"fract", "fraction", "whole_part"},
    {"lgamma_r", "lgamma", "gamma_sign"},
    {"remquo", "remainder", "quotient"}};

struct Builtin {
  llvm::StringRef name;
  bool takes_unsigned = false;  ///< Of the first parameter.
  bool ends_unsigned = false;   ///< Of the last, if it is a scalar.
};

/// `_Z3expDv4_f` is `exp`, of a vector of four floats.
Builtin demangle(llvm::StringRef symbol) {
  std::size_t length = 0;
  if (!symbol.consume_front("_Z") || symbol.consumeInteger(10, length)) return {};
  llvm::StringRef parameters = symbol.substr(length);
  if (parameters.starts_with("Dv")) parameters = parameters.split('_').second;
  return {symbol.take_front(length), parameters.find_first_of("htjm") == 0,
          symbol.ends_with("j") || symbol.ends_with("m")};
}

/// Truncates and saturates. NaN becomes zero.
Value* to_integer(llvm::IRBuilderBase& builder, Value* x, llvm::Type* type, bool is_unsigned) {
  const unsigned bits = type->getScalarSizeInBits();
  const llvm::APInt highest =
      is_unsigned ? llvm::APInt::getMaxValue(bits) : llvm::APInt::getSignedMaxValue(bits);
  const double limit = std::ldexp(1, static_cast<int>(highest.getActiveBits()));
  const auto number = [&](double value) { return llvm::ConstantFP::get(x->getType(), value); };

  Value* result = is_unsigned ? builder.CreateFPToUI(x, type) : builder.CreateFPToSI(x, type);
  result = builder.CreateSelect(builder.CreateFCmpOGE(x, number(limit)),
                                llvm::ConstantInt::get(type, highest), result);
  result = builder.CreateSelect(builder.CreateFCmpOLE(x, number(is_unsigned ? 0 : -limit)),
                                llvm::ConstantInt::get(type, ~highest), result);
  return builder.CreateSelect(builder.CreateFCmpUNO(x, x), llvm::ConstantInt::get(type, 0), result);
}

/// Converts to the nearest, and moves by one step if that lies on the wrong side.
Value* to_float(llvm::IRBuilderBase& builder, Value* x, bool is_unsigned, llvm::Type* type,
                llvm::StringRef mode) {
  Value* nearest = nullptr;
  Value* too_low = nullptr;
  Value* too_high = nullptr;
  if (x->getType()->isFPOrFPVectorTy()) {
    nearest = builder.CreateFPTrunc(x, type);
    Value* back = builder.CreateFPExt(nearest, x->getType());
    too_low = builder.CreateFCmpOLT(back, x);
    too_high = builder.CreateFCmpOGT(back, x);
  } else {
    nearest = is_unsigned ? builder.CreateUIToFP(x, type) : builder.CreateSIToFP(x, type);
    Value* back = to_integer(builder, nearest, x->getType(), is_unsigned);
    const int bits = static_cast<int>(x->getType()->getScalarSizeInBits()) - !is_unsigned;
    Value* past_highest =
        builder.CreateFCmpOGE(nearest, llvm::ConstantFP::get(type, std::ldexp(1, bits)));
    too_low = is_unsigned ? builder.CreateICmpULT(back, x) : builder.CreateICmpSLT(back, x);
    too_high = builder.CreateOr(past_highest, is_unsigned ? builder.CreateICmpUGT(back, x)
                                                          : builder.CreateICmpSGT(back, x));
  }

  llvm::Type* bits_type = type->getWithNewType(builder.getIntNTy(type->getScalarSizeInBits()));
  Value* bits = builder.CreateBitCast(nearest, bits_type);
  Value* negative = builder.CreateIsNeg(bits);
  Value* up =
      mode == "rtz" ? negative : llvm::ConstantInt::getBool(negative->getType(), mode == "rtp");
  Value* moves = builder.CreateSelect(up, too_low, too_high);
  Value* step =
      builder.CreateSelect(builder.CreateXor(up, negative), builder.CreateZExt(moves, bits_type),
                           builder.CreateSExt(moves, bits_type));
  return builder.CreateBitCast(builder.CreateAdd(bits, step), type);
}

/// `convert_<type>[_sat][_<mode>]`; nothing where libclc's form serves.
Value* expand_conversion(llvm::IRBuilderBase& builder, llvm::CallInst& call, Builtin builtin) {
  Value* x = call.getArgOperand(0);
  llvm::Type* from = x->getType();
  llvm::Type* to = call.getType();
  const llvm::StringRef mode = builtin.name.rsplit('_').second;
  if (to->isFPOrFPVectorTy()) {
    const bool is_exact =
        from->isFPOrFPVectorTy() && from->getScalarSizeInBits() <= to->getScalarSizeInBits();
    if (is_exact || !mode.starts_with("rt") || mode == "rte") return nullptr;
    return to_float(builder, x, builtin.takes_unsigned, to, mode);
  }
  if (!from->isFPOrFPVectorTy() || !builtin.name.contains("_sat")) return nullptr;
  const auto whole = llvm::StringSwitch<llvm::Intrinsic::ID>(mode)
                         .Case("rte", llvm::Intrinsic::rint)
                         .Case("rtp", llvm::Intrinsic::ceil)
                         .Case("rtn", llvm::Intrinsic::floor)
                         .Default(llvm::Intrinsic::not_intrinsic);
  if (whole != llvm::Intrinsic::not_intrinsic) x = builder.CreateUnaryIntrinsic(whole, x);
  return to_integer(builder, x, to, builtin.name.starts_with("convert_u"));
}

/// Hardware has fast exponentials and logarithms only to base two.
Value* expand_fast_form(llvm::IRBuilderBase& builder, llvm::StringRef name,
                        llvm::ArrayRef<Value*> operands) {
  const double log2_of_base =
      name.ends_with("10") ? std::numbers::ln10 / std::numbers::ln2 : std::numbers::log2e;
  const auto times = [&](Value* x, double factor) {
    return builder.CreateFMul(x, llvm::ConstantFP::get(x->getType(), factor));
  };
  if (name == "native_exp" || name == "native_exp10") {
    return apply_math(builder, "native_exp2", times(operands[0], log2_of_base));
  }
  if (name == "native_log" || name == "native_log10") {
    return times(apply_math(builder, "native_log2", operands), 1 / log2_of_base);
  }
  if (name == "native_recip") {
    return apply_math(builder, "native_divide",
                      {llvm::ConstantFP::get(operands[0]->getType(), 1), operands[0]});
  }
  if (name == "native_tan") {
    return apply_math(
        builder, "native_divide",
        {apply_math(builder, "native_sin", operands), apply_math(builder, "native_cos", operands)});
  }
  if (name == "native_powr") {
    return apply_math(
        builder, "native_exp2",
        builder.CreateFMul(operands[1], apply_math(builder, "native_log2", operands[0])));
  }
  return apply_math(builder, name, operands);
}

/// `atomic_<operation>` or `atom_<operation>`. They are relaxed, where libclc's would be fenced.
Value* expand_atomic(llvm::IRBuilderBase& builder, llvm::CallInst& call, Builtin builtin) {
  using Update = llvm::AtomicRMWInst;
  constexpr auto relaxed = llvm::AtomicOrdering::Monotonic;
  const llvm::StringRef name = builtin.name.split('_').second;
  Value* address = call.getArgOperand(0);
  Value* operand =
      call.arg_size() > 1 ? call.getArgOperand(1) : llvm::ConstantInt::get(call.getType(), 1);
  if (name == "cmpxchg") {
    return builder.CreateExtractValue(
        builder.CreateAtomicCmpXchg(address, operand, call.getArgOperand(2), {}, relaxed, relaxed),
        0);
  }
  const auto operation = llvm::StringSwitch<Update::BinOp>(name)
                             .Cases("add", "inc", Update::Add)
                             .Cases("sub", "dec", Update::Sub)
                             .Case("and", Update::And)
                             .Case("or", Update::Or)
                             .Case("xor", Update::Xor)
                             .Case("min", builtin.ends_unsigned ? Update::UMin : Update::Min)
                             .Case("max", builtin.ends_unsigned ? Update::UMax : Update::Max)
                             .Case("xchg", Update::Xchg)
                             .Default(Update::BAD_BINOP);
  if (operation == Update::BAD_BINOP) return nullptr;
  operand =
      builder.CreateBitCast(operand, builder.getIntNTy(operand->getType()->getScalarSizeInBits()));
  return builder.CreateBitCast(builder.CreateAtomicRMW(operation, address, operand, {}, relaxed),
                               call.getType());
}

/// libclc's compares, and so lets NaN through.
Value* clamp(llvm::IRBuilderBase& builder, llvm::ArrayRef<Value*> operands) {
  auto* vector = llvm::dyn_cast<llvm::VectorType>(operands[0]->getType());
  const auto bound = [&](Value* x) {
    return vector && x->getType() != vector
               ? builder.CreateVectorSplat(vector->getElementCount(), x)
               : x;
  };
  return builder.CreateMinNum(builder.CreateMaxNum(operands[0], bound(operands[1])),
                              bound(operands[2]));
}

/// libclc negates the subtrahend, which overflows for the least integer.
Value* subtract_saturating(llvm::IRBuilderBase& builder, llvm::ArrayRef<Value*> operands,
                           Builtin builtin) {
  return builder.CreateBinaryIntrinsic(
      builtin.takes_unsigned ? llvm::Intrinsic::usub_sat : llvm::Intrinsic::ssub_sat, operands[0],
      operands[1]);
}

/// A scalar operand serves every element.
Value* apply_to_elements(llvm::IRBuilderBase& builder, llvm::Function& function,
                         llvm::ArrayRef<Value*> operands) {
  auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(operands[0]->getType());
  if (!vector) return builder.CreateCall(&function, operands);
  Value* result = llvm::PoisonValue::get(vector->getWithNewType(function.getReturnType()));
  for (unsigned index = 0; index < vector->getNumElements(); ++index) {
    llvm::SmallVector<Value*> elements(operands);
    for (Value*& element : elements) {
      if (element->getType()->isVectorTy()) element = builder.CreateExtractElement(element, index);
    }
    result = builder.CreateInsertElement(result, builder.CreateCall(&function, elements), index);
  }
  return result;
}

/// Nothing where libclc's form serves.
Value* expand_math(llvm::IRBuilderBase& builder, llvm::StringRef name,
                   llvm::ArrayRef<Value*> operands) {
  const char* suffix = operands[0]->getType()->getScalarType()->isDoubleTy() ? "_f64" : "_f32";
  const llvm::Module& module = *builder.GetInsertBlock()->getModule();
  if (llvm::Function* mended = module.getFunction(("__cw_mended_" + name + suffix).str()))
    return apply_to_elements(builder, *mended, operands);
  return llvm::is_contained(math_functions, name) ? apply_math(builder, name, operands) : nullptr;
}

/// Marks the call, so that only a kernel that reaches it is refused.
Value* refusal(llvm::IRBuilderBase& builder, llvm::CallInst& call, const llvm::Twine& feature) {
  builder.CreateCall(call.getModule()->getOrInsertFunction("__cw_unsupported", builder.getVoidTy(),
                                                           builder.getPtrTy()),
                     builder.CreateGlobalString(feature.str()));
  return nullptr;
}

Value* expand(llvm::CallInst& call, Builtin builtin) {
  llvm::IRBuilder<> builder(&call);
  const llvm::SmallVector<Value*> operands(call.args());
  llvm::StringRef name = builtin.name;
  if (name.starts_with("convert_")) return expand_conversion(builder, call, builtin);
  if (name.starts_with("atomic_") || name.starts_with("atom_"))
    return expand_atomic(builder, call, builtin);
  if (name == "clamp" && call.getType()->isFPOrFPVectorTy()) return clamp(builder, operands);
  if (name == "sub_sat") return subtract_saturating(builder, operands, builtin);
  // libclc's branches on the sign of the distance.
  if (name == "rotate") {
    return builder.CreateIntrinsic(call.getType(), llvm::Intrinsic::fshl,
                                   {operands[0], operands[0], operands[1]});
  }
  // libclc's takes a scalar's sign, which is zero for NaN.
  if (name == "normalize" && call.getType()->isFloatingPointTy()) {
    Value* x = operands[0];
    Value* unit = builder.CreateCopySign(llvm::ConstantFP::get(x->getType(), 1), x);
    return builder.CreateSelect(builder.CreateFCmpONE(x, llvm::ConstantFP::get(x->getType(), 0)),
                                unit, x);
  }
  // libclc's is infinite for a code of zero. Keeping the code is optional.
  if (name == "nan") return llvm::ConstantFP::getNaN(call.getType());
  if (name.contains("_image")) return refusal(builder, call, "an image (" + name + ")");
  for (const auto& [both, returned, stored] : double_results) {
    if (name != both) continue;
    const auto arguments = llvm::ArrayRef(operands).drop_back();
    builder.CreateStore(expand_math(builder, stored, arguments), operands.back());
    return expand_math(builder, returned, arguments);
  }
  if (name.starts_with("native_")) return expand_fast_form(builder, name, operands);
  return operands.empty() ? nullptr : expand_math(builder, name, operands);
}

}  // namespace

void replace_opencl_builtins(llvm::Module& module) {
  for (llvm::Function& function : module) {
    const Builtin builtin = demangle(function.getName());
    if (!function.isDeclaration() || builtin.name.empty()) continue;
    for (llvm::User* user : llvm::make_early_inc_range(function.users())) {
      auto& call = *llvm::cast<llvm::CallInst>(user);
      if (Value* result = expand(call, builtin)) {
        call.replaceAllUsesWith(result);
        call.eraseFromParent();
      }
    }
  }
}

}  // namespace crosswarp::compiler
