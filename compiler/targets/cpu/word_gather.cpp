// AVX-512's gathers and scatters with 32-bit indices, and permutes in place of short gathers.
//
// LLVM finds these instructions only for signed indices whose addresses are computed in the same
// basic block, and otherwise uses twice as many, on whole pointers. So they are named here.
#include "compiler/targets/cpu/word_gather.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/Support/KnownBits.h>

#include "compiler/targets/cpu/interleave.hpp"

namespace crosswarp::compiler::cpu {
namespace {

using llvm::Value;

constexpr unsigned word_bytes = 4;
constexpr unsigned register_words = 16;
/// Loading and permuting this many words takes under half the time of a gather.
constexpr unsigned window_words = 64;
constexpr unsigned short_table_bytes = 256;
constexpr unsigned page_bytes = 4096;

/// Lane l has the address `base + scale * indices[l]`, with a signed index.
struct Table {
  Value* base;
  Value* indices;
  std::uint64_t scale;
};

Table table_of(WarpBuilder& builder, const IndexedAddress& address) {
  Value* indices = address.indices();
  const bool is_biased = !address.is_signed() && indices->getType()->isIntOrIntVectorTy(32);
  const std::uint32_t origin = is_biased ? 1U << 31 : 0;
  indices = builder.CreateIntCast(indices, warp_type(builder.getInt32Ty()), address.is_signed());
  return {builder.CreateAddrSpaceCast(address.at(builder, builder.getInt32(origin)),
                                      builder.getPtrTy()),
          builder.CreateXor(indices, origin), address.index_bytes()};
}

Value* some_lanes(WarpBuilder& builder, Value* vector, unsigned first, unsigned count) {
  return builder.CreateShuffleVector(vector, llvm::createSequentialMask(first, count, 0));
}

/// Gives integers of four or eight bytes.
Value* gather_from(WarpBuilder& builder, const Table& table, unsigned bytes, Value* mask) {
  const unsigned width = register_words * word_bytes / bytes;
  auto* type = llvm::FixedVectorType::get(builder.getIntNTy(8 * bytes), width);
  Values parts;
  for (unsigned first = 0; first < warp_size; first += width) {
    parts.push_back(builder.CreateIntrinsic(
        bytes == word_bytes ? llvm::Intrinsic::x86_avx512_mask_gather_dpi_512
                            : llvm::Intrinsic::x86_avx512_mask_gather_dpq_512,
        {},
        {llvm::Constant::getNullValue(type), table.base,
         some_lanes(builder, table.indices, first, width), some_lanes(builder, mask, first, width),
         builder.getInt32(table.scale)}));
  }
  return concatenate(builder, parts);
}

/// The words between those of a register's first and last lane.
struct Window {
  Window(WarpBuilder& builder, Value* indices) {
    Value* first = builder.CreateExtractElement(indices, 0UL);
    Value* last = builder.CreateExtractElement(indices, register_words - 1);
    low = builder.CreateBinaryIntrinsic(llvm::Intrinsic::smin, first, last);
    span =
        builder.CreateSub(builder.CreateBinaryIntrinsic(llvm::Intrinsic::smax, first, last), low);
    places = builder.CreateSub(indices, builder.CreateVectorSplat(register_words, low));
  }

  Value* holds_all(WarpBuilder& builder) const {
    return builder.CreateAndReduce(
        builder.CreateICmpULE(places, builder.CreateVectorSplat(register_words, span)));
  }

  /// Between the words of two live lanes, memory is mapped.
  Value* read(WarpBuilder& builder, Value* base) const {
    llvm::IntegerType* bits = builder.getIntNTy(window_words);
    Value* wanted = builder.CreateSub(
        builder.CreateShl(llvm::ConstantInt::get(bits, 2), builder.CreateZExt(span, bits)),
        llvm::ConstantInt::get(bits, 1));
    auto* type = llvm::FixedVectorType::get(builder.getInt32Ty(), window_words);
    Value* words = builder.CreateMaskedLoad(
        type, builder.CreateGEP(builder.getInt32Ty(), base, low), llvm::Align(1),
        builder.CreateBitCast(wanted, type->getWithNewBitWidth(1)),
        llvm::Constant::getNullValue(type));
    Value* result = nullptr;
    for (unsigned first = 0; first < window_words; first += 2 * register_words) {
      Value* picked = builder.CreateIntrinsic(
          llvm::Intrinsic::x86_avx512_vpermi2var_d_512, {},
          {some_lanes(builder, words, first, register_words), places,
           some_lanes(builder, words, first + register_words, register_words)});
      Value* is_here =
          builder.CreateICmpUGE(places, llvm::ConstantInt::get(places->getType(), first));
      result = result ? builder.CreateSelect(is_here, picked, result) : picked;
    }
    return result;
  }

  Value* low;
  Value* span;
  Value* places;
};

/// Tests at run time whether the lanes are close together, as where an image is resampled.
Value* gather_nearby(WarpBuilder& builder, const Table& table) {
  const Window front(builder, some_lanes(builder, table.indices, 0, register_words));
  const Window back(builder, some_lanes(builder, table.indices, register_words, register_words));
  Value* fits = builder.branch(
      builder.CreateICmpULT(builder.CreateOr(front.span, back.span),
                            builder.getInt32(window_words)),
      [&] {
        Value* in_front = front.holds_all(builder);
        return Values{builder.CreateAnd(in_front, back.holds_all(builder))};
      },
      [&] { return Values{builder.getFalse()}; })[0];
  return builder.branch(
      fits,
      [&] {
        return Values{concatenate(
            builder, {front.read(builder, table.base), back.read(builder, table.base)})};
      },
      [&] { return Values{gather_from(builder, table, word_bytes, builder.full_mask())}; })[0];
}

/// Turns a table of bytes or shorts into one of the aligned words that hold them, each of which is
/// mapped as a whole. Gives the bit at which each lane's element starts.
Value* round_to_words(WarpBuilder& builder, Table& table) {
  const unsigned per_word = word_bytes / table.scale;
  Value* ragged =
      builder.CreateAnd(builder.CreatePtrToInt(table.base, builder.getInt64Ty()), word_bytes - 1);
  table.base = builder.CreatePtrAdd(table.base, builder.CreateNeg(ragged));
  Value* bytes = builder.CreateAdd(
      builder.CreateShl(builder.CreateAnd(table.indices, per_word - 1), llvm::Log2_64(table.scale)),
      builder.CreateVectorSplat(warp_size, builder.CreateTrunc(ragged, builder.getInt32Ty())));
  Value* words = builder.CreateAShr(table.indices, llvm::Log2_32(per_word));
  table.indices = builder.CreateAdd(words, builder.CreateLShr(bytes, 2));
  table.scale = word_bytes;
  return builder.CreateShl(builder.CreateAnd(bytes, word_bytes - 1), 3);
}

/// Whether each index is from 0 to 255, whatever the data.
bool has_short_indices(const WarpBuilder& builder, const IndexedAddress& address) {
  const llvm::KnownBits known =
      llvm::computeKnownBits(address.indices(), builder.GetInsertBlock()->getDataLayout());
  return known.getMaxValue().ult(short_table_bytes) &&
         (!address.is_signed() || known.isNonNegative());
}

/// Permutes bytes out of the whole table. x86-64-v4 has that only for pairs of them.
Value* look_up(WarpBuilder& builder, Value* table, Value* indices) {
  constexpr unsigned table_pairs = short_table_bytes / 2;
  // The table may be shorter, and only a volatile load may pass the end of an object.
  Value* pairs = builder.CreateAlignedLoad(
      llvm::FixedVectorType::get(builder.getInt16Ty(), table_pairs), table, llvm::Align(1), true);
  indices = builder.CreateZExtOrTrunc(indices, warp_type(builder.getInt16Ty()));
  Value* places = builder.CreateLShr(indices, 1);
  const auto pick = [&](unsigned first) {
    return builder.CreateIntrinsic(llvm::Intrinsic::x86_avx512_vpermi2var_hi_512, {},
                                   {some_lanes(builder, pairs, first, warp_size), places,
                                    some_lanes(builder, pairs, first + warp_size, warp_size)});
  };
  Value* low = pick(0);
  Value* high = pick(table_pairs / 2);
  Value* pair = builder.CreateSelect(
      builder.CreateIsNull(builder.CreateAnd(places, table_pairs / 2)), low, high);
  return builder.CreateTrunc(
      builder.CreateLShr(pair, builder.CreateShl(builder.CreateAnd(indices, 1), 3)),
      warp_type(builder.getInt8Ty()));
}

/// Gives integers as wide as the elements.
Value* gather_elements(WarpBuilder& builder, const WarpAccess& access,
                       const IndexedAddress& address) {
  const auto bytes = static_cast<unsigned>(access.element_bytes());
  Table table = table_of(builder, address);
  Value* shifts = bytes < word_bytes ? round_to_words(builder, table) : nullptr;
  const bool may_be_near = builder.tries_windows && builder.is_full(access.mask) &&
                           address.may_be_regular() && bytes <= word_bytes &&
                           table.scale == word_bytes;
  Value* words = may_be_near
                     ? gather_nearby(builder, table)
                     : gather_from(builder, table, std::max(bytes, word_bytes), access.mask);
  if (!shifts) return words;
  return builder.CreateTrunc(builder.CreateLShr(words, shifts),
                             warp_type(builder.getIntNTy(8 * bytes)));
}

}  // namespace

bool has_word_indices(const WarpBuilder& builder, const WarpAccess& access,
                      const IndexedAddress& address, bool stores) {
  const std::uint64_t bytes = access.element_bytes();
  if (builder.vector_bits() < 512 || access.fields != 1 || !address.has_base() ||
      address.indices()->getType()->getScalarSizeInBits() > 32 || !llvm::isPowerOf2_64(bytes) ||
      bytes > 8 || access.element->getScalarSizeInBits() != 8 * bytes) {
    return false;
  }
  if (bytes >= word_bytes)
    return llvm::isPowerOf2_64(address.index_bytes()) && address.index_bytes() <= 8;
  return !stores && address.index_bytes() == bytes && access.alignment >= bytes;
}

Value* gather_words(WarpBuilder& builder, const WarpAccess& access, const IndexedAddress& address) {
  const auto gathered = [&] { return Values{gather_elements(builder, access, address)}; };
  if (access.element_bytes() != 1 || !builder.tries_windows || !has_short_indices(builder, address))
    return builder.CreateBitCast(gathered()[0], warp_type(access.element));
  // A live lane reads from the table, so all of it is mapped if it lies in one page.
  Value* table =
      builder.CreateAddrSpaceCast(address.at(builder, builder.getInt32(0)), builder.getPtrTy());
  Value* in_page =
      builder.CreateAnd(builder.CreatePtrToInt(table, builder.getInt64Ty()), page_bytes - 1);
  return builder.branch(
      builder.CreateICmpULE(in_page, builder.getInt64(page_bytes - short_table_bytes)),
      [&] { return Values{look_up(builder, table, address.indices())}; }, gathered, true)[0];
}

void scatter_words(WarpBuilder& builder, const WarpAccess& access, const IndexedAddress& address,
                   Value* vector) {
  const auto bytes = static_cast<unsigned>(access.element_bytes());
  const unsigned width = register_words * word_bytes / bytes;
  const Table table = table_of(builder, address);
  Value* words = builder.CreateBitCast(vector, warp_type(builder.getIntNTy(8 * bytes)));
  for (unsigned first = 0; first < warp_size; first += width) {
    builder.CreateIntrinsic(
        bytes == word_bytes ? llvm::Intrinsic::x86_avx512_mask_scatter_dpi_512
                            : llvm::Intrinsic::x86_avx512_mask_scatter_dpq_512,
        {},
        {table.base, some_lanes(builder, access.mask, first, width),
         some_lanes(builder, table.indices, first, width), some_lanes(builder, words, first, width),
         builder.getInt32(table.scale)});
  }
}

}  // namespace crosswarp::compiler::cpu
