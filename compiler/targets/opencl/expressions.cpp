// Turns values of the IR into expressions of OpenCL C.
#include "compiler/targets/opencl/expressions.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include "compiler/failure.hpp"
#include "compiler/passes/primitives.hpp"
#include "compiler/targets/opencl/c_types.hpp"
#include "compiler/targets/opencl/patterns.hpp"

namespace crosswarp::compiler::opencl {
namespace {

/// The most operations that one expression holds.
constexpr unsigned longest_expression = 5;
constexpr std::size_t longest_name = 24;

std::string cast(const std::string& type, const std::string& expression) {
  return "(" + type + ")" + grouped(expression);
}

std::string lane_of(const std::string& vector, std::uint64_t lane) {
  return (vector.front() == '(' ? "(" + vector + ")" : grouped(vector)) + ".s" +
         llvm::utohexstr(lane);
}

unsigned register_bits(const llvm::Type& type) { return type.getScalarSizeInBits() > 32 ? 64 : 32; }
std::string unsigned_register(const llvm::Type& type) {
  return register_bits(type) == 64 ? "ulong" : "uint";
}
std::string signed_register(const llvm::Type& type) { return unsigned_register(type).substr(1); }

std::string largest_value(const llvm::Type& type) {
  return c_integer(llvm::APInt::getAllOnes(type.getIntegerBitWidth()));
}

/// What a pattern's letter stands for.
std::string fact_of(const llvm::Instruction& instruction, char letter) {
  const llvm::Type& type = *instruction.getType();
  switch (letter) {
    case 'A':
      return space_name(instruction.getOperand(0)->getType()->getPointerAddressSpace()).str();
    case 'O': return c_type(*instruction.getOperand(0)->getType());
    case 'T': return c_type(type);
    case 'U': return unsigned_register(type);
    case 'S': return signed_register(type);
    case 'W': return std::to_string(type.getIntegerBitWidth());
    case 'P': return std::to_string(register_bits(type) - type.getIntegerBitWidth());
    case 'M': return largest_value(type);
    default: internal_error("a malformed pattern of OpenCL C");
  }
}

/// The letters of a name's last part. They are in lower case, as no macro of OpenCL's is.
std::string stem_of(llvm::StringRef name) {
  const std::string whole = llvm::demangle(name);
  return llvm::StringRef(whole)
      .substr(whole.rfind(':') + 1)
      .take_while([](char letter) { return llvm::isAlpha(letter) || letter == '_'; })
      .trim('_')
      .take_front(longest_name)
      .lower();
}

bool is_truth_value(const llvm::Instruction& instruction) {
  return llvm::isa<llvm::CmpInst, llvm::SelectInst, llvm::FreezeInst>(instruction) ||
         instruction.isBitwiseLogicOp();
}

/// Gives the integer that a pattern computed the type and the width of the instruction.
std::string fit(const std::string& text, llvm::StringRef pattern,
                const llvm::Instruction& instruction) {
  const llvm::Type& type = *instruction.getType();
  if (!type.isIntegerTy() || (type.isIntegerTy(1) && is_truth_value(instruction))) return text;
  const unsigned bits = type.getIntegerBitWidth();
  if (bits != c_size(type) * 8) {
    const std::string masked = grouped(text) + " & " + largest_value(type);
    return is_wide(type) ? masked : cast(c_type(type), masked);
  }
  const bool is_signed = pattern.contains("$s") && !pattern.starts_with("($U)") && !is_wide(type);
  return bits < 32 || is_signed ? cast(c_type(type), text) : text;
}

bool is_pure(const llvm::Instruction& instruction) {
  if (const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction)) {
    return !call->isInlineAsm() && !call->mayHaveSideEffects() && call->doesNotAccessMemory();
  }
  return !llvm::isa<llvm::PHINode>(instruction) && !instruction.mayReadOrWriteMemory();
}

}  // namespace

bool is_variable(const llvm::Value& value) {
  const auto* slot = llvm::dyn_cast<llvm::AllocaInst>(&value);
  if (!slot || slot->isArrayAllocation() || !has_c_type(*slot->getAllocatedType())) return false;
  return llvm::all_of(slot->uses(), [&](const llvm::Use& use) {
    if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(use.getUser())) {
      return load->isSimple() && load->getType() == slot->getAllocatedType();
    }
    const auto* store = llvm::dyn_cast<llvm::StoreInst>(use.getUser());
    return store && store->isSimple() && store->getValueOperand() != slot &&
           store->getValueOperand()->getType() == slot->getAllocatedType();
  });
}

const llvm::BasicBlock* block_of(const llvm::Use& use) {
  const auto* user = llvm::cast<llvm::Instruction>(use.getUser());
  const auto* phi = llvm::dyn_cast<llvm::PHINode>(user);
  return phi ? phi->getIncomingBlock(use) : user->getParent();
}

std::string grouped(const std::string& expression) {
  int depth = 0;
  for (const char letter : expression) {
    depth += (letter == '(') - (letter == ')');
    if (letter == ' ' && depth == 0) return "(" + expression + ")";
  }
  return expression.front() == '-' ? "(" + expression + ")" : expression;
}

Expressions::Expressions(const llvm::Function& function, std::string entry, std::string frame)
    : entry_(std::move(entry)), frame_(std::move(frame)) {
  for (const llvm::Instruction& instruction : function.getEntryBlock()) {
    if (is_variable(instruction)) variables_.insert(&instruction);
  }
  for (const llvm::BasicBlock& block : function) choose_folded(block);
}

void Expressions::choose_folded(const llvm::BasicBlock& block) {
  llvm::DenseMap<const llvm::Value*, const llvm::Instruction*> last_store;
  for (const llvm::Instruction& instruction : block) {
    if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) {
      last_store[store->getPointerOperand()] = store;
    }
  }
  const auto is_nearby = [&](const llvm::Use& use) { return block_of(use) == &block; };
  llvm::DenseMap<const llvm::Value*, unsigned> lengths;
  for (const llvm::Instruction& instruction : block) {
    unsigned length = llvm::isa<llvm::CastInst, llvm::InsertElementInst>(instruction) ? 0 : 1;
    for (const llvm::Value* operand : instruction.operands()) length += lengths.lookup(operand);

    if (llvm::isa<llvm::AllocaInst, llvm::ExtractValueInst>(instruction)) {
      folded_.insert(&instruction);
    } else if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) {
      const llvm::Instruction* store = last_store.lookup(load->getPointerOperand());
      if (variables_.contains(load->getPointerOperand()) && (!store || store->comesBefore(load)) &&
          llvm::all_of(load->uses(), is_nearby)) {
        folded_.insert(load);
      }
    } else if (instruction.hasOneUse() && is_nearby(*instruction.use_begin()) &&
               is_pure(instruction) && length < longest_expression) {
      folded_.insert(&instruction);
      lengths[&instruction] = length;
    }
  }
}

bool Expressions::is_folded(const llvm::Instruction& instruction) const {
  return folded_.contains(&instruction);
}

std::string Expressions::name(const llvm::Value& value) {
  const auto [entry, is_new] = names_.try_emplace(&value);
  if (is_new) {
    const std::string stem = stem_of(value.getName());
    entry->second = (stem.empty() ? "v" : stem + "_") + std::to_string(names_.size());
    const auto* data = llvm::dyn_cast<llvm::GlobalVariable>(&value);
    if (data && data->getAddressSpace() != shared_space) entry->second.insert(0, entry_ + "_");
  }
  return entry->second;
}

std::string Expressions::operand(const llvm::Value& value) {
  if (llvm::isa<llvm::GlobalVariable>(value)) return name(value);
  if (const auto* constant = llvm::dyn_cast<llvm::Constant>(&value)) return c_constant(*constant);
  return folded_.contains(&value) ? definition(llvm::cast<llvm::Instruction>(value)) : name(value);
}

std::string Expressions::negation(const llvm::Value& condition) {
  const auto* comparison = llvm::dyn_cast<llvm::CmpInst>(&condition);
  if (comparison && is_folded(*comparison)) return expand(opposite_of(*comparison), *comparison);
  return "!" + grouped(operand(condition));
}

std::string Expressions::as_unsigned(const llvm::Value& value) {
  const bool is_narrow = value.getType()->getIntegerBitWidth() < 32;
  if (const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(&value)) {
    return c_integer(constant->getValue());
  }
  return is_narrow ? cast("uint", operand(value)) : operand(value);
}

std::string Expressions::as_signed(const llvm::Value& value) {
  const llvm::Type& type = *value.getType();
  if (type.isPointerTy()) return cast("long", operand(value));
  const unsigned bits = type.getIntegerBitWidth();
  if (is_wide(type)) {
    if (bits == 128) return operand(value);
    return "cw_wide_extend(" + operand(value) + ", " + std::to_string(128 - bits) + ")";
  }
  const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(&value);
  if (constant && !constant->isMinValue(/*IsSigned=*/true)) {
    return std::to_string(constant->getSExtValue()) + (bits > 32 ? "l" : "");
  }
  const std::string wider = signed_register(type);
  if (bits == register_bits(type)) {
    // An expression that was signed before `fit` made it unsigned need not go there and back.
    const std::string text = grouped(operand(value));
    const std::string there = "(u" + wider + ")";
    return "(" + wider + ")" + (text.starts_with(there) ? text.substr(there.size()) : text);
  }
  if (bits == 8 || bits == 16) return cast(wider, cast(c_type(type).substr(1), operand(value)));
  const std::string padding = std::to_string(register_bits(type) - bits);
  return cast(wider, grouped(as_unsigned(value)) + " << " + padding) + " >> " + padding;
}

std::string Expressions::expand(llvm::StringRef pattern, const llvm::Instruction& instruction) {
  std::string text;
  while (!pattern.empty()) {
    const auto [before, after] = pattern.split('$');
    text += before;
    pattern = after;
    if (pattern.empty()) break;
    if (llvm::isUpper(pattern.front())) {
      text += fact_of(instruction, pattern.front());
      pattern = pattern.drop_front();
      continue;
    }
    const bool is_unsigned = pattern.consume_front("u");
    const bool is_signed = pattern.consume_front("s");
    unsigned index = 0;
    pattern.consumeInteger(10, index);
    const llvm::Value& value = *instruction.getOperand(index);
    const std::string piece =
        is_unsigned ? as_unsigned(value) : (is_signed ? as_signed(value) : operand(value));
    const bool opens = text.empty() || text.ends_with("(") || text.ends_with(", ");
    const bool closes = pattern.empty() || pattern.front() == ')' || pattern.front() == ',';
    text += opens && closes ? piece : grouped(piece);
  }
  return text;
}

std::string Expressions::address(const llvm::GetElementPtrInst& step) {
  llvm::MapVector<llvm::Value*, llvm::APInt> terms;
  llvm::APInt constant(64, 0);
  step.collectOffset(step.getModule()->getDataLayout(), 64, terms, constant);
  const llvm::Value& base = *step.getPointerOperand();
  std::string text =
      llvm::isa<llvm::GetElementPtrInst>(base) ? operand(base) : grouped(operand(base));
  for (const auto& [index, scale] : terms) {
    const std::string term = as_signed(*index);
    text += " + " + (index->getType()->isIntegerTy(64) ? grouped(term) : cast("long", term));
    if (!scale.isOne()) text += " * " + std::to_string(scale.getSExtValue());
  }
  if (constant.isZero()) return text;
  return text + (constant.isNegative() ? " - " : " + ") +
         std::to_string(constant.abs().getZExtValue());
}

std::string Expressions::vector(const llvm::InsertElementInst& last) {
  llvm::SmallVector<std::string> elements(
      llvm::cast<llvm::FixedVectorType>(last.getType())->getNumElements());
  const llvm::Value* base = &last;
  while (llvm::isa<llvm::InsertElementInst>(base) && (base == &last || folded_.contains(base))) {
    const auto& insert = llvm::cast<llvm::InsertElementInst>(*base);
    std::string& element =
        elements[llvm::cast<llvm::ConstantInt>(insert.getOperand(2))->getZExtValue()];
    if (element.empty()) element = operand(*insert.getOperand(1));
    base = insert.getOperand(0);
  }
  for (unsigned lane = 0; lane < elements.size(); ++lane) {
    if (!elements[lane].empty()) continue;
    const auto* constant = llvm::dyn_cast<llvm::Constant>(base);
    elements[lane] =
        constant ? c_constant(*constant->getAggregateElement(lane)) : lane_of(operand(*base), lane);
  }
  return "(" + c_type(*last.getType()) + ")(" + llvm::join(elements, ", ") + ")";
}

std::string Expressions::place(const llvm::Instruction& access) {
  const llvm::Value& pointer = *llvm::getLoadStorePointerOperand(&access);
  if (variables_.contains(&pointer)) return operand(pointer);

  // C's rules of aliasing do not hold for the IR, so every access may alias every other.
  const auto* store = llvm::dyn_cast<llvm::StoreInst>(&access);
  const llvm::Type& type = *(store ? store->getValueOperand()->getType() : access.getType());
  const std::uint64_t alignment =
      (store ? store->getAlign() : llvm::cast<llvm::LoadInst>(access).getAlign()).value();
  std::string alias = "any_" + c_type(type);
  std::string attributes = "may_alias";
  if (alignment < c_size(type)) {
    alias += "_align" + std::to_string(alignment);
    attributes += ", aligned(" + std::to_string(alignment) + ")";
  }
  access_types_[alias] =
      "typedef " + c_type(type) + " __attribute__((" + attributes + ")) " + alias + ";";
  return "*" +
         cast((access.isVolatile() ? "volatile " : "") +
                  space_name(pointer.getType()->getPointerAddressSpace()).str() + " " + alias + "*",
              operand(pointer));
}

std::string Expressions::definition(const llvm::Instruction& instruction) {
  if (llvm::isa<llvm::AllocaInst>(instruction)) return frame_ + name(instruction);
  if (llvm::isa<llvm::LoadInst>(instruction)) return place(instruction);
  if (const auto* step = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction)) {
    return address(*step);
  }
  if (const auto* insert = llvm::dyn_cast<llvm::InsertElementInst>(&instruction)) {
    return vector(*insert);
  }
  if (const auto* extract = llvm::dyn_cast<llvm::ExtractElementInst>(&instruction)) {
    return lane_of(operand(*extract->getVectorOperand()),
                   llvm::cast<llvm::ConstantInt>(extract->getIndexOperand())->getZExtValue());
  }
  if (const auto* field = llvm::dyn_cast<llvm::ExtractValueInst>(&instruction)) {
    return name(*field->getAggregateOperand()) + "_" + std::to_string(field->getIndices().front());
  }
  const std::string pattern = pattern_of(instruction);
  return fit(expand(pattern, instruction), pattern, instruction);
}

}  // namespace crosswarp::compiler::opencl
