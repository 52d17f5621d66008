// The two ways to run a block. Each cuts the step function, and leaves the module with the one that
// its scheduler calls.
#pragma once

#include <llvm/ADT/StringRef.h>

#include "compiler/targets/cpu/step_function.hpp"

namespace crosswarp::compiler::cpu {

struct Executor {
  llvm::StringRef scheduler;  ///< Its name in schedulers.cpp.
  std::uint64_t cuts = 0;
  std::uint64_t barriers = 0;
  std::uint64_t contexts = 0;
  std::uint64_t context_bytes = 0;
  bool has_long_walks = false;  ///< Whether it leaves loops for LLVM to vectorise.
};

/// Each warp runs as one vector from barrier to barrier.
Executor execute_as_vectors(const StepFunction& step, unsigned vector_bits);

/// Each thread runs alone until it must wait: at a barrier, at a warp operation, or at one of
/// the latches of its spin loops.
Executor execute_thread_at_a_time(const StepFunction& step,
                                  llvm::ArrayRef<llvm::BasicBlock*> latches);

}  // namespace crosswarp::compiler::cpu
