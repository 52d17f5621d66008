// Rids a kernel of the values and accesses that OpenCL C has no spelling for.
#include "compiler/targets/opencl/legalise.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>

#include "compiler/failure.hpp"
#include "compiler/passes/machine_code.hpp"
#include "compiler/passes/primitives.hpp"
#include "compiler/passes/run_passes.hpp"
#include "compiler/targets/opencl/c_types.hpp"
#include "compiler/targets/opencl/flavour.hpp"

namespace crosswarp::compiler::opencl {
namespace {

using llvm::Instruction;
using llvm::Value;
using Builder = llvm::IRBuilder<>;

void replace(Instruction& old, Value* fresh) {
  old.replaceAllUsesWith(fresh);
  old.eraseFromParent();
}

/// A part of a value in memory that one access of OpenCL C can move.
struct Piece {
  llvm::Type* type;
  std::uint64_t offset;
};

/// The pieces of a vector are its elements. None if the value needs no splitting.
llvm::SmallVector<Piece> pieces_of(llvm::Type* type, const llvm::DataLayout& layout) {
  llvm::SmallVector<Piece> pieces;
  const std::uint64_t size = layout.getTypeStoreSize(type);
  if (type->isVectorTy() && !has_c_type(*type) &&
      layout.typeSizeEqualsStoreSize(type->getScalarType())) {
    const std::uint64_t step = layout.getTypeStoreSize(type->getScalarType());
    for (std::uint64_t offset = 0; offset < size; offset += step) {
      pieces.push_back({type->getScalarType(), offset});
    }
  } else if (type->isIntegerTy() && type->getIntegerBitWidth() != c_size(*type) * 8) {
    for (std::uint64_t offset = 0; offset < size;) {
      const std::uint64_t bytes = llvm::bit_floor(size - offset);
      pieces.push_back({llvm::Type::getIntNTy(type->getContext(), bytes * 8), offset});
      offset += bytes;
    }
  }
  return pieces;
}

void split_load(llvm::LoadInst& load) {
  llvm::Type* type = load.getType();
  const llvm::SmallVector<Piece> pieces = pieces_of(type, load.getDataLayout());
  if (pieces.empty()) return;
  Builder builder(&load);
  Value* whole = llvm::Constant::getNullValue(type);
  for (const auto& [index, piece] : llvm::enumerate(pieces)) {
    Value* part = builder.CreateAlignedLoad(
        piece.type, builder.CreatePtrAdd(load.getPointerOperand(), builder.getInt64(piece.offset)),
        llvm::commonAlignment(load.getAlign(), piece.offset), load.isVolatile());
    whole = type->isVectorTy()
                ? builder.CreateInsertElement(whole, part, index)
                : builder.CreateOr(
                      builder.CreateShl(builder.CreateZExtOrTrunc(part, type), piece.offset * 8),
                      whole);
  }
  replace(load, whole);
}

void split_store(llvm::StoreInst& store) {
  Value* whole = store.getValueOperand();
  const llvm::SmallVector<Piece> pieces = pieces_of(whole->getType(), store.getDataLayout());
  if (pieces.empty()) return;
  Builder builder(&store);
  for (const auto& [index, piece] : llvm::enumerate(pieces)) {
    builder.CreateAlignedStore(
        whole->getType()->isVectorTy()
            ? builder.CreateExtractElement(whole, index)
            : builder.CreateZExtOrTrunc(builder.CreateLShr(whole, piece.offset * 8), piece.type),
        builder.CreatePtrAdd(store.getPointerOperand(), builder.getInt64(piece.offset)),
        llvm::commonAlignment(store.getAlign(), piece.offset), store.isVolatile());
  }
  store.eraseFromParent();
}

/// `value` as one integer, built from its elements if it is a vector.
Value* pack(Builder& builder, Value* value) {
  llvm::Type* integer = builder.getIntNTy(value->getType()->getPrimitiveSizeInBits());
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(value->getType());
  if (!vector) return builder.CreateBitCast(value, integer);
  Value* whole = llvm::Constant::getNullValue(integer);
  for (std::uint64_t index = 0; index < vector->getNumElements(); ++index) {
    Value* element = pack(builder, builder.CreateExtractElement(value, index));
    whole = builder.CreateOr(builder.CreateShl(builder.CreateZExt(element, integer),
                                               index * vector->getScalarSizeInBits()),
                             whole);
  }
  return whole;
}

Value* unpack(Builder& builder, Value* integer, llvm::Type* type) {
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
  if (!vector) return builder.CreateBitCast(integer, type);
  const unsigned bits = vector->getScalarSizeInBits();
  Value* whole = llvm::PoisonValue::get(type);
  for (std::uint64_t index = 0; index < vector->getNumElements(); ++index) {
    Value* element =
        builder.CreateTrunc(builder.CreateLShr(integer, index * bits), builder.getIntNTy(bits));
    whole =
        builder.CreateInsertElement(whole, unpack(builder, element, type->getScalarType()), index);
  }
  return whole;
}

void split_bit_cast(llvm::BitCastInst& cast) {
  if (has_c_type(*cast.getSrcTy()) && has_c_type(*cast.getDestTy())) return;
  Builder builder(&cast);
  replace(cast, unpack(builder, pack(builder, cast.getOperand(0)), cast.getDestTy()));
}

/// A CPU traps on x / 0 and on INT_MIN / -1, even in a lane that is masked off.
void guard_division(llvm::BinaryOperator& division) {
  Value* divisor = division.getOperand(1);
  llvm::Type* type = divisor->getType();
  Builder builder(&division);
  Value* traps = builder.CreateIsNull(divisor);
  if (division.getOpcode() == Instruction::SDiv || division.getOpcode() == Instruction::SRem) {
    const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(divisor);
    if (constant && !constant->isZero() && !constant->isMinusOne()) return;
    Value* lowest =
        llvm::ConstantInt::get(type, llvm::APInt::getSignedMinValue(type->getScalarSizeInBits()));
    Value* by_minus_one = builder.CreateICmpEQ(divisor, llvm::Constant::getAllOnesValue(type));
    traps = builder.CreateOr(
        traps,
        builder.CreateAnd(by_minus_one, builder.CreateICmpEQ(division.getOperand(0), lowest)));
  }
  division.setOperand(1, builder.CreateSelect(traps, llvm::ConstantInt::get(type, 1), divisor));
}

void check_inline_assembly(llvm::CallInst& call, const protocol::Target& target) {
  if (target.flavour == protocol::OpenclFlavour::nvidia) return;
  // Text that is empty only keeps a compiler from moving accesses, which no race-free kernel needs.
  const auto& assembly = llvm::cast<llvm::InlineAsm>(*call.getCalledOperand());
  if (!call.use_empty() || !llvm::StringRef(assembly.getAsmString()).trim().empty()) {
    refuse(call, "inline PTX");
  }
  call.eraseFromParent();
}

void store_leaves(Builder& builder, llvm::Constant* data, Value* place, std::uint64_t offset) {
  llvm::Type* type = data->getType();
  const llvm::DataLayout& layout = builder.GetInsertBlock()->getDataLayout();
  if (!type->isAggregateType()) {
    builder.CreateAlignedStore(data, builder.CreatePtrAdd(place, builder.getInt64(offset)),
                               llvm::commonAlignment(place->getPointerAlignment(layout), offset));
    return;
  }
  auto* record = llvm::dyn_cast<llvm::StructType>(type);
  for (unsigned index = 0; llvm::Constant* element = data->getAggregateElement(index); ++index) {
    const std::uint64_t within = record ? layout.getStructLayout(record)->getElementOffset(index)
                                        : layout.getTypeAllocSize(element->getType()) * index;
    store_leaves(builder, element, place, offset + within);
  }
}

/// An address is known only at run time, so each thread fills its own copy of a table of them.
void copy_pointer_tables(llvm::Function& kernel) {
  Builder builder(&*kernel.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  std::vector<std::pair<llvm::GlobalVariable*, Value*>> copies;
  for (llvm::GlobalVariable& table : kernel.getParent()->globals()) {
    if (!table.hasInitializer() || !table.getInitializer()->needsRelocation()) continue;
    llvm::AllocaInst* copy = builder.CreateAlloca(table.getValueType(), nullptr, table.getName());
    copy->setAlignment(kernel.getDataLayout().getPreferredAlign(&table));
    copies.emplace_back(&table, copy);
  }
  for (const auto& [table, copy] : copies) store_leaves(builder, table->getInitializer(), copy, 0);
  for (const auto& [table, copy] : copies) {
    table->setInitializer(llvm::PoisonValue::get(table->getValueType()));
    llvm::convertUsersOfConstantsToInstructions(table, &kernel);
    Builder after(llvm::cast<Instruction>(copy)->getNextNode());
    table->replaceUsesWithIf(after.CreateAddrSpaceCast(copy, table->getType()),
                             [](llvm::Use& use) { return llvm::isa<Instruction>(use.getUser()); });
  }
}

/// Where a device has no clock, time passes as a thread asks for it, so that a delay loop ends.
void count_clock_readings(llvm::Function& kernel) {
  constexpr std::uint64_t ticks_per_reading = 16;
  Value* ticks = nullptr;
  for (Instruction& reading : llvm::make_early_inc_range(llvm::instructions(kernel))) {
    if (primitive_of(reading) != Primitive::clock) continue;
    if (!ticks) {
      Builder entry(&kernel.getEntryBlock().front());
      ticks = entry.CreateAlloca(reading.getType(), nullptr, "ticks");
      entry.CreateStore(entry.getInt64(0), ticks);
    }
    Builder builder(&reading);
    Value* now = builder.CreateAdd(builder.CreateLoad(reading.getType(), ticks),
                                   builder.getInt64(ticks_per_reading));
    builder.CreateStore(now, ticks);
    replace(reading, now);
  }
}

/// As NVIDIA's GPUs do: to at least 32 bits, of which a narrower type takes the low ones.
void saturate_conversion(Instruction& conversion) {
  const unsigned bits = conversion.getType()->getIntegerBitWidth();
  if (bits > 64) return;
  Builder builder(&conversion);
  Value* whole =
      builder.CreateIntrinsic(builder.getIntNTy(bits > 32 ? 64 : 32),
                              llvm::isa<llvm::FPToSIInst>(conversion) ? llvm::Intrinsic::fptosi_sat
                                                                      : llvm::Intrinsic::fptoui_sat,
                              conversion.getOperand(0));
  replace(conversion, builder.CreateTrunc(whole, conversion.getType()));
}

void check_type(const llvm::Type& type, const Instruction& user, const protocol::Target& target) {
  if (type.getScalarType()->isDoubleTy() && !target.fp64) refuse(user, "double precision (fp64)");
  if ((type.isIntOrIntVectorTy() || type.isFPOrFPVectorTy()) && !has_c_type(type)) {
    std::string name;
    llvm::raw_string_ostream(name) << type;
    refuse(user, "a value of type " + name);
  }
}

void legalise_instruction(Instruction& instruction, const protocol::Target& target) {
  auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  if (call && call->isInlineAsm()) {
    check_inline_assembly(*call, target);
  } else if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) {
    split_load(*load);
  } else if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) {
    split_store(*store);
  } else if (auto* cast = llvm::dyn_cast<llvm::BitCastInst>(&instruction)) {
    split_bit_cast(*cast);
  } else if (instruction.isIntDivRem() && !is_gpu(target.flavour)) {
    guard_division(llvm::cast<llvm::BinaryOperator>(instruction));
  } else if (llvm::isa<llvm::FPToSIInst, llvm::FPToUIInst>(instruction) &&
             target.flavour != protocol::OpenclFlavour::nvidia) {
    saturate_conversion(instruction);
  } else if (auto* field = llvm::dyn_cast<llvm::ExtractValueInst>(&instruction)) {
    // An aggregate that never leaves its block needs no variable.
    field->moveAfter(llvm::cast<Instruction>(field->getAggregateOperand()));
  }
}

}  // namespace

void legalise(llvm::Function& kernel, const protocol::Target& target) {
  copy_pointer_tables(kernel);
  if (!is_gpu(target.flavour)) count_clock_readings(kernel);
  // A cast between vectors must go lane by lane, or one undefined lane would spoil the others.
  run_passes(*kernel.getParent(), "function(scalarizer)");
  std::vector<Instruction*> original;
  for (Instruction& instruction : llvm::instructions(kernel)) original.push_back(&instruction);
  for (Instruction* instruction : original) legalise_instruction(*instruction, target);

  // The text keeps neither the alignment of a pointer nor the promise that an index does not wrap,
  // so what a GPU's compiler would draw from those is drawn here.
  const std::string offsets =
      is_gpu(target.flavour) ? "separate-const-offset-from-gep,early-cse," : "";
  run_passes(
      *kernel.getParent(),
      "function(scalarizer,early-cse,infer-alignment," + offsets + "load-store-vectorizer,dce)",
      make_target_machine(ptx_triple, "sm_70").get());

  for (const Instruction& instruction : llvm::instructions(kernel)) {
    check_type(*instruction.getType(), instruction, target);
    for (const Value* operand : instruction.operand_values()) {
      check_type(*operand->getType(), instruction, target);
    }
  }
}

}  // namespace crosswarp::compiler::opencl
