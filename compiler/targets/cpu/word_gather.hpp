// AVX-512's gathers and scatters with 32-bit indices, and permutes in place of short gathers.
#pragma once

#include "compiler/targets/cpu/scattered_access.hpp"

namespace crosswarp::compiler::cpu {

/// Whether the machine has an instruction for this access that takes its indices as they are.
bool has_word_indices(const WarpBuilder& builder, const WarpAccess& access,
                      const IndexedAddress& address, bool stores);

/// These two need has_word_indices.
llvm::Value* gather_words(WarpBuilder& builder, const WarpAccess& access,
                          const IndexedAddress& address);
void scatter_words(WarpBuilder& builder, const WarpAccess& access, const IndexedAddress& address,
                   llvm::Value* vector);

}  // namespace crosswarp::compiler::cpu
