// The tables that give each operation of the IR its pattern of OpenCL C.
//
// Signed arithmetic appears only where the IR says that it does not overflow, so the text has no
// undefined behaviour that the source did not have.
#include "compiler/targets/opencl/patterns.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include "compiler/failure.hpp"
#include "compiler/passes/primitives.hpp"
#include "compiler/targets/opencl/c_types.hpp"

namespace crosswarp::compiler::opencl {
namespace {

using llvm::CmpInst;
using llvm::Instruction;
namespace intrinsic = llvm::Intrinsic;

constexpr llvm::StringLiteral pattern_prefix = "opencl:";

struct Row {
  unsigned key;
  const char* pattern;
  const char* wide = nullptr;    ///< For integers past 64 bits, which are refused without one.
  const char* narrow = nullptr;  ///< For integers that do not fill 32 or 64 bits, if they differ.
};

constexpr Row instructions[] = {
    {Instruction::Add, "$u0 + $u1", "cw_wide_add($0, $1)"},
    {Instruction::Sub, "$u0 - $u1", "cw_wide_subtract($0, $1)"},
    {Instruction::Mul, "$u0 * $u1", "cw_wide_multiply($0, $1)"},
    {Instruction::UDiv, "$u0 / $u1", "cw_wide_divide($0, $1).lo"},
    {Instruction::URem, "$u0 % $u1", "cw_wide_divide($0, $1).hi"},
    {Instruction::SDiv, "$s0 / $s1", "cw_wide_divide_signed($s0, $s1).lo"},
    {Instruction::SRem, "$s0 % $s1", "cw_wide_divide_signed($s0, $s1).hi"},
    {Instruction::Shl, "$u0 << $1", "cw_wide_shift_left($0, ($1).x)"},
    {Instruction::LShr, "$u0 >> $1", "cw_wide_shift_right($0, ($1).x)"},
    {Instruction::AShr, "$s0 >> $1", "cw_wide_shift_right_signed($s0, ($1).x)"},
    {Instruction::And, "$0 & $1", "$0 & $1"},
    {Instruction::Or, "$0 | $1", "$0 | $1"},
    {Instruction::Xor, "$0 ^ $1", "$0 ^ $1"},
    {Instruction::FNeg, "-$0"},
    {Instruction::FAdd, "$0 + $1"},
    {Instruction::FSub, "$0 - $1"},
    {Instruction::FMul, "$0 * $1"},
    {Instruction::FDiv, "$0 / $1"},
    {Instruction::FRem, "fmod($0, $1)"},
    {Instruction::Select, "$0 ? $1 : $2", "$0 ? $1 : $2"},
    {Instruction::Freeze, "$0", "$0"},
    {Instruction::Trunc, "($U)$0", "($U)($0).x", "$0"},
    {Instruction::ZExt, "($U)$0", "(ulong2)((ulong)$0, 0ul)", "$u0"},
    {Instruction::SExt, "($U)$s0", "cw_wide_from_signed($s0)"},
    {Instruction::FPToUI, "convert_$U($0)", "cw_wide_from_real($0)"},
    {Instruction::FPToSI, "($U)($S)$0", "cw_wide_from_real($0)"},
    {Instruction::UIToFP, "($T)$u0", "cw_wide_to_$T($0)"},
    {Instruction::SIToFP, "($T)$s0", "cw_wide_sign($s0) * cw_wide_to_$T(cw_wide_magnitude($s0))"},
    {Instruction::FPTrunc, "($T)$0"},
    {Instruction::FPExt, "($T)$0"},
    {Instruction::BitCast, "as_$T($0)", "as_$T($0)"},
    {Instruction::AddrSpaceCast, "$0"},
    {Instruction::PtrToInt, "($U)(size_t)$0"},
    {Instruction::IntToPtr, "($T)(size_t)$0"},
};

/// For 32-bit operations that do not overflow. Knowing that, a driver can step an address through a
/// loop instead of widening its index in each round.
constexpr Row signed_instructions[] = {
    {Instruction::Add, "$s0 + $s1"},
    {Instruction::Sub, "$s0 - $s1"},
    {Instruction::Mul, "$s0 * $s1"},
};

/// Casts from one wide integer to another, whose operand is already a `ulong2`.
constexpr Row casts_between_wide[] = {
    {Instruction::Trunc, "$0"},
    {Instruction::ZExt, "$0"},
    {Instruction::SExt, "$s0"},
};

constexpr Row comparisons[] = {
    {CmpInst::ICMP_EQ, "$0 == $1", "all($0 == $1)"},
    {CmpInst::ICMP_NE, "$0 != $1", "any($0 != $1)"},
    {CmpInst::ICMP_ULT, "$0 < $1", "cw_wide_less($0, $1)"},
    {CmpInst::ICMP_UGT, "$0 > $1", "cw_wide_less($1, $0)"},
    {CmpInst::ICMP_ULE, "$0 <= $1", "!cw_wide_less($1, $0)"},
    {CmpInst::ICMP_UGE, "$0 >= $1", "!cw_wide_less($0, $1)"},
    {CmpInst::ICMP_SLT, "$s0 < $s1", "cw_wide_less_signed($s0, $s1)"},
    {CmpInst::ICMP_SGT, "$s0 > $s1", "cw_wide_less_signed($s1, $s0)"},
    {CmpInst::ICMP_SLE, "$s0 <= $s1", "!cw_wide_less_signed($s1, $s0)"},
    {CmpInst::ICMP_SGE, "$s0 >= $s1", "!cw_wide_less_signed($s0, $s1)"},
    {CmpInst::FCMP_FALSE, "false"},
    {CmpInst::FCMP_TRUE, "true"},
    {CmpInst::FCMP_OEQ, "$0 == $1"},
    {CmpInst::FCMP_UNE, "$0 != $1"},
    {CmpInst::FCMP_OLT, "$0 < $1"},
    {CmpInst::FCMP_OGT, "$0 > $1"},
    {CmpInst::FCMP_OLE, "$0 <= $1"},
    {CmpInst::FCMP_OGE, "$0 >= $1"},
    {CmpInst::FCMP_ULT, "!($0 >= $1)"},
    {CmpInst::FCMP_UGT, "!($0 <= $1)"},
    {CmpInst::FCMP_ULE, "!($0 > $1)"},
    {CmpInst::FCMP_UGE, "!($0 < $1)"},
    {CmpInst::FCMP_ONE, "$0 < $1 || $0 > $1"},
    {CmpInst::FCMP_UEQ, "!($0 < $1 || $0 > $1)"},
    {CmpInst::FCMP_ORD, "isordered($0, $1)"},
    {CmpInst::FCMP_UNO, "isunordered($0, $1)"},
};

constexpr Row intrinsics[] = {
    {intrinsic::smin, "min($s0, $s1)", "cw_wide_less_signed($s0, $s1) ? $0 : $1"},
    {intrinsic::smax, "max($s0, $s1)", "cw_wide_less_signed($s0, $s1) ? $1 : $0"},
    {intrinsic::umin, "min($u0, $u1)", "cw_wide_less($0, $1) ? $0 : $1"},
    {intrinsic::umax, "max($u0, $u1)", "cw_wide_less($0, $1) ? $1 : $0"},
    {intrinsic::abs, "$s0 < 0 ? -$u0 : $u0", "cw_wide_magnitude($s0)"},
    {intrinsic::scmp, "($s0 > $s1) - ($s0 < $s1)"},
    {intrinsic::ucmp, "($U)(($0 > $1) - ($0 < $1))"},
    {intrinsic::ctpop, "popcount($u0)", "(ulong2)(popcount(($0).x) + popcount(($0).y), 0ul)"},
    {intrinsic::ctlz, "clz($0)", nullptr, "clz($u0) - $P"},
    {intrinsic::cttz, "popcount(~$0 & ($0 - 1))", nullptr, "popcount(~$u0 & ($u0 - 1) & $M)"},
    {intrinsic::bswap, "cw_reverse_bytes_$U($0)", nullptr, "cw_reverse_bytes_$U($0) >> $P"},
    {intrinsic::bitreverse, "cw_reverse_bits_$U($0)", nullptr, "cw_reverse_bits_$U($0) >> $P"},
    {intrinsic::fshl, "($u0 << $u2 % $W) | ($u1 >> 1 >> ($W - 1 - $u2 % $W))",
     "cw_wide_shift_left($0, ($2).x % $W) | "
     "cw_wide_shift_right(cw_wide_shift_right($1, 1), $W - 1 - ($2).x % $W)"},
    {intrinsic::fshr, "($u0 << 1 << ($W - 1 - $u2 % $W)) | ($u1 >> $u2 % $W)",
     "cw_wide_shift_left(cw_wide_shift_left($0, 1), $W - 1 - ($2).x % $W) | "
     "cw_wide_shift_right($1, ($2).x % $W)"},
    {intrinsic::uadd_sat, "add_sat($0, $1)", nullptr, "min($u0 + $u1, $M)"},
    {intrinsic::usub_sat, "sub_sat($u0, $u1)"},
    {intrinsic::sadd_sat, "add_sat($s0, $s1)", nullptr,
     "clamp($s0 + $s1, ~($S)($M / 2), ($S)($M / 2))"},
    {intrinsic::ssub_sat, "sub_sat($s0, $s1)", nullptr,
     "clamp($s0 - $s1, ~($S)($M / 2), ($S)($M / 2))"},
    {intrinsic::fptoui_sat, "isnan($0) ? 0 : convert_$U_sat($0)", nullptr,
     "isnan($0) ? 0 : min(convert_$U_sat($0), $M)"},
    {intrinsic::fptosi_sat, "isnan($0) ? 0 : ($U)convert_$S_sat($0)", nullptr,
     "isnan($0) ? 0 : clamp(convert_$S_sat($0), ~($S)($M / 2), ($S)($M / 2))"},
    {intrinsic::lrint, "($U)convert_$S_rte($0)"},
    {intrinsic::llrint, "($U)convert_$S_rte($0)"},
    {intrinsic::lround, "($U)($S)round($0)"},
    {intrinsic::llround, "($U)($S)round($0)"},
    {intrinsic::fma, "fma($0, $1, $2)"},
    {intrinsic::fmuladd, "fma($0, $1, $2)"},
    {intrinsic::fabs, "fabs($0)"},
    {intrinsic::copysign, "copysign($0, $1)"},
    {intrinsic::minnum, "fmin($0, $1)"},
    {intrinsic::maxnum, "fmax($0, $1)"},
    {intrinsic::minimum, "isnan($1) || $1 < $0 || ($1 == $0 && signbit($1)) ? $1 : $0"},
    {intrinsic::maximum, "isnan($1) || $1 > $0 || ($1 == $0 && signbit($0)) ? $1 : $0"},
    {intrinsic::floor, "floor($0)"},
    {intrinsic::ceil, "ceil($0)"},
    {intrinsic::trunc, "trunc($0)"},
    {intrinsic::round, "round($0)"},
    {intrinsic::rint, "rint($0)"},
    {intrinsic::nearbyint, "rint($0)"},
    {intrinsic::roundeven, "rint($0)"},
    {intrinsic::sqrt, "sqrt($0)"},
    {intrinsic::ldexp, "ldexp($0, (int)$s1)"},
    {intrinsic::powi, "pown($0, (int)$s1)"},
    {intrinsic::pow, "pow($0, $1)"},
    {intrinsic::exp, "exp($0)"},
    {intrinsic::exp2, "exp2($0)"},
    {intrinsic::exp10, "exp10($0)"},
    {intrinsic::log, "log($0)"},
    {intrinsic::log2, "log2($0)"},
    {intrinsic::log10, "log10($0)"},
    {intrinsic::sin, "sin($0)"},
    {intrinsic::cos, "cos($0)"},
    {intrinsic::tan, "tan($0)"},
    {intrinsic::is_fpclass, "(cw_class_of_$O($0) & $1) != 0"},
    {intrinsic::ptrmask, "($T)((ulong)$0 & $1)"},
    {intrinsic::canonicalize, "$0"},
    {intrinsic::arithmetic_fence, "$0"},
};

const Row* find_row(llvm::ArrayRef<Row> table, unsigned key) {
  const Row* row = llvm::find_if(table, [&](const Row& each) { return each.key == key; });
  return row == table.end() ? nullptr : row;
}

std::string look_up(llvm::ArrayRef<Row> table, unsigned key, const Instruction& instruction,
                    const llvm::Twine& name) {
  const Row* row = find_row(table, key);
  if (!row) refuse(instruction, "the operation " + name);
  const llvm::Type& result = *instruction.getType();
  if (is_wide(result) || is_wide(*instruction.getOperand(0)->getType())) {
    if (!row->wide) refuse(instruction, "the operation " + name + " on 128-bit integers");
    return row->wide;
  }
  const bool narrow = result.isIntegerTy() && !result.isIntegerTy(32) && !result.isIntegerTy(64);
  return narrow && row->narrow ? row->narrow : row->pattern;
}

/// The driver's own builtin, which the function is named after.
std::string math_pattern(const llvm::CallInst& call, llvm::StringRef name) {
  llvm::SmallVector<std::string> operands;
  for (const llvm::Use& operand : call.args()) {
    operands.push_back((operand->getType()->isIntegerTy() ? "$s" : "$") +
                       std::to_string(operand.getOperandNo()));
  }
  return (call.getType()->isIntegerTy() ? "($U)" : "") + name.rsplit('_').first.str() + "(" +
         llvm::join(operands, ", ") + ")";
}

bool may_approximate(const Instruction& instruction) {
  return instruction.getType()->isFloatTy() && instruction.hasApproxFunc();
}

std::string call_pattern(const llvm::CallInst& call) {
  llvm::StringRef name = call.getCalledOperand()->getName();
  if (name.consume_front(math_prefix)) return math_pattern(call, name);
  if (call.getIntrinsicID() == intrinsic::sqrt && may_approximate(call)) return "native_sqrt($0)";
  return look_up(intrinsics, call.getIntrinsicID(), call, name);
}

}  // namespace

llvm::CallInst* call_c(llvm::IRBuilderBase& builder, llvm::Type* result, const llvm::Twine& pattern,
                       llvm::ArrayRef<llvm::Value*> operands, Purity purity) {
  llvm::SmallVector<llvm::Type*> parameters;
  for (const llvm::Value* operand : operands) parameters.push_back(operand->getType());
  const llvm::FunctionCallee callee = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
      (pattern_prefix + pattern).str(), llvm::FunctionType::get(result, parameters, false));
  llvm::CallInst* call = builder.CreateCall(callee, operands);
  if (purity == Purity::pure) {
    call->setDoesNotAccessMemory();
    call->setDoesNotThrow();
    call->addFnAttr(llvm::Attribute::WillReturn);
  }
  return call;
}

std::optional<llvm::StringRef> called_pattern(const Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  llvm::StringRef name = call ? call->getCalledOperand()->getName() : "";
  return name.consume_front(pattern_prefix) ? std::optional(name) : std::nullopt;
}

std::string opposite_of(const CmpInst& comparison) {
  return look_up(comparisons, comparison.getInversePredicate(), comparison, "compare");
}

std::string pattern_of(const Instruction& instruction) {
  if (const auto pattern = called_pattern(instruction)) return pattern->str();
  if (const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction)) return call_pattern(*call);
  if (const auto* comparison = llvm::dyn_cast<CmpInst>(&instruction)) {
    return look_up(comparisons, comparison->getPredicate(), instruction, "compare");
  }
  const unsigned opcode = instruction.getOpcode();
  if (opcode == Instruction::FDiv && may_approximate(instruction)) return "native_divide($0, $1)";
  if (is_wide(*instruction.getType()) && is_wide(*instruction.getOperand(0)->getType())) {
    if (const Row* row = find_row(casts_between_wide, opcode)) return row->pattern;
  }
  if (const Row* row = find_row(signed_instructions, opcode);
      row && instruction.getType()->isIntegerTy(32) && instruction.hasNoSignedWrap()) {
    return row->pattern;
  }
  return look_up(instructions, opcode, instruction, instruction.getOpcodeName());
}

}  // namespace crosswarp::compiler::opencl
