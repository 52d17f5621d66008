// One load or store of a whole warp, and the instructions that the machine has for it.
#pragma once

#include "compiler/targets/cpu/warp_builder.hpp"

namespace crosswarp::compiler::cpu {

/// Each lane accesses `fields` adjacent elements, the first at its address.
struct WarpAccess {
  std::uint64_t element_bytes() const {
    return element->isPointerTy() ? 8 : (element->getScalarSizeInBits() + 7) / 8;
  }
  llvm::Align element_alignment() const {
    return llvm::commonAlignment(alignment, element_bytes());
  }

  const Lanes& address;
  llvm::Type* element;
  unsigned fields;
  llvm::Align alignment;
  llvm::Value* mask;
  bool streams = false;  ///< Whether a store is non-temporal.
};

/// LLVM would spell out what the machine lacks with a branch for each lane, which is slow to run
/// and slower to compile.
struct Instructions {
  Instructions(const WarpBuilder& builder, const WarpAccess& access)
      : gather(access.element_bytes() >= 4 && builder.vector_bits() >= 256),
        scatter(gather && builder.vector_bits() >= 512),
        masked(gather || builder.vector_bits() >= 512) {}

  bool gather;
  bool scatter;
  bool masked;
};

}  // namespace crosswarp::compiler::cpu
