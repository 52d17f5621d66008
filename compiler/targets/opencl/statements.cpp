// Writes the body of a function as statements of OpenCL C.
#include "compiler/targets/opencl/statements.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/Instructions.h>

#include "compiler/failure.hpp"
#include "compiler/targets/opencl/c_types.hpp"
#include "compiler/targets/opencl/control_flow.hpp"
#include "compiler/targets/opencl/expressions.hpp"

namespace crosswarp::compiler::opencl {
namespace {

using llvm::BasicBlock;
using llvm::Instruction;
using Statements = std::vector<std::string>;

/// The text of inline assembly as C had it, in quotes.
std::string assembly_literal(llvm::StringRef text) {
  constexpr std::pair<llvm::StringLiteral, llvm::StringLiteral> spellings[] = {
      {"$$", "$"}, {"${:uid}", "%="}, {"$(", "{"},    {"$)", "}"},   {"$|", "|"},   {"%", "%%"},
      {"$", "%"},  {"\\", "\\\\"},    {"\"", "\\\""}, {"\n", "\\n"}, {"\t", "\\t"}, {"\r", "\\r"},
  };
  std::string literal = "\"";
  while (!text.empty()) {
    const auto* found = llvm::find_if(
        spellings, [&](const auto& spelling) { return text.consume_front(spelling.first); });
    if (found == std::end(spellings)) {
      literal += text.front();
      text = text.drop_front();
    } else {
      literal += found->second;
    }
  }
  return literal + "\"";
}

class StatementWriter {
 public:
  StatementWriter(llvm::Function& function, Expressions& expressions)
      : function_(function),
        expressions_(expressions),
        dominators_(function),
        loops_(dominators_) {}

  Body run() {
    const std::string flow = write_control_flow(
        function_, dominators_, loops_, [this](const BasicBlock& block) { return text_of(block); });
    for (const std::string& declaration : declarations_) body_.text += "  " + declaration + ";\n";
    body_.text += flow;
    return std::move(body_);
  }

 private:
  /// Whether a use lies outside the braces of the loop that computes `value`.
  bool outlives_loop(const Instruction& value) const {
    const llvm::Loop* loop = loops_.getLoopFor(value.getParent());
    return loop && llvm::any_of(value.uses(), [&](const llvm::Use& use) {
             return !loop->contains(block_of(use));
           });
  }

  std::string declaration_of(const llvm::Value& value) {
    return c_type(*value.getType()) + " " + expressions_.name(value);
  }

  void declare_storage(const llvm::AllocaInst& slot) {
    const std::string name = expressions_.name(slot);
    if (is_variable(slot)) {
      body_.variables.push_back(c_type(*slot.getAllocatedType()) + " " + name);
    } else {
      const std::uint64_t size = *slot.getAllocationSize(slot.getDataLayout());
      body_.arrays.push_back(c_bytes(name, size, slot.getAlign().value()));
      body_.array_bytes += size;
    }
  }

  std::string assembly(const llvm::CallInst& call) {
    const auto& code = llvm::cast<llvm::InlineAsm>(*call.getCalledOperand());
    const auto* results = llvm::dyn_cast<llvm::StructType>(call.getType());
    Statements outputs;
    Statements inputs;
    std::string clobbers;
    for (const llvm::InlineAsm::ConstraintInfo& constraint : code.ParseConstraints()) {
      const std::string letters = llvm::join(constraint.Codes, "");
      if (constraint.isIndirect) refuse(call, "a memory operand of inline PTX");
      if (constraint.Type == llvm::InlineAsm::isOutput) {
        const unsigned index = outputs.size();
        const std::string name =
            expressions_.name(call) + (results ? "_" + std::to_string(index) : "");
        declarations_.push_back(
            c_type(*(results ? results->getElementType(index) : call.getType())) + " " + name);
        outputs.push_back((constraint.isEarlyClobber ? "\"=&" : "\"=") + letters + "\"(" + name +
                          ")");
      } else if (constraint.Type == llvm::InlineAsm::isInput) {
        const llvm::Value& input = *call.getArgOperand(inputs.size());
        inputs.push_back("\"" + letters + "\"((" + c_type(*input.getType()) + ")" +
                         grouped(expressions_.operand(input)) + ")");
      } else if (letters == "{memory}") {
        clobbers = " : \"memory\"";
      }
    }
    return (code.hasSideEffects() ? "__asm__ volatile(" : "__asm__(") +
           assembly_literal(code.getAsmString()) + " : " + llvm::join(outputs, ", ") + " : " +
           llvm::join(inputs, ", ") + clobbers + ");";
  }

  std::string statement(const Instruction& instruction) {
    if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) {
      return expressions_.place(*store) + " = " + expressions_.operand(*store->getValueOperand()) +
             ";";
    }
    const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    if (call && call->isInlineAsm()) return assembly(*call);
    const std::string value = expressions_.definition(instruction) + ";";
    if (call && call->use_empty()) return value;
    if (!outlives_loop(instruction)) return declaration_of(instruction) + " = " + value;
    declarations_.push_back(declaration_of(instruction));
    return expressions_.name(instruction) + " = " + value;
  }

  bool reads_earlier_phi(const llvm::Value& source, const llvm::PHINode& phi) const {
    const auto* instruction = llvm::dyn_cast<Instruction>(&source);
    if (!instruction) return false;
    if (llvm::isa<llvm::PHINode>(source)) {
      return instruction->getParent() == phi.getParent() && instruction->comesBefore(&phi);
    }
    return expressions_.is_folded(*instruction) &&
           llvm::any_of(instruction->operand_values(),
                        [&](const llvm::Value* part) { return reads_earlier_phi(*part, phi); });
  }

  /// The phis of a block all change at once, so one that another still needs is set aside first.
  Statements copies(const BasicBlock& from, const BasicBlock& to) {
    Statements aside;
    Statements statements;
    for (const llvm::PHINode& phi : to.phis()) {
      const llvm::Value& source = *phi.getIncomingValueForBlock(&from);
      if (&source == &phi) continue;
      std::string value = expressions_.operand(source);
      if (reads_earlier_phi(source, phi)) {
        const std::string name = "held" + std::to_string(++held_);
        aside.push_back(c_type(*phi.getType()) + " " + name + " = " + value + ";");
        value = name;
      }
      statements.push_back(expressions_.name(phi) + " = " + value + ";");
    }
    llvm::append_range(aside, statements);
    return aside;
  }

  BlockText text_of(const BasicBlock& block) {
    BlockText text;
    for (const Instruction& instruction : block) {
      if (const auto* slot = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) {
        declare_storage(*slot);
      } else if (llvm::isa<llvm::PHINode>(instruction)) {
        declarations_.push_back(declaration_of(instruction));
      } else if (!instruction.isTerminator() && !expressions_.is_folded(instruction)) {
        text.statements.push_back(statement(instruction));
      }
    }
    if (const auto* branch = llvm::dyn_cast<llvm::BranchInst>(block.getTerminator())) {
      if (branch->isConditional()) {
        const llvm::Value& condition = *branch->getCondition();
        text.conditions = {expressions_.operand(condition), expressions_.negation(condition)};
      }
      for (unsigned side = 0; side < branch->getNumSuccessors(); ++side) {
        text.on_edge.at(side) = copies(block, *branch->getSuccessor(side));
      }
    }
    return text;
  }

  llvm::Function& function_;
  Expressions& expressions_;
  llvm::DominatorTree dominators_;
  llvm::LoopInfo loops_;
  Body body_;
  Statements declarations_;
  unsigned held_ = 0;
};

}  // namespace

Body write_body(llvm::Function& function, Expressions& expressions) {
  return StatementWriter(function, expressions).run();
}

}  // namespace crosswarp::compiler::opencl
