// The shape of an instruction's result, from the shapes of its operands.
#include "compiler/targets/cpu/shape_rules.hpp"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include <bit>
#include <optional>

namespace crosswarp::compiler::cpu {
namespace {

using llvm::Instruction;
using Operands = llvm::ArrayRef<LaneShape>;
using Rule = std::optional<DerivedShape>;

/// A wrap-around check is worth making only if it will seldom fail.
constexpr std::uint64_t least_checked_period = 256;

constexpr LaneShape zero{.alignment = 64};

bool has_offsets(const llvm::Type& type) {
  return type.isPointerTy() || (type.isIntegerTy() && type.getIntegerBitWidth() <= 64);
}

std::optional<std::uint64_t> constant_of(const LaneShape& shape, unsigned bits) {
  if (!shape.is_constant(bits) || !shape.is_uniform()) return std::nullopt;
  return shape.offsets[0];
}

/// Lanes with equal operands have equal results.
LaneShape by_equal_operands(Operands operands) {
  std::uint32_t steps = 1;
  for (const LaneShape& operand : operands) steps |= operand.steps();
  return LaneShape::runs(steps);
}

/// The result follows `source`, unless a lane wraps around or is clamped.
Rule checked(const LaneShape& source, const LaneShape& limit, unsigned bits) {
  LaneShape result = source;
  result.starts |= limit.steps();
  result.alignment = 0;
  result.guarded = true;
  result = result.normalised(bits);
  if (result.is_varying()) return std::nullopt;
  return DerivedShape{result, true};
}

Rule fold_lanes(const Instruction& instruction, Operands operands, unsigned bits) {
  if (!instruction.getType()->isIntegerTy()) return std::nullopt;
  for (const auto [index, operand] : llvm::enumerate(operands)) {
    const llvm::Type& type = *instruction.getOperand(index)->getType();
    if (!type.isIntegerTy() || !operand.is_constant(offset_bits(type))) return std::nullopt;
  }
  LaneShape result = zero;
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    llvm::SmallVector<llvm::Constant*> values;
    for (const auto [index, operand] : llvm::enumerate(operands)) {
      values.push_back(
          llvm::ConstantInt::get(instruction.getOperand(index)->getType(), operand.offsets[lane]));
    }
    if (const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction))
      values.push_back(call->getCalledFunction());
    const auto* folded = llvm::dyn_cast_or_null<llvm::ConstantInt>(llvm::ConstantFoldInstOperands(
        const_cast<Instruction*>(&instruction), values, instruction.getDataLayout()));
    if (!folded) return std::nullopt;
    result.offsets[lane] = folded->getZExtValue();
  }
  return DerivedShape{result.normalised(bits)};
}

Rule multiply(const LaneShape& a, const LaneShape& b, unsigned bits) {
  if (const auto factor = constant_of(b, bits))
    return DerivedShape{add_scaled(zero, a, *factor, bits)};
  if (const auto factor = constant_of(a, bits))
    return DerivedShape{add_scaled(zero, b, *factor, bits)};
  LaneShape result = by_equal_operands({a, b});
  if (result.is_varying()) return std::nullopt;
  for (const LaneShape* factor : {&a, &b}) {
    unsigned zeros = factor->alignment;
    for (const std::uint64_t offset : factor->offsets)
      zeros = std::min<unsigned>(zeros, std::countr_zero(offset));
    result.alignment += zeros;
  }
  return DerivedShape{result.normalised(bits)};
}

/// A bitwise operation with a constant acts on base and offsets apart, if they share no bit.
Rule bitwise(unsigned opcode, const LaneShape& a, const LaneShape& b, unsigned bits) {
  const std::optional<std::uint64_t> constant = constant_of(b, bits);
  if (!constant || a.is_varying()) return std::nullopt;
  const bool is_and = opcode == Instruction::And;
  const bool drops_base =
      is_and && !a.guarded && static_cast<unsigned>(std::bit_width(*constant)) <= a.alignment;
  if (!drops_base && a.differing_bits() == 64) {
    const bool is_modulo =
        is_and && llvm::isMask_64(*constant) && *constant >= least_checked_period - 1;
    return is_modulo ? checked(a, b, bits) : std::nullopt;
  }
  LaneShape result = a;
  for (std::uint64_t& offset : result.offsets) {
    offset = is_and                      ? offset & *constant
             : opcode == Instruction::Or ? offset | *constant
                                         : offset ^ *constant;
  }
  if (drops_base) result.alignment = bits;
  return DerivedShape{result.normalised(bits)};
}

Rule shift_right(const LaneShape& a, const LaneShape& b, unsigned bits) {
  const std::optional<std::uint64_t> count = constant_of(b, bits);
  if (!count || *count >= bits || a.is_varying() || a.is_constant(bits)) return std::nullopt;
  LaneShape result = a;
  if (a.differing_bits() != 64) {
    for (std::uint64_t& offset : result.offsets) offset >>= *count;
    result.alignment -= std::min<unsigned>(a.alignment, *count);
    return DerivedShape{result.normalised(bits)};
  }
  // LLVM writes the sign extension of a truncated index as a shift left and a shift right.
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    if ((a.distance(lane) & llvm::maskTrailingOnes<std::uint64_t>(*count)) != 0)
      return std::nullopt;
    result.offsets[lane] = a.distance(lane) >> *count;
  }
  return checked(result, b, bits);
}

Rule extend(const Instruction& extension, const LaneShape& a, unsigned bits) {
  if (a.is_varying()) return std::nullopt;
  const unsigned narrow = offset_bits(*extension.getOperand(0)->getType());
  if (a.alignment >= narrow) return std::nullopt;
  if (a.differing_bits() != 64 || extension.getMetadata(small_index_mark)) {
    return DerivedShape{a.normalised(bits)};
  }
  if (narrow < 16 || !by_equal_operands(a).is_varying()) return std::nullopt;
  return checked(a, zero, bits);
}

/// `threadIdx.x < 32` is uniform: the bound does not fall between two lanes of a run.
Rule compare(const llvm::ICmpInst& comparison, const LaneShape& a, const LaneShape& b) {
  const unsigned low = a.differing_bits();
  if (comparison.isEquality() || low >= offset_bits(*comparison.getOperand(0)->getType()) ||
      b.alignment < low || b.steps() != b.starts || b.is_varying()) {
    return std::nullopt;
  }
  const std::uint64_t mask = llvm::maskTrailingOnes<std::uint64_t>(low);
  const llvm::CmpInst::Predicate predicate = comparison.getPredicate();
  const bool below = llvm::ICmpInst::isLT(predicate) || llvm::ICmpInst::isGE(predicate);
  for (const std::uint64_t offset : b.offsets) {
    if ((offset & mask) != (below ? 0 : mask)) return std::nullopt;
  }
  return DerivedShape{LaneShape::runs(a.starts | b.starts)};
}

Rule address(const llvm::GetElementPtrInst& element, Operands operands) {
  LaneShape result = operands.front();
  auto level = llvm::gep_type_begin(element);
  for (const LaneShape& index : operands.drop_front()) {
    // A field only moves the base, of which nothing is known.
    if (level.isSequential()) {
      const bool extended = offset_bits(*level.getOperand()->getType()) < 64;
      result = add_scaled(result, extended ? by_equal_operands(index) : index,
                          level.getSequentialElementStride(element.getDataLayout()), 64);
    }
    ++level;
  }
  result.alignment = 0;
  return DerivedShape{result.normalised(64)};
}

Rule choose(Operands operands, unsigned bits) {
  if (operands[0].steps() == ~0U) return std::nullopt;
  LaneShape result = either(operands[1], operands[2], bits);
  result.starts |= operands[0].steps();
  return DerivedShape{result.normalised(bits)};
}

Rule by_opcode(const Instruction& instruction, Operands operands, unsigned bits) {
  const LaneShape& a = operands.front();
  const LaneShape& b = operands[std::min<std::size_t>(1, operands.size() - 1)];
  const bool scattered = by_equal_operands(operands).is_varying();
  switch (instruction.getOpcode()) {
    case Instruction::Add: return DerivedShape{add_scaled(a, b, 1, bits)};
    case Instruction::Sub: return DerivedShape{add_scaled(a, b, -1, bits)};
    case Instruction::Mul: return multiply(a, b, bits);
    case Instruction::Shl:
      if (const auto count = constant_of(b, bits); count && *count < bits) {
        return DerivedShape{add_scaled(zero, a, std::uint64_t{1} << *count, bits)};
      }
      return std::nullopt;
    case Instruction::Or:
    case Instruction::And:
    case Instruction::Xor:
      if (instruction.getOpcode() == Instruction::Xor &&
          constant_of(b, bits) == llvm::maskTrailingOnes<std::uint64_t>(bits)) {
        return DerivedShape{add_scaled(b, a, -1, bits)};
      }
      return bitwise(instruction.getOpcode(), a, b, bits);
    case Instruction::LShr:
    case Instruction::AShr: return shift_right(a, b, bits);
    case Instruction::URem:
      if (!scattered || constant_of(b, bits).value_or(~0ULL) < least_checked_period)
        return std::nullopt;
      return checked(a, b, bits);
    case Instruction::SExt:
    case Instruction::ZExt: return extend(instruction, a, bits);
    case Instruction::IntToPtr:
      if (offset_bits(*instruction.getOperand(0)->getType()) < 64) return std::nullopt;
      [[fallthrough]];
    case Instruction::Trunc:
    case Instruction::Freeze:
    case Instruction::PtrToInt:
    case Instruction::AddrSpaceCast: return DerivedShape{a.normalised(bits)};
    case Instruction::ICmp: return compare(llvm::cast<llvm::ICmpInst>(instruction), a, b);
    case Instruction::GetElementPtr:
      return address(llvm::cast<llvm::GetElementPtrInst>(instruction), operands);
    case Instruction::Select: return choose(operands, bits);
    default:
      // An index that is clamped to the edge of an array.
      if (!llvm::isa<llvm::MinMaxIntrinsic>(instruction) || !scattered || bits < 32)
        return std::nullopt;
      return a.is_uniform() ? checked(b, a, bits) : checked(a, b, bits);
  }
}

LaneShape of_warp_operation(Primitive primitive, Operands operands) {
  bool uniform = true;
  if (primitive == Primitive::shuffle)
    uniform = operands[1].is_uniform() || operands[2].is_uniform();
  if (primitive == Primitive::ballot) uniform = operands[0].is_uniform();
  return uniform ? LaneShape{} : LaneShape::varying();
}

}  // namespace

unsigned offset_bits(const llvm::Type& type) {
  return type.isIntegerTy() ? std::min(type.getIntegerBitWidth(), 64U) : 64;
}

DerivedShape derive_shape(const Instruction& instruction, Operands operands) {
  if (const auto primitive = primitive_of(instruction))
    return {of_warp_operation(*primitive, operands)};
  if (llvm::isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(instruction))
    return {LaneShape::varying()};

  const llvm::Type& type = *instruction.getType();
  const bool has_rules = has_offsets(type) && !operands.empty() &&
                         !instruction.mayReadFromMemory() &&
                         has_offsets(*instruction.getOperand(0)->getType());
  if (has_rules) {
    const unsigned bits = offset_bits(type);
    if (const Rule folded = fold_lanes(instruction, operands, bits)) return *folded;
    if (const Rule derived = by_opcode(instruction, operands, bits)) return *derived;
  }
  const LaneShape shape = by_equal_operands(operands);
  // Scalars pay for a value that is not uniform only if it is loaded, or may become an index.
  const bool keeps_runs = has_offsets(type) || llvm::isa<llvm::LoadInst>(instruction);
  return {keeps_runs || shape.is_uniform() ? shape : LaneShape::varying()};
}

}  // namespace crosswarp::compiler::cpu
