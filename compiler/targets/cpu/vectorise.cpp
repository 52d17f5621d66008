// Lays out a warp's control flow.
//
// Blocks are emitted along the tree of ControlDivergence::parent, each followed by its children in
// order. Where the whole warp goes one way, a branch stays a branch. Elsewhere an edge leaves its
// lanes and their phi values in stack cells, and control falls through to the next child that has
// any lanes. Since a value is only used below its block in that tree, a subtree can be emitted
// twice, which gives a full mask its own copy.
#include "compiler/targets/cpu/vectorise.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Local.h>

#include <unordered_map>

#include "compiler/passes/cut_at_barriers.hpp"
#include "compiler/targets/cpu/block_emitter.hpp"
#include "compiler/targets/cpu/scalar_loops.hpp"

namespace crosswarp::compiler::cpu {
namespace {

using llvm::BasicBlock;
using llvm::Value;

/// Copies for full masks may add this many instructions, beside twice the function's own.
constexpr std::size_t copy_allowance = 200;
constexpr std::size_t largest_copy = 2000;
constexpr std::ptrdiff_t most_fast_gathers = 200;
constexpr std::ptrdiff_t most_windows = 24;
/// Blending this many results in every round of a loop costs less than a mispredicted branch.
constexpr unsigned most_blends_without_branch = 2;

class Vectoriser {
 public:
  Vectoriser(WarpBuilder& builder, BlockEmitter& emitter, const ShapeAnalysis& shapes)
      : builder_(builder), emitter_(emitter), shapes_(shapes), control_(shapes.control()) {
    for (BasicBlock* block : llvm::reverse(control_.order())) {
      Node& node = nodes_[block];
      node.size += block->size();
      node.gains_by_full_mask |= control_.loops().isLoopHeader(block) ||
                                 llvm::any_of(*block, [&](const auto& instruction) {
                                   const Value* address =
                                       llvm::getLoadStorePointerOperand(&instruction);
                                   return address && !shapes.shape_of(*address).is_uniform();
                                 });
      for (llvm::PHINode& phi : block->phis()) {
        for (llvm::Type* type : Lanes::part_types(shapes.shape_of(phi), phi.getType()))
          cells_[&phi].push_back(builder.make_cell(type));
      }
      if (!control_.parent(*block)) continue;
      Node& parent = nodes_[control_.parent(*block)];
      auto& siblings = control_.follows_loop(*block) ? parent.after_loop : parent.children;
      siblings.insert(siblings.begin(), block);
      parent.size += node.size;
      parent.gains_by_full_mask |= node.gains_by_full_mask;
    }
    allowance_ = 2 * nodes_[control_.order().front()].size + copy_allowance;
  }

  void emit_tree(BasicBlock& block, Value* mask) {
    const Node& node = nodes_[&block];
    if (!control_.loops().isLoopHeader(&block)) return emit_round(block, mask);
    for (BasicBlock* child : node.after_loop) expect(*child);
    const llvm::Loop& loop = *control_.loops().getLoopFor(&block);
    if (const unsigned scalar_lanes = most_scalar_lanes(loop, shapes_); scalar_lanes == warp_size) {
      emit_lane_by_lane(loop, mask);
    } else if (control_.is_divergent(loop)) {
      emit_divergent_loop(loop, mask, scalar_lanes);
    } else {
      const Arrival outside =
          std::exchange(nodes_[&block].arrival, {.jump = builder_.make_block("loop")});
      builder_.CreateBr(node.arrival.jump);
      builder_.SetInsertPoint(node.arrival.jump);
      emit_round(block, mask);
      nodes_[&block].arrival = outside;
    }
    for (BasicBlock* child : node.after_loop) emit_child(*child, mask);
  }

 private:
  /// How an edge hands its lanes to a block. One of the three is set.
  struct Arrival {
    BasicBlock* jump = nullptr;  ///< All of the parent's lanes come at once.
    Value* flag = nullptr;       ///< They all come or none does, but maybe in parts.
    Value* lanes = nullptr;      ///< Any of them may come.
  };

  struct Node {
    llvm::SmallVector<BasicBlock*, 2> children, after_loop;
    Arrival arrival;
    std::size_t size = 0;
    bool gains_by_full_mask = false;
  };

  Value* make_cleared_cell(llvm::Constant* initial) {
    Value* cell = builder_.make_cell(initial->getType());
    builder_.CreateStore(initial, cell);
    return cell;
  }

  Value* load_mask(Value* cell) {
    return builder_.CreateLoad(builder_.empty_mask()->getType(), cell);
  }

  /// Prepares for the edges into `block`.
  void expect(BasicBlock& block) {
    const bool comes_in_parts =
        control_.is_join(block) ||
        llvm::any_of(llvm::predecessors(&block), [&](const BasicBlock* from) {
          return control_.has_divergent_branch(*from) &&
                 !control_.dominators().dominates(&block, from);
        });
    Arrival& arrival = nodes_[&block].arrival = {};
    if (control_.is_partial(block)) {
      arrival.lanes = make_cleared_cell(builder_.empty_mask());
    } else if (comes_in_parts) {
      arrival.flag = make_cleared_cell(builder_.getFalse());
    } else {
      arrival.jump = builder_.make_block(block.getName());
    }
    // Otherwise the values of an earlier round would seem to be needed, and hold their registers.
    for (llvm::PHINode& phi : block.phis()) {
      for (llvm::AllocaInst* cell : cells_[&phi])
        builder_.CreateStore(llvm::PoisonValue::get(cell->getAllocatedType()), cell);
    }
  }

  Lanes arrived_at(const llvm::PHINode& phi) {
    Values parts;
    for (llvm::AllocaInst* cell : cells_[&phi])
      parts.push_back(builder_.CreateLoad(cell->getAllocatedType(), cell));
    return Lanes::from_parts(shapes_.shape_of(phi), parts);
  }

  void emit_lane_by_lane(const llvm::Loop& loop, Value* mask) {
    llvm::SmallVector<Lanes, 4> initial;
    for (llvm::PHINode& phi : loop.getHeader()->phis()) initial.push_back(arrived_at(phi));
    for (const LoopExit& exit : emit_scalar_loop(builder_, emitter_, loop, initial, mask)) {
      for (const auto [phi, result] : llvm::zip_equal(exit.block->phis(), exit.results)) {
        Value* cell = cells_[&phi].front();
        Value* earlier = builder_.CreateLoad(result->getType(), cell);
        builder_.CreateStore(blend(exit.lanes, result, earlier), cell);
      }
      builder_.when(exit.lanes == mask ? builder_.getTrue() : builder_.any(exit.lanes),
                    [&] { arrive(*exit.block, exit.lanes); });
    }
  }

  void emit_round(BasicBlock& block, Value* mask) {
    for (llvm::PHINode& phi : block.phis()) emitter_.define(phi, arrived_at(phi));
    emitter_.emit(block, mask);
    for (BasicBlock* child : nodes_[&block].children) expect(*child);
    if (auto* branch = llvm::dyn_cast<llvm::BranchInst>(block.getTerminator()))
      emit_branch(*branch, mask);
    for (BasicBlock* child : nodes_[&block].children) emit_child(*child, mask);
  }

  /// Has up to three stages: while the mask is full, while it has many lanes, and scalar code.
  void emit_divergent_loop(const llvm::Loop& loop, Value* mask, unsigned stragglers) {
    const auto has_many = [&](Value* lanes) {
      return builder_.CreateICmpUGT(
          builder_.CreateUnaryIntrinsic(llvm::Intrinsic::ctpop, builder_.bits_of(lanes)),
          builder_.getInt32(stragglers));
    };
    BasicBlock& header = *loop.getHeader();
    const Arrival outside = nodes_[&header].arrival;
    Value* staying = make_cleared_cell(builder_.empty_mask());
    // Gives the lanes that want a round after the loop has ended.
    const auto repeat = [&](bool while_full) {
      nodes_[&header].arrival = {.lanes = staying};
      BasicBlock* top = builder_.make_block("loop");
      builder_.CreateBr(top);
      builder_.SetInsertPoint(top);
      Value* lanes = while_full ? builder_.full_mask() : load_mask(staying);
      builder_.CreateStore(builder_.empty_mask(), staying);
      emit_round(header, lanes);
      lanes = load_mask(staying);
      BasicBlock* end = builder_.make_block("loop_end");
      builder_.CreateCondBr(while_full ? builder_.all(lanes) : has_many(lanes), top, end);
      builder_.SetInsertPoint(end);
      return lanes;
    };
    std::size_t size = 0;
    for (const BasicBlock* block : loop.blocks()) size += block->size();
    if (builder_.is_full(mask) && may_copy(size)) {
      builder_.when(has_many(repeat(true)), [&] { repeat(false); });
    } else {
      builder_.CreateStore(mask, staying);
      builder_.when(stragglers != 0 ? has_many(mask) : builder_.getTrue(), [&] { repeat(false); });
    }
    if (stragglers != 0) {
      Value* rest = load_mask(staying);
      builder_.when(builder_.any(rest), [&] { emit_lane_by_lane(loop, rest); });
    }
    nodes_[&header].arrival = outside;
  }

  bool may_copy(std::size_t size) {
    if (size > std::min(allowance_, largest_copy)) return false;
    allowance_ -= size;
    return true;
  }

  /// `if (index == 0)` and its like.
  bool picks_few_lanes(const BasicBlock& block) const {
    const BasicBlock* from = block.getSinglePredecessor();
    const auto* branch = from ? llvm::dyn_cast<llvm::BranchInst>(from->getTerminator()) : nullptr;
    const auto* test = branch && branch->isConditional()
                           ? llvm::dyn_cast<llvm::ICmpInst>(branch->getCondition())
                           : nullptr;
    return test && test->getPredicate() == llvm::CmpInst::ICMP_EQ &&
           branch->getSuccessor(0) == &block;
  }

  void emit_child(BasicBlock& block, Value* parent_mask) {
    const Node& node = nodes_[&block];
    const Arrival arrival = node.arrival;
    if (arrival.jump) {
      BasicBlock* past = builder_.make_block("past");
      builder_.CreateBr(past);
      builder_.SetInsertPoint(arrival.jump);
      emit_tree(block, parent_mask);
      builder_.CreateBr(past);
      builder_.SetInsertPoint(past);
    } else if (arrival.flag) {
      builder_.when(builder_.CreateLoad(builder_.getInt1Ty(), arrival.flag),
                    [&] { emit_tree(block, parent_mask); });
    } else {
      Value* mask = load_mask(arrival.lanes);
      const bool copies = builder_.is_full(parent_mask) && node.gains_by_full_mask &&
                          !picks_few_lanes(block) && may_copy(node.size);
      builder_.branch(
          copies ? builder_.all(mask) : builder_.getFalse(),
          [&] { return emit_tree(block, builder_.full_mask()), Values(); },
          [&] {
            return builder_.when(builder_.any(mask), [&] { emit_tree(block, mask); }), Values();
          });
    }
  }

  void emit_branch(llvm::BranchInst& branch, Value* mask) {
    BasicBlock& from = *branch.getParent();
    if (branch.isUnconditional()) return take_edge(from, *branch.getSuccessor(0), mask);
    const Lanes condition = emitter_.lanes_of(*branch.getCondition());
    if (!control_.has_divergent_branch(from)) {
      const auto side = [&](unsigned index) {
        return take_edge(from, *branch.getSuccessor(index), mask), Values();
      };
      builder_.branch(condition.heads[0], [&] { return side(0); }, [&] { return side(1); });
      return;
    }
    Value* taken = builder_.vector_of(condition);
    for (const auto& [to, wanted] :
         {std::pair(branch.getSuccessor(0), taken),
          std::pair(branch.getSuccessor(1), builder_.CreateNot(taken))}) {
      Value* lanes = builder_.restrict_mask(mask, wanted);
      // Most rounds of a loop see no lane leave, and need not blend its results.
      const llvm::Loop* loop = control_.loops().getLoopFor(&from);
      const bool leaves = loop && !loop->contains(to) &&
                          llvm::hasNItemsOrMore(to->phis(), most_blends_without_branch + 1);
      builder_.when(leaves ? builder_.any(lanes) : builder_.getTrue(),
                    [&, to = to] { take_edge(from, *to, lanes); });
    }
  }

  void take_edge(BasicBlock& from, BasicBlock& to, Value* mask) {
    for (llvm::PHINode& phi : to.phis()) {
      Value* incoming = phi.getIncomingValueForBlock(&from);
      if (llvm::isa<llvm::UndefValue>(incoming)) continue;
      const Values parts =
          builder_.reshape(emitter_.lanes_of(*incoming), shapes_.shape_of(phi)).parts();
      for (auto [cell, part] : llvm::zip_equal(cells_[&phi], parts)) {
        builder_.CreateStore(control_.is_join(to)
                                 ? blend(mask, part, builder_.CreateLoad(part->getType(), cell))
                                 : part,
                             cell);
      }
    }
    arrive(to, mask);
  }

  void arrive(BasicBlock& to, Value* mask) {
    const Arrival& arrival = nodes_[&to].arrival;
    if (arrival.lanes)
      builder_.CreateStore(builder_.CreateOr(load_mask(arrival.lanes), mask), arrival.lanes);
    if (arrival.flag) builder_.CreateStore(builder_.getTrue(), arrival.flag);
    if (arrival.jump) {
      builder_.CreateBr(arrival.jump);
      builder_.SetInsertPoint(builder_.make_block("unreached"));
    }
  }

  Value* blend(Value* mask, Value* fresh, Value* old) {
    if (!fresh->getType()->isStructTy()) return builder_.CreateSelect(mask, fresh, old);
    for (unsigned field = 0; field < fresh->getType()->getStructNumElements(); ++field) {
      Value* blended = blend(mask, builder_.CreateExtractValue(fresh, field),
                             builder_.CreateExtractValue(old, field));
      old = builder_.CreateInsertValue(old, blended, field);
    }
    return old;
  }

  WarpBuilder& builder_;
  BlockEmitter& emitter_;
  const ShapeAnalysis& shapes_;
  const ControlDivergence& control_;
  std::unordered_map<const BasicBlock*, Node> nodes_;
  llvm::DenseMap<const llvm::PHINode*, llvm::SmallVector<llvm::AllocaInst*, 2>> cells_;
  std::size_t allowance_;
};

/// Scatters count too.
std::ptrdiff_t count_gathers(const llvm::Function& step, const ShapeAnalysis& shapes) {
  return llvm::count_if(llvm::instructions(step), [&](const llvm::Instruction& instruction) {
    const Value* address = llvm::getLoadStorePointerOperand(&instruction);
    return address && shapes.shape_of(*address).is_varying();
  });
}

/// Whether some lanes of a warp may finish while others stop at a cut.
bool loses_lanes(const llvm::Function& step, const ControlDivergence& control) {
  return llvm::any_of(llvm::instructions(step), [&](const llvm::Instruction& instruction) {
    const std::optional<SlotAccess> access = slot_access_of(instruction);
    return access && access->saved && access->slot == resume_slot &&
           control.is_under_divergence(*instruction.getParent());
  });
}

}  // namespace

std::uint64_t vectorise(const StepFunction& step, const ShapeAnalysis& shapes,
                        llvm::ArrayRef<llvm::Type*> slots, unsigned vector_bits) {
  llvm::Function& thread = *step.function;
  llvm::LLVMContext& context = thread.getContext();
  auto parameters = llvm::to_vector(thread.getFunctionType()->params());
  parameters.push_back(llvm::Type::getInt32Ty(context));
  auto* type = llvm::FunctionType::get(llvm::Type::getInt64Ty(context), parameters, false);
  auto* warp = llvm::Function::Create(type, llvm::Function::ExternalLinkage, "cw_step_warp",
                                      thread.getParent());
  warp->setAttributes(thread.getAttributes());

  WarpBuilder builder(BasicBlock::Create(context, "entry", warp), vector_bits);
  const std::ptrdiff_t gathers = count_gathers(thread, shapes);
  builder.is_terse = gathers > most_fast_gathers;
  builder.tries_windows = gathers <= most_windows;
  BlockEmitter emitter(builder, shapes, thread, slots);
  Vectoriser vectoriser(builder, emitter, shapes);
  Value* mask = builder.CreateBitCast(warp->getArg(step_lane), builder.full_mask()->getType());
  Value* is_full = builder.all(mask);
  if (step.threads && *step.threads < warp_size) is_full = builder.getFalse();
  if (step.threads && *step.threads % warp_size == 0 && !loses_lanes(thread, shapes.control()))
    is_full = builder.getTrue();
  const auto emit_under = [&](Value* lanes) {
    return vectoriser.emit_tree(thread.getEntryBlock(), lanes), Values();
  };
  builder.branch(
      is_full, [&] { return emit_under(builder.full_mask()); }, [&] { return emit_under(mask); });
  builder.CreateRet(emitter.stop());
  llvm::removeUnreachableBlocks(*warp);
  return emitter.context_bytes();
}

}  // namespace crosswarp::compiler::cpu
