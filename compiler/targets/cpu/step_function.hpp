// A kernel as a function of one thread of one block, with nothing of the GPU left in it but
// barriers and warp operations.
#pragma once

#include <llvm/IR/Function.h>
#include <llvm/Support/Alignment.h>

#include <array>
#include <cstdint>
#include <optional>

#include "compiler/targets/cpu/schedule.hpp"

namespace crosswarp::compiler::cpu {

/// Hands out the bytes of a worker's arena, or of a context.
struct Layout {
  std::uint64_t size = 0;

  std::uint64_t reserve(std::uint64_t bytes, llvm::Align alignment) {
    const std::uint64_t offset = llvm::alignTo(size, alignment);
    size = offset + bytes;
    return offset;
  }
};

inline constexpr llvm::Align cache_line = llvm::Align::Constant<64>();

/// A vector load from the arena may reach this far past the lanes that it is for.
inline constexpr std::uint64_t arena_margin = 4096;

struct StepFunction {
  llvm::Function* function;  ///< Takes the StepParameters.
  std::optional<unsigned> threads;
  Layout arena;
  std::uint64_t static_shared_bytes = 0;
  std::uint64_t shared_end = 0;  ///< In the arena.
  bool uses_dynamic_shared = false;
  bool counts_votes = false;
  bool has_rows = false;     ///< Whether the block is known to be more than one thread high.
  bool sweeps_rows = false;  ///< See Arrangement.

  llvm::Argument* operator[](StepParameter parameter) const { return function->getArg(parameter); }
  unsigned most_warps() const { return (threads.value_or(1024) + 31) / 32; }
};

/// Moves the body of `kernel`, which is erased, into a step function. Arguments, indices and shared
/// memory then come from its parameters. Pointers into the arena keep the shared address space.
StepFunction make_step_function(llvm::Function& kernel,
                                const std::optional<std::array<std::uint32_t, 3>>& block);

}  // namespace crosswarp::compiler::cpu
