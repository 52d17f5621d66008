// How OpenCL C spells LLVM's types and constants.
#include "compiler/targets/opencl/c_types.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Constants.h>

#include <array>
#include <charconv>

#include "compiler/failure.hpp"
#include "compiler/passes/primitives.hpp"

namespace crosswarp::compiler::opencl {
namespace {

constexpr unsigned widest_integer = 128;
constexpr unsigned longest_vector = 16;

std::string c_float(const llvm::APFloat& value, bool single) {
  if (!value.isFinite()) {
    return (single ? "as_float(" : "as_double(") + c_integer(value.bitcastToAPInt()) + ")";
  }
  // to_chars gives the shortest digits that read back exactly, whatever the locale.
  std::array<char, 32> digits{};
  const std::to_chars_result end =
      single ? std::to_chars(digits.begin(), digits.end(), value.convertToFloat())
             : std::to_chars(digits.begin(), digits.end(), value.convertToDouble());
  std::string text(digits.begin(), end.ptr);
  if (text.find_first_of(".e") == std::string::npos) text += ".0";
  return single ? text + "f" : text;
}

}  // namespace

llvm::StringRef space_name(unsigned space) {
  switch (space) {
    case global_space: return "global";
    case shared_space: return "local";
    case constant_space: return "constant";
    case private_space: return "private";
    default: internal_error("an access through a pointer of unknown address space");
  }
}

bool has_c_type(const llvm::Type& type) {
  if (const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(&type)) {
    const unsigned length = vector->getNumElements();
    const unsigned bits = type.getScalarSizeInBits();
    return llvm::isPowerOf2_32(length) && length > 1 && length <= longest_vector &&
           has_c_type(*vector->getElementType()) && llvm::is_contained({8U, 16U, 32U, 64U}, bits);
  }
  if (type.isIntegerTy()) return type.getIntegerBitWidth() <= widest_integer;
  return type.isFloatTy() || type.isDoubleTy() || type.isPointerTy();
}

std::uint64_t c_size(const llvm::Type& type) {
  return llvm::PowerOf2Ceil(llvm::divideCeil(type.getPrimitiveSizeInBits().getFixedValue(), 8));
}

std::string c_type(const llvm::Type& type) {
  if (!has_c_type(type)) internal_error("a value that OpenCL C cannot hold");
  if (const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(&type)) {
    return c_type(*vector->getElementType()) + std::to_string(vector->getNumElements());
  }
  if (type.isPointerTy()) {
    const unsigned space = type.getPointerAddressSpace();
    return space == generic_space ? "ulong" : space_name(space).str() + " uchar*";
  }
  if (type.isFloatingPointTy()) return type.isFloatTy() ? "float" : "double";
  if (type.isIntegerTy(1)) return "bool";
  constexpr std::array integers{"uchar", "ushort", "uint", "ulong", "ulong2"};
  return integers.at(llvm::Log2_64(c_size(type)));
}

std::string c_bytes(const std::string& name, std::uint64_t size, std::uint64_t alignment) {
  constexpr std::uint64_t word = 4;
  return "uchar " + name + "[" + std::to_string(llvm::alignTo(std::max(size, word), word)) +
         "] __attribute__((aligned(" + std::to_string(std::max(alignment, word)) + ")))";
}

bool is_wide(const llvm::Type& type) {
  return type.isIntegerTy() && type.getIntegerBitWidth() > 64;
}

std::string c_integer(const llvm::APInt& value) {
  if (value.getBitWidth() > 64) {
    const llvm::APInt whole = value.zext(widest_integer);
    return "(ulong2)(" + c_integer(whole.trunc(64)) + ", " + c_integer(whole.extractBits(64, 64)) +
           ")";
  }
  constexpr std::uint64_t largest_decimal = 1'000'000;
  const std::uint64_t number = value.getZExtValue();
  return (number <= largest_decimal ? std::to_string(number)
                                    : "0x" + llvm::utohexstr(number, /*LowerCase=*/true)) +
         (value.getBitWidth() > 32 ? "ul" : "u");
}

std::string c_constant(const llvm::Constant& constant) {
  llvm::Type* type = constant.getType();
  if (llvm::isa<llvm::UndefValue>(constant)) return c_constant(*llvm::Constant::getNullValue(type));
  if (llvm::isa<llvm::ConstantPointerNull>(constant)) return "(" + c_type(*type) + ")0";
  if (const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type)) {
    llvm::SmallVector<std::string> elements;
    for (unsigned index = 0; index < vector->getNumElements(); ++index) {
      elements.push_back(c_constant(*constant.getAggregateElement(index)));
    }
    return "(" + c_type(*type) + ")(" + llvm::join(elements, ", ") + ")";
  }
  if (const auto* real = llvm::dyn_cast<llvm::ConstantFP>(&constant)) {
    return c_float(real->getValueAPF(), type->isFloatTy());
  }
  const auto* integer = llvm::dyn_cast<llvm::ConstantInt>(&constant);
  if (!integer) internal_error("a constant expression reached the OpenCL target");
  if (type->isIntegerTy(1)) return integer->isOne() ? "true" : "false";
  return c_integer(integer->getValue());
}

}  // namespace crosswarp::compiler::opencl
