// Writes a reducible control-flow graph as C's conditionals and loops.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <array>
#include <string>
#include <vector>

namespace llvm {
class BasicBlock;
class DominatorTree;
class Function;
class LoopInfo;
}  // namespace llvm

namespace crosswarp::compiler::opencl {

struct BlockText {
  std::vector<std::string> statements;
  /// When a conditional branch goes to each successor.
  std::array<std::string, 2> conditions;
  /// The statements to run on the way to each successor.
  std::array<std::vector<std::string>, 2> on_edge;
};

/// The body of `function`, indented. Its blocks must end in branches or returns.
///
/// A block's text lies in the scope of each block that dominates it, except those of loops that it
/// is outside of. A `goto` is used only where nothing else serves, and always jumps forward.
std::string write_control_flow(const llvm::Function& function,
                               const llvm::DominatorTree& dominators, const llvm::LoopInfo& loops,
                               llvm::function_ref<BlockText(const llvm::BasicBlock&)> text_of);

}  // namespace crosswarp::compiler::opencl
