// The order in which a whole block, in lock-step, passes through a kernel.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>

#include <cstdint>
#include <vector>

namespace llvm {
class BasicBlock;
class Instruction;
}  // namespace llvm

namespace crosswarp::compiler {
class ControlDivergence;
}

namespace crosswarp::compiler::opencl {

struct Stage {
  enum Kind : std::uint8_t {
    code,     ///< Blocks that each thread runs through alone.
    meeting,  ///< One block, whose one instruction all threads must reach together.
    loop_begin,
    loop_end,  ///< Of a loop with a meeting in it. The one block of both is its header.
  };
  Kind kind;
  std::vector<llvm::BasicBlock*> blocks;
  bool is_uniform = false;  ///< Whether all threads, if any, go round the loop equally often.
};

struct Stages {
  std::vector<Stage> in_order;
  llvm::DenseMap<const llvm::BasicBlock*, std::size_t> position;
};

/// Gives `instruction` a block of its own, between two blocks that are not meetings.
llvm::BasicBlock* isolate(llvm::Instruction& instruction);

/// Every edge but a back edge stays in its stage or leads to a later one. A block comes as early as
/// it can, so that what a thread stores before it returns precedes the meetings that it misses.
Stages order_into_stages(const ControlDivergence& control,
                         const llvm::DenseSet<const llvm::BasicBlock*>& meetings);

}  // namespace crosswarp::compiler::opencl
