// Writes a reducible control-flow graph as C's conditionals and loops.
//
// The text follows the dominator tree, as in Ramsey's "Beyond Relooper" (2022). A block that one
// edge leads to is written inside the branch that takes that edge. A block where paths join is
// written after the block that dominates it, or after the loops that lie between the two.
#include "compiler/targets/opencl/control_flow.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Instructions.h>

#include <set>

namespace crosswarp::compiler::opencl {
namespace {

using Block = const llvm::BasicBlock*;

/// Compilers limit the depth of braces, so a conditional deeper than this is left by a jump.
constexpr unsigned deepest_nesting = 12;

struct Line {
  unsigned depth;
  std::string text;
};

struct Code {
  void add(std::string text) {
    lines.push_back({0, std::move(text)});
    ends_in_jump = false;
  }
  void add(Code other, unsigned indent = 0) {
    if (other.lines.empty()) return;
    for (Line& line : other.lines) lines.push_back({line.depth + indent, std::move(line.text)});
    nesting = std::max(nesting, other.nesting + indent);
    ends_in_jump = other.ends_in_jump;
  }
  void add_braced(const std::string& head, Code body) {
    if (body.lines.size() == 1 && body.ends_in_jump) return add(head + " " + body.lines[0].text);
    add(head + " {");
    add(std::move(body), 1);
    add("}");
  }
  bool is_one_conditional() const {
    return lines.front().text.starts_with("if (") &&
           llvm::all_of(llvm::drop_begin(lines), [](const Line& line) {
             return line.depth > 0 || line.text.starts_with("}");
           });
  }

  std::vector<Line> lines;
  unsigned nesting = 0;
  bool ends_in_jump = false;
};

/// Where control goes without a label. A null block is the function's end.
struct Surroundings {
  Block next = nullptr;    ///< By falling off the end.
  Block header = nullptr;  ///< By `continue`.
  Block after = nullptr;   ///< By `break`.
};

bool only_returns(Block block) { return llvm::isa<llvm::ReturnInst>(block->front()); }

std::string unroll_pragma(const llvm::Loop& loop) {
  if (llvm::getBooleanLoopAttribute(&loop, "llvm.loop.unroll.disable")) return "#pragma unroll 1";
  if (const auto count = llvm::getOptionalIntLoopAttribute(&loop, "llvm.loop.unroll.count")) {
    return "#pragma unroll " + std::to_string(*count);
  }
  return {};
}

class Writer {
 public:
  Writer(const llvm::Function& function, const llvm::DominatorTree& dominators,
         const llvm::LoopInfo& loops,
         llvm::function_ref<BlockText(const llvm::BasicBlock&)> text_of)
      : dominators_(dominators), loops_(loops), text_of_(text_of) {
    const llvm::ReversePostOrderTraversal<const llvm::Function*> order(&function);
    find_main_exits({order.begin(), order.end()});
    for (const Block block : order) {
      if (!block->isEntryBlock() && !only_returns(block)) place(block);
    }
  }

  /// A block, the loop that it heads, and all that it dominates.
  Code subtree(Block block, const Surroundings& around) {
    if (!loops_.isLoopHeader(block)) return body(block, around);
    const std::vector<Block> followers = after_loop_.lookup(block);
    open_loops_.insert(block);
    Code inside = body(block, {block, block, followers.empty() ? around.next : followers.front()});
    open_loops_.erase(block);
    add_label(inside, label(block, "repeat_"));

    Code code;
    const std::string pragma = unroll_pragma(*loops_.getLoopFor(block));
    if (!pragma.empty()) code.add(pragma);
    code.add_braced("for (;;)", std::move(inside));
    add_in_turn(code, followers, around);
    return code;
  }

 private:
  Block dominator_of(Block block) const {
    return dominators_.getNode(block)->getIDom()->getBlock();
  }

  /// The outermost loop that lies between a block and its dominator.
  const llvm::Loop* loop_left_for(Block block) const {
    const llvm::Loop* left = nullptr;
    for (const llvm::Loop* loop = loops_.getLoopFor(dominator_of(block));
         loop && !loop->contains(block); loop = loop->getParentLoop()) {
      left = loop;
    }
    return left;
  }

  bool is_join(Block block) const {
    return llvm::count_if(llvm::predecessors(block),
                          [&](Block from) { return !dominators_.dominates(block, from); }) > 1;
  }

  /// Of a loop's exits, the one with most code behind it goes after the loop, and the rest inside.
  void find_main_exits(const std::vector<Block>& order) {
    llvm::DenseMap<Block, std::size_t> sizes;
    for (const Block block : llvm::reverse(llvm::drop_begin(order))) {
      const std::size_t size = sizes[block] += block->size();
      sizes[dominator_of(block)] += size;
      const llvm::Loop* left = loop_left_for(block);
      const bool only_jumps = size == block->size() && block->getFirstNonPHI()->isTerminator();
      if (!left || is_join(block) || (only_jumps && !left->getUniqueExitBlock())) continue;
      Block& main = main_exits_[left];
      if (!main || size > sizes.lookup(main)) main = block;
    }
  }

  void place(Block block) {
    const llvm::Loop* left = loop_left_for(block);
    if (!is_join(block) && !(left && main_exits_.lookup(left) == block)) return;
    (left ? after_loop_[left->getHeader()] : after_block_[dominator_of(block)]).push_back(block);
    placed_.insert(block);
  }

  std::string label(Block block, const std::string& kind) {
    return kind + std::to_string(numbers_.try_emplace(block, numbers_.size() + 1).first->second);
  }

  void add_label(Code& code, const std::string& name) const {
    if (used_labels_.contains(name)) code.add(name + ":;");
  }

  void add_in_turn(Code& code, const std::vector<Block>& blocks, Surroundings around) {
    const Block last = around.next;
    for (std::size_t index = 0; index < blocks.size(); ++index) {
      add_label(code, label(blocks[index], "join_"));
      around.next = index + 1 < blocks.size() ? blocks[index + 1] : last;
      code.add(subtree(blocks[index], around));
    }
  }

  void add_jump(Code& code, Block target, const Surroundings& around) {
    if (!target) {
      code.add("return;");
    } else if (target == around.header) {
      code.add("continue;");
    } else if (target == around.after) {
      code.add("break;");
    } else {
      const std::string name = label(target, open_loops_.contains(target) ? "repeat_" : "join_");
      used_labels_.insert(name);
      code.add("goto " + name + ";");
    }
    code.ends_in_jump = true;
  }

  Code edge(const std::vector<std::string>& statements, Block target, const Surroundings& around) {
    Code code;
    for (const std::string& statement : statements) code.add(statement);
    if (target && only_returns(target)) target = nullptr;
    if (target && !placed_.contains(target) && !open_loops_.contains(target)) {
      code.add(subtree(target, around));
    } else if (target != around.next) {
      add_jump(code, target, around);
    }
    return code;
  }

  Code conditional(const std::array<std::string, 2>& conditions, Code taken, Code other,
                   const Surroundings& around) {
    if (std::max(taken.nesting, other.nesting) >= deepest_nesting) {
      Code& shallower = taken.nesting < other.nesting ? taken : other;
      if (!shallower.ends_in_jump) add_jump(shallower, around.next, around);
    }
    const bool other_is_shorter = other.lines.size() < taken.lines.size();
    const bool negate =
        other.ends_in_jump ? !taken.ends_in_jump || other_is_shorter : taken.lines.empty();
    if (negate) std::swap(taken, other);
    const std::string head = "if (" + conditions.at(negate) + ")";

    Code code;
    if (taken.ends_in_jump || other.lines.empty()) {
      if (!taken.lines.empty()) code.add_braced(head, std::move(taken));
      code.add(std::move(other));
      return code;
    }
    code.add_braced(head, std::move(taken));
    code.lines.pop_back();
    if (other.is_one_conditional()) {
      other.lines.front().text.insert(0, "} else ");
      // A parser recurses into each `else`, with or without braces.
      ++other.nesting;
      code.add(std::move(other));
    } else {
      code.add_braced("} else", std::move(other));
    }
    return code;
  }

  Code body(Block block, const Surroundings& around) {
    const std::vector<Block> joins = after_block_.lookup(block);
    Surroundings inside = around;
    if (!joins.empty()) inside.next = joins.front();

    const BlockText text = text_of_(*block);
    Code code;
    for (const std::string& statement : text.statements) code.add(statement);
    const llvm::Instruction& end = *block->getTerminator();
    Code first =
        edge(text.on_edge[0], end.getNumSuccessors() ? end.getSuccessor(0) : nullptr, inside);
    if (end.getNumSuccessors() == 2) {
      Code second = edge(text.on_edge[1], end.getSuccessor(1), inside);
      first = conditional(text.conditions, std::move(first), std::move(second), inside);
    }
    code.add(std::move(first));
    add_in_turn(code, joins, around);
    return code;
  }

  const llvm::DominatorTree& dominators_;
  const llvm::LoopInfo& loops_;
  llvm::function_ref<BlockText(const llvm::BasicBlock&)> text_of_;
  llvm::DenseMap<const llvm::Loop*, Block> main_exits_;
  llvm::DenseMap<Block, std::vector<Block>> after_block_;
  llvm::DenseMap<Block, std::vector<Block>> after_loop_;  ///< By the loop's header.
  llvm::DenseSet<Block> placed_;                          ///< The blocks of those two lists.
  llvm::DenseSet<Block> open_loops_;
  llvm::DenseMap<Block, unsigned> numbers_;
  std::set<std::string> used_labels_;
};

}  // namespace

std::string write_control_flow(const llvm::Function& function,
                               const llvm::DominatorTree& dominators, const llvm::LoopInfo& loops,
                               llvm::function_ref<BlockText(const llvm::BasicBlock&)> text_of) {
  Writer writer(function, dominators, loops, text_of);
  std::string text;
  for (const Line& line : writer.subtree(&function.getEntryBlock(), {}).lines) {
    text.append(std::size_t{2} * (line.depth + 1), ' ').append(line.text).append("\n");
  }
  return text;
}

}  // namespace crosswarp::compiler::opencl
