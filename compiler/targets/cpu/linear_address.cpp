// An address of the kernel as a sum, so that two can be compared.
#include "compiler/targets/cpu/linear_address.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Operator.h>
#include <llvm/IR/PatternMatch.h>

namespace crosswarp::compiler::cpu {
namespace {

using llvm::Value;

constexpr unsigned deepest_sum = 10;

/// Factors wrap around as addresses do.
void add_term(LinearAddress& sum, const Value* value, std::uint64_t factor,
              const llvm::DataLayout& layout, unsigned depth) {
  using namespace llvm::PatternMatch;
  const auto add = [&](const Value* part, std::uint64_t times) {
    add_term(sum, part, factor * times, layout, depth + 1);
  };
  const auto* operation = depth < deepest_sum ? llvm::dyn_cast<llvm::Operator>(value) : nullptr;
  const auto* arithmetic = llvm::dyn_cast_or_null<llvm::OverflowingBinaryOperator>(operation);
  const bool is_exact =
      arithmetic && (arithmetic->hasNoSignedWrap() || value->getType()->isIntegerTy(64));
  const llvm::APInt* constant = nullptr;
  const Value* left = nullptr;
  const Value* right = nullptr;
  llvm::MapVector<Value*, llvm::APInt> indices;
  llvm::APInt bytes(64, 0);

  if (match(value, m_APInt(constant))) {
    sum.offset = static_cast<std::int64_t>(sum.offset + factor * constant->getSExtValue());
  } else if (const auto* address = llvm::dyn_cast_or_null<llvm::GEPOperator>(operation);
             address && address->collectOffset(layout, 64, indices, bytes)) {
    sum.offset = static_cast<std::int64_t>(sum.offset + factor * bytes.getZExtValue());
    add(address->getPointerOperand(), 1);
    for (const auto& [index, size] : indices) add(index, size.getZExtValue());
  } else if (operation && match(value, m_SExtLike(m_Value(left)))) {
    add(left, 1);
  } else if ((is_exact && match(value, m_Add(m_Value(left), m_Value(right)))) ||
             (operation && match(value, m_DisjointOr(m_Value(left), m_Value(right))))) {
    add(left, 1);
    add(right, 1);
  } else if (is_exact && match(value, m_Sub(m_Value(left), m_Value(right)))) {
    add(left, 1);
    add(right, ~0ULL);
  } else if (is_exact && match(value, m_Mul(m_Value(left), m_APInt(constant)))) {
    add(left, constant->getSExtValue());
  } else if (is_exact && match(value, m_Shl(m_Value(left), m_APInt(constant)))) {
    add(left, 1ULL << constant->getLimitedValue(63));
  } else {
    sum.terms.emplace_back(value, static_cast<std::int64_t>(factor));
  }
}

/// By how much a value grows in each round, if that is a constant. It may wrap around.
std::optional<std::int64_t> growth_of(const Value& value, const llvm::Loop& loop,
                                      unsigned depth = 0) {
  if (loop.isLoopInvariant(&value)) return 0;
  if (depth == deepest_sum) return std::nullopt;
  const auto& instruction = llvm::cast<llvm::Instruction>(value);
  if (instruction.isCast()) return growth_of(*instruction.getOperand(0), loop, depth + 1);
  const bool subtracts = instruction.getOpcode() == llvm::Instruction::Sub;
  if (subtracts || instruction.getOpcode() == llvm::Instruction::Add) {
    const auto left = growth_of(*instruction.getOperand(0), loop, depth + 1);
    const auto right = left ? growth_of(*instruction.getOperand(1), loop, depth + 1) : std::nullopt;
    return right ? std::optional(subtracts ? *left - *right : *left + *right) : std::nullopt;
  }
  using namespace llvm::PatternMatch;
  if (const Value* inverted = nullptr; match(&value, m_Not(m_Value(inverted)))) {
    const auto growth = growth_of(*inverted, loop, depth + 1);
    return growth ? std::optional(-*growth) : std::nullopt;
  }
  const auto* phi = llvm::dyn_cast<llvm::PHINode>(&value);
  if (!phi || phi->getParent() != loop.getHeader()) return std::nullopt;
  const Value* next = phi->getIncomingValueForBlock(loop.getLoopLatch());
  if (const llvm::APInt* step = nullptr; match(next, m_Add(m_Specific(phi), m_APInt(step))))
    return step->trySExtValue();
  if (!next->getType()->isPointerTy()) return std::nullopt;
  llvm::APInt bytes(64, 0);
  if (next->stripAndAccumulateConstantOffsets(phi->getDataLayout(), bytes, true) != phi)
    return std::nullopt;
  return bytes.getSExtValue();
}

}  // namespace

LinearAddress::LinearAddress(const Value& pointer, const llvm::DataLayout& layout) {
  add_term(*this, &pointer, 1, layout, 0);
  llvm::sort(terms);
}

std::optional<std::int64_t> LinearAddress::step_in(const llvm::Loop& loop) const {
  std::uint64_t step = 0;
  for (const auto& [value, factor] : terms) {
    const std::optional<std::int64_t> growth = growth_of(*value, loop);
    if (!growth) return std::nullopt;
    step += static_cast<std::uint64_t>(*growth) * factor;
  }
  return static_cast<std::int64_t>(step);
}

}  // namespace crosswarp::compiler::cpu
