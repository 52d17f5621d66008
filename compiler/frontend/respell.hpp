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
  idle_unroll,              ///< A #pragma unroll that has no loop, or no count that can be used.
  device_and_shared,        ///< __device__ __shared__ int x;
  sized_dynamic_shared,     ///< extern __shared__ float x[256];
  constructed_shared,       ///< __shared__ Point x[4]; whose constructors nvcc does not run.
  pointer_against_zero,     ///< if (pointer > 0)
  // These are mended only while a header is missing, which may have defined the macro.
  unknown_macro_in_condition,  ///< #if LIBRARY_AT_LEAST(1, 2)
  error_directive              ///< #error after a test of such a header's version.
};

/// Whether `kind` is the user's mistake unless a missing header explains it.
constexpr bool needs_missing_header(Misspelling kind) {
  return kind >= Misspelling::unknown_macro_in_condition;
}

/// Mends `text` for an error at `offset`, and says whether it could. Lines keep their numbers, and
/// the text before `offset` its length.
bool respell(std::string& text, std::size_t offset, Misspelling kind);

}  // namespace crosswarp::compiler
