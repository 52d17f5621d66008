// Writes records as protocol::MessageHeader describes them.
#include "compiler/passes/lower_messages.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <cstddef>

#include "compiler/passes/annotations.hpp"
#include "compiler/passes/primitives.hpp"

namespace crosswarp::compiler {
namespace {

using protocol::MessageHeader;
using protocol::MessageItem;

constexpr llvm::StringLiteral fail_function = "__cw_fail";
constexpr unsigned word_bytes = 4;

std::vector<llvm::CallInst*> message_calls(llvm::Function& kernel) {
  std::vector<llvm::CallInst*> calls;
  for (llvm::Instruction& instruction : llvm::instructions(kernel)) {
    auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    const llvm::StringRef name = call ? call->getCalledOperand()->getName() : "";
    if (name == "printf" || name == fail_function) calls.push_back(call);
  }
  return calls;
}

/// The conversion that takes each argument of a format; `*` for a width or precision.
std::string conversions_of(llvm::StringRef format) {
  std::string conversions;
  bool is_inside = false;
  for (const char letter : format) {
    if (letter == '%') {
      is_inside = !is_inside;
    } else if (is_inside && llvm::StringRef("*aAcdeEfFgGinopsuxX").contains(letter)) {
      conversions += letter;
      is_inside = letter == '*';
    }
  }
  return conversions;
}

/// Whether a pointer is to be printed as text, when the format is not known.
bool points_to_literals(const llvm::Value& pointer) {
  llvm::SmallVector<const llvm::Value*> objects;
  llvm::getUnderlyingObjects(&pointer, objects);
  return llvm::all_of(objects, [](const llvm::Value* object) {
    llvm::StringRef text;
    return llvm::getConstantStringInfo(object, text);
  });
}

/// The bits of a float as a double, for a device that has no doubles.
llvm::Value* widen_by_bits(llvm::IRBuilderBase& builder, llvm::Value* number) {
  llvm::Value* bits =
      builder.CreateZExt(builder.CreateBitCast(number, builder.getInt32Ty()), builder.getInt64Ty());
  llvm::Value* magnitude = builder.CreateAnd(bits, 0x7fffffff);
  llvm::Value* zeros =
      builder.CreateBinaryIntrinsic(llvm::Intrinsic::ctlz, magnitude, builder.getFalse());
  // Nonzero only for a subnormal, whose first bit it makes the hidden one.
  llvm::Value* shift =
      builder.CreateBinaryIntrinsic(llvm::Intrinsic::usub_sat, zeros, builder.getInt64(40));
  llvm::Value* bias =
      builder.CreateSelect(builder.CreateICmpUGE(magnitude, builder.getInt64(0x7f800000)),
                           builder.getInt64(2047 - 255), builder.getInt64(1023 - 127));
  llvm::Value* wide = builder.CreateAdd(builder.CreateShl(builder.CreateShl(magnitude, shift), 29),
                                        builder.CreateShl(builder.CreateSub(bias, shift), 52));
  return builder.CreateOr(builder.CreateSelect(builder.CreateIsNull(magnitude), magnitude, wide),
                          builder.CreateShl(builder.CreateLShr(bits, 31), 63));
}

class RecordWriter {
 public:
  RecordWriter(llvm::CallInst& call, llvm::Value& buffer, const protocol::Target& target)
      : call(call), buffer(buffer), target(target), builder(&call) {}

  void write() {
    const bool fails = call.getCalledOperand()->getName() == fail_function;
    add_word(fails ? protocol::MessageKind::failure : protocol::MessageKind::print);
    add_arguments();
    if (fails)
      update(llvm::AtomicRMWInst::Or, offsetof(MessageHeader, failed), builder.getInt32(1));

    llvm::Value* length = builder.getInt32(1);
    for (const Piece& piece : pieces) length = builder.CreateAdd(length, words_of(piece));
    llvm::Value* place = reserve(length);
    builder.CreateStore(length, place);
    place = word_at(place, builder.getInt32(1));
    for (const Piece& piece : pieces) {
      if (piece.text) {
        builder.CreateMemCpy(place, llvm::Align(1), piece.text, llvm::Align(1), piece.word);
      } else {
        builder.CreateStore(piece.word, place);
      }
      place = word_at(place, words_of(piece));
    }
  }

 private:
  /// One word; or, with `text`, that many of its bytes.
  struct Piece {
    llvm::Value* word;
    llvm::Value* text = nullptr;
  };

  template <typename Number>
  void add_word(Number number) {
    pieces.push_back({builder.getInt32(static_cast<std::uint32_t>(number))});
  }

  void add_arguments() {
    add_text(call.getArgOperand(0));
    llvm::StringRef format;
    const bool is_known = llvm::getConstantStringInfo(call.getArgOperand(0), format);
    const std::string conversions = conversions_of(format);
    for (const auto [index, argument] : llvm::enumerate(llvm::drop_begin(call.args()))) {
      const bool is_text = argument->getType()->isPointerTy() &&
                           (is_known ? index < conversions.size() && conversions[index] == 's'
                                     : points_to_literals(*argument));
      is_text ? add_text(argument) : add_number(argument);
    }
  }

  void add_number(llvm::Value* value) {
    llvm::Type* type = value->getType();
    if (auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type)) {
      for (unsigned index = 0; index < vector->getNumElements(); ++index) {
        add_number(builder.CreateExtractElement(value, index));
      }
    } else if (type->isIntegerTy() && type->getIntegerBitWidth() <= 32) {
      add_word(MessageItem::word);
      pieces.push_back({builder.CreateZExt(value, builder.getInt32Ty())});
    } else {
      add_word(type->isFloatingPointTy() ? MessageItem::real : MessageItem::double_word);
      llvm::Value* bits = bits_of(value);
      pieces.push_back({builder.CreateTrunc(bits, builder.getInt32Ty())});
      pieces.push_back({builder.CreateTrunc(builder.CreateLShr(bits, 32), builder.getInt32Ty())});
    }
  }

  llvm::Value* bits_of(llvm::Value* value) {
    if (value->getType()->isPointerTy()) return builder.CreatePtrToInt(value, builder.getInt64Ty());
    if (value->getType()->isIntegerTy()) return value;
    if (auto* promoted = llvm::dyn_cast<llvm::FPExtInst>(value)) value = promoted->getOperand(0);
    if (value->getType()->isFloatTy() && !target.fp64) return widen_by_bits(builder, value);
    return builder.CreateBitCast(builder.CreateFPExt(value, builder.getDoubleTy()),
                                 builder.getInt64Ty());
  }

  void add_text(llvm::Value* pointer) {
    add_word(MessageItem::text);
    llvm::StringRef text;
    if (!llvm::getConstantStringInfo(pointer, text)) {
      llvm::Value* size = measure(pointer);
      pieces.push_back({size});
      pieces.push_back({size, pointer});
      return;
    }
    add_word(text.size());
    for (std::size_t at = 0; at < text.size(); at += word_bytes) {
      std::uint32_t word = 0;
      std::memcpy(&word, text.data() + at, std::min<std::size_t>(word_bytes, text.size() - at));
      add_word(word);
    }
  }

  /// Inserts strlen, which takes a null pointer for an empty text.
  llvm::Value* measure(llvm::Value* text) {
    llvm::BasicBlock* before = call.getParent();
    llvm::Instruction* end =
        llvm::SplitBlockAndInsertIfThen(builder.CreateIsNotNull(text), &call, false);
    llvm::BasicBlock* loop = end->getParent();
    builder.SetInsertPoint(end);
    llvm::PHINode* index = builder.CreatePHI(builder.getInt32Ty(), 2);
    index->addIncoming(builder.getInt32(0), before);
    index->addIncoming(builder.CreateAdd(index, builder.getInt32(1)), loop);
    llvm::Value* letter =
        builder.CreateLoad(builder.getInt8Ty(), builder.CreatePtrAdd(text, index));
    builder.CreateCondBr(builder.CreateIsNull(letter), call.getParent(), loop);
    end->eraseFromParent();

    builder.SetInsertPoint(&call);
    llvm::PHINode* size = builder.CreatePHI(builder.getInt32Ty(), 2);
    size->addIncoming(builder.getInt32(0), before);
    size->addIncoming(index, loop);
    return size;
  }

  llvm::Value* words_of(const Piece& piece) {
    if (!piece.text) return builder.getInt32(1);
    return builder.CreateUDiv(builder.CreateAdd(piece.word, builder.getInt32(word_bytes - 1)),
                              builder.getInt32(word_bytes));
  }

  llvm::Value* word_at(llvm::Value* base, llvm::Value* index) {
    return builder.CreateInBoundsGEP(builder.getInt32Ty(), base, index);
  }

  llvm::Value* header_field(std::size_t offset) {
    return word_at(&buffer, builder.getInt32(offset / word_bytes));
  }

  llvm::Value* update(llvm::AtomicRMWInst::BinOp operation, std::size_t offset,
                      llvm::Value* operand) {
    return builder.CreateAtomicRMW(operation, header_field(offset), operand,
                                   llvm::Align(word_bytes), llvm::AtomicOrdering::Monotonic);
  }

  /// Gives the record's address, and leaves the builder where it is known to fit.
  llvm::Value* reserve(llvm::Value* length) {
    llvm::Value* capacity =
        builder.CreateLoad(builder.getInt32Ty(), header_field(offsetof(MessageHeader, capacity)));
    // A full buffer's count stops growing, so that it cannot wrap around.
    const std::size_t used = offsetof(MessageHeader, used);
    llvm::Value* is_open =
        builder.CreateICmpULE(update(llvm::AtomicRMWInst::Or, used, builder.getInt32(0)), capacity);
    llvm::Value* start = update(llvm::AtomicRMWInst::Add, used,
                                builder.CreateSelect(is_open, length, builder.getInt32(0)));
    llvm::Value* place =
        builder.CreateGEP(builder.getInt32Ty(), header_field(sizeof(MessageHeader)), start);

    llvm::Instruction* fitting = nullptr;
    llvm::Instruction* dropping = nullptr;
    llvm::SplitBlockAndInsertIfThenElse(
        builder.CreateICmpULE(builder.CreateAdd(start, length), capacity), &call, &fitting,
        &dropping);
    builder.SetInsertPoint(dropping);
    update(llvm::AtomicRMWInst::Add, offsetof(MessageHeader, dropped), builder.getInt32(1));
    builder.SetInsertPoint(
        llvm::SplitBlockAndInsertIfThen(builder.CreateICmpULT(start, capacity), dropping, false));
    builder.CreateStore(builder.getInt32(0), place);
    builder.SetInsertPoint(fitting);
    return place;
  }

  llvm::CallInst& call;
  llvm::Value& buffer;
  const protocol::Target& target;
  llvm::IRBuilder<> builder;
  std::vector<Piece> pieces;
};

}  // namespace

llvm::CallInst* call_fail(llvm::IRBuilderBase& builder, const std::string& text) {
  auto* type = llvm::FunctionType::get(builder.getVoidTy(), builder.getPtrTy(), true);
  const auto literal = [&](llvm::StringRef contents) {
    return builder.CreateAddrSpaceCast(builder.CreateGlobalString(contents, "", constant_space),
                                       builder.getPtrTy());
  };
  return builder.CreateCall(
      builder.GetInsertBlock()->getModule()->getOrInsertFunction(fail_function, type),
      {literal("%s"), literal(text)});
}

bool sends_messages(llvm::Function& kernel) { return !message_calls(kernel).empty(); }

void lower_messages(llvm::Function& kernel, llvm::Value& buffer, const protocol::Target& target) {
  // CUDA's printf returns its number of arguments, and OpenCL's zero.
  const bool is_opencl = is_opencl_c(*kernel.getParent());
  for (llvm::CallInst* call : message_calls(kernel)) {
    // A failure ends its thread. Stores that led to `unreachable` would be optimised away.
    if (llvm::Instruction* end = call->getParent()->getTerminator();
        llvm::isa<llvm::UnreachableInst>(end)) {
      llvm::IRBuilder<>(end).CreateRetVoid();
      end->eraseFromParent();
    }
    RecordWriter(*call, buffer, target).write();
    if (!call->use_empty()) {
      call->replaceAllUsesWith(
          llvm::ConstantInt::get(call->getType(), is_opencl ? 0 : call->arg_size() - 1));
    }
    call->eraseFromParent();
  }
}

}  // namespace crosswarp::compiler
