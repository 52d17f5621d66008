// What nvcc accepts and Clang does not, rewritten where Clang complains of it.
#pragma once

#include <cstdint>
#include <string>

namespace crosswarp::compiler {

enum class Misspelling : std::uint8_t {
  none,
  alignas_after_qualifier,  ///< __shared__ alignas(16) float x[4];
  lone_percent,             ///< asm("mov.u32 %0, %laneid;" : "=r"(lane));
  missing_comma,            ///< asm("..." :: "r"(a) "l"(b));
  idle_unroll               ///< A #pragma unroll that has no loop, or no count that can be used.
};

/// Mends `text` for an error at `offset`, and says whether it could. Lines keep their numbers, and
/// the text before `offset` its length.
bool respell(std::string& text, std::size_t offset, Misspelling kind);

}  // namespace crosswarp::compiler
