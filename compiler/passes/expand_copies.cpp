// Expands memory intrinsics by the types of what they touch.
#include "compiler/passes/expand_copies.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/KnownBits.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace crosswarp::compiler {
namespace {

constexpr std::uint64_t longest_short_copy = 128;
constexpr std::uint64_t widest_access = 16;
constexpr std::uint64_t largest_piece_bytes = 4;

/// One end of a copy, which lies at `offset` in what seems to be an array of `type`.
struct Side {
  llvm::Value* pointer = nullptr;
  llvm::Align alignment;
  bool is_private = false;
  llvm::Type* type = nullptr;
  std::uint64_t offset = 0;
};

struct Field {
  llvm::Type* type;
  std::uint64_t offset;
  std::uint64_t size;
};

llvm::Type* type_of_object(const llvm::Value& object) {
  if (const auto* local = llvm::dyn_cast<llvm::AllocaInst>(&object))
    return local->getAllocatedType();
  if (const auto* global = llvm::dyn_cast<llvm::GlobalVariable>(&object))
    return global->getValueType();
  const auto* argument = llvm::dyn_cast<llvm::Argument>(&object);
  return argument ? argument->getParamByValType() : nullptr;
}

Side side_of(llvm::Value* pointer, llvm::MaybeAlign alignment, const llvm::DataLayout& layout) {
  const llvm::Value* object = llvm::getUnderlyingObject(pointer);
  Side side{pointer, alignment.valueOrOne(), llvm::isa<llvm::AllocaInst>(object)};
  std::int64_t offset = 0;
  const auto* element = llvm::dyn_cast<llvm::GEPOperator>(pointer);
  side.type = type_of_object(*llvm::GetPointerBaseWithConstantOffset(pointer, offset, layout));
  if (side.type && offset >= 0) {
    side.offset = offset;
  } else if (element && !element->getResultElementType()->isIntegerTy(8)) {
    side.type = element->getResultElementType();
  } else {
    side.type = type_of_object(*object);
  }
  return side;
}

/// The scalar that starts at `offset` in an array of `type`, if one does.
llvm::Type* scalar_at(llvm::Type* type, std::uint64_t offset, const llvm::DataLayout& layout) {
  if (auto* array = llvm::dyn_cast<llvm::ArrayType>(type)) {
    return scalar_at(array->getElementType(), offset, layout);
  }
  if (type->isVectorTy()) return scalar_at(type->getScalarType(), offset, layout);
  const std::uint64_t size = type->isSized() ? layout.getTypeAllocSize(type).getFixedValue() : 0;
  if (size == 0) return nullptr;
  offset %= size;
  auto* record = llvm::dyn_cast<llvm::StructType>(type);
  if (!record) return offset == 0 && layout.getTypeSizeInBits(type) == 8 * size ? type : nullptr;
  const llvm::StructLayout* fields = layout.getStructLayout(record);
  const unsigned index = fields->getElementContainingOffset(offset);
  offset -= fields->getElementOffset(index);
  llvm::Type* field = record->getElementType(index);
  return offset < layout.getTypeAllocSize(field) ? scalar_at(field, offset, layout) : nullptr;
}

class Expander {
 public:
  explicit Expander(llvm::MemIntrinsic& call)
      : call(call), layout(call.getDataLayout()), builder(&call) {
    to = from = side_of(call.getRawDest(), call.getDestAlign(), layout);
    if (auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(&call)) {
      from = side_of(copy->getRawSource(), copy->getSourceAlign(), layout);
    }
    alignment = std::min(from.alignment, to.alignment);
    guide = to.is_private || (!from.is_private && to.type) ? to : from;
  }

  void expand_in_line(std::uint64_t size) {
    const std::vector<Field> fields = fields_of(size);
    std::vector<llvm::Value*> values;
    for (llvm::ArrayRef<Field> rest = fields; !rest.empty();) {
      const llvm::ArrayRef<Field> run = take_run(rest, from);
      llvm::Value* value = read(type_of(run), builder.getInt64(run.front().offset),
                                commonAlignment(from.alignment, run.front().offset));
      for (std::size_t index = 0; index < run.size(); ++index) {
        values.push_back(run.size() == 1 ? value : builder.CreateExtractElement(value, index));
      }
    }
    auto next = values.begin();
    for (llvm::ArrayRef<Field> rest = fields; !rest.empty();) {
      const llvm::ArrayRef<Field> run = take_run(rest, to);
      llvm::Value* value = llvm::PoisonValue::get(type_of(run));
      for (std::size_t index = 0; index < run.size(); ++index, ++next) {
        value = run.size() == 1 ? *next : builder.CreateInsertElement(value, *next, index);
      }
      write(value, builder.getInt64(run.front().offset),
            commonAlignment(to.alignment, run.front().offset));
    }
  }

  void expand_as_loop() {
    llvm::Value* length = builder.CreateZExtOrTrunc(call.getLength(), builder.getInt64Ty());
    const unsigned zeros = llvm::computeKnownBits(length, layout).countMinTrailingZeros();
    const std::uint64_t room = std::min(alignment.value(), std::uint64_t{1} << std::min(zeros, 4U));
    const Field element = field_at(0, room);
    llvm::Value* count = builder.CreateLShr(length, llvm::Log2_64(element.size));
    llvm::Value* backward = builder.getFalse();
    if (llvm::isa<llvm::MemMoveInst>(call) && to.pointer->getType() == from.pointer->getType()) {
      backward = builder.CreateICmpUGT(to.pointer, from.pointer);
    }

    llvm::Instruction* guarded =
        llvm::SplitBlockAndInsertIfThen(builder.CreateIsNotNull(count), &call, false);
    const auto [body, counter] = llvm::SplitBlockAndInsertSimpleForLoop(count, guarded);
    builder.SetInsertPoint(body);
    builder.SetCurrentDebugLocation(call.getDebugLoc());
    llvm::Value* index = builder.CreateSelect(
        backward, builder.CreateAdd(count, builder.CreateNot(counter)), counter);
    llvm::Value* offset = builder.CreateNSWMul(index, builder.getInt64(element.size));
    write(read(element.type, offset, llvm::Align(element.size)), offset, llvm::Align(element.size));
  }

 private:
  /// Private memory keeps its own element sizes; elsewhere nothing is gained below a word.
  Field field_at(std::uint64_t offset, std::uint64_t room) const {
    const auto scalar = [&](std::uint64_t at) {
      return guide.type ? scalar_at(guide.type, guide.offset + at, layout) : nullptr;
    };
    std::uint64_t size = std::min(
        {llvm::bit_floor(room), commonAlignment(alignment, offset).value(), largest_piece_bytes});
    if (llvm::Type* type = scalar(offset)) {
      const std::uint64_t own = layout.getTypeAllocSize(type);
      if (own <= room && (guide.is_private || own >= size)) return {type, offset, own};
    }
    for (std::uint64_t next = size - 1; guide.is_private && next > 0; --next) {
      if (scalar(offset + next)) size = llvm::bit_floor(next);
    }
    return {llvm::IntegerType::get(call.getContext(), 8 * size), offset, size};
  }

  std::vector<Field> fields_of(std::uint64_t size) const {
    std::vector<Field> fields;
    for (std::uint64_t offset = 0; offset < size; offset += fields.back().size) {
      fields.push_back(field_at(offset, size - offset));
    }
    return fields;
  }

  /// Takes the first fields that one aligned access of `side` can cover.
  static llvm::ArrayRef<Field> take_run(llvm::ArrayRef<Field>& rest, const Side& side) {
    const Field first = rest.front();
    const std::uint64_t room =
        side.is_private || first.type->isPointerTy()
            ? 0
            : std::min(commonAlignment(side.alignment, first.offset).value(), widest_access);
    std::size_t count = 1;
    while (count < rest.size() && rest[count].type == first.type && count < room / first.size) {
      ++count;
    }
    const llvm::ArrayRef<Field> run = rest.take_front(llvm::bit_floor(count));
    rest = rest.drop_front(run.size());
    return run;
  }

  static llvm::Type* type_of(llvm::ArrayRef<Field> run) {
    return run.size() == 1 ? run.front().type
                           : llvm::FixedVectorType::get(run.front().type, run.size());
  }

  llvm::Value* read(llvm::Type* type, llvm::Value* offset, llvm::Align known) {
    const auto* fill = llvm::dyn_cast<llvm::MemSetInst>(&call);
    if (!fill) {
      llvm::LoadInst* load = builder.CreateAlignedLoad(
          type, builder.CreateInBoundsPtrAdd(from.pointer, offset), known, call.isVolatile());
      load->setMetadata(copy_mark, llvm::MDNode::get(load->getContext(), {}));
      return load;
    }
    const unsigned bits = layout.getTypeSizeInBits(type->getScalarType());
    llvm::Value* repeated =
        builder.CreateMul(builder.CreateZExt(fill->getValue(), builder.getIntNTy(bits)),
                          builder.getInt(llvm::APInt::getSplat(bits, llvm::APInt(8, 1))));
    llvm::Value* scalar = builder.CreateBitOrPointerCast(repeated, type->getScalarType());
    auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
    return vector ? builder.CreateVectorSplat(vector->getNumElements(), scalar) : scalar;
  }

  void write(llvm::Value* value, llvm::Value* offset, llvm::Align known) {
    builder.CreateAlignedStore(value, builder.CreateInBoundsPtrAdd(to.pointer, offset), known,
                               call.isVolatile());
  }

  llvm::MemIntrinsic& call;
  const llvm::DataLayout& layout;
  llvm::IRBuilder<> builder;
  Side from;
  Side to;
  Side guide;  ///< The side whose type chooses the fields.
  llvm::Align alignment;
};

std::vector<llvm::MemIntrinsic*> memory_intrinsics(llvm::Function& function) {
  std::vector<llvm::MemIntrinsic*> calls;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    if (auto* call = llvm::dyn_cast<llvm::MemIntrinsic>(&instruction)) calls.push_back(call);
  }
  return calls;
}

std::optional<std::uint64_t> short_length(const llvm::MemIntrinsic& call) {
  const auto* length = llvm::dyn_cast<llvm::ConstantInt>(call.getLength());
  if (!length || length->getZExtValue() > longest_short_copy) return std::nullopt;
  return length->getZExtValue();
}

/// An array that is only initialised from a constant can be read from that constant instead.
bool copies_a_table(const llvm::MemIntrinsic& call) {
  const auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(&call);
  const auto* table = copy ? llvm::dyn_cast<llvm::GlobalVariable>(copy->getSource()) : nullptr;
  return table && table->isConstant() && table->hasInitializer() &&
         !table->getInitializer()->needsRelocation();
}

}  // namespace

void expand_short_copies(llvm::Function& function) {
  for (llvm::MemIntrinsic* call : memory_intrinsics(function)) {
    const std::optional<std::uint64_t> length = short_length(*call);
    if (!length || copies_a_table(*call)) continue;
    Expander(*call).expand_in_line(*length);
    call->eraseFromParent();
  }
}

void expand_copies(llvm::Function& function) {
  for (llvm::MemIntrinsic* call : memory_intrinsics(function)) {
    if (const std::optional<std::uint64_t> length = short_length(*call)) {
      Expander(*call).expand_in_line(*length);
    } else {
      Expander(*call).expand_as_loop();
    }
    call->eraseFromParent();
  }
}

}  // namespace crosswarp::compiler
