// Turns values of the IR into expressions of OpenCL C.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/StringRef.h>

#include <map>
#include <string>

namespace llvm {
class BasicBlock;
class Function;
class GetElementPtrInst;
class InsertElementInst;
class Instruction;
class Use;
class Value;
}  // namespace llvm

namespace crosswarp::compiler::opencl {

/// Whether `value` is an alloca that is only loaded and stored whole, and so is a plain C variable.
bool is_variable(const llvm::Value& value);

/// The block that needs the value: for a phi, the one at whose end it is copied.
const llvm::BasicBlock* block_of(const llvm::Use& use);

/// `expression` in a form that an operator can take as its operand.
std::string grouped(const std::string& expression);

/// Names the values of one function, and folds those that are pure and used once into their user.
class Expressions {
 public:
  /// The names of read-only data start with `entry`. Allocas are written behind `frame`, such as
  /// "state->".
  Expressions(const llvm::Function& function, std::string entry, std::string frame);

  /// An identifier that nothing else has, and that no keyword or builtin of OpenCL C can be.
  std::string name(const llvm::Value& value);

  /// Whether `instruction` is written where it is used, and has no statement of its own.
  bool is_folded(const llvm::Instruction& instruction) const;

  /// What a user of `value` writes.
  std::string operand(const llvm::Value& value);

  /// What is true where `condition` is false.
  std::string negation(const llvm::Value& condition);

  /// What computes `instruction`.
  std::string definition(const llvm::Instruction& instruction);

  /// The place that a load or store accesses.
  std::string place(const llvm::Instruction& access);

  /// The declarations of the types that `place` has named so far, by name.
  const std::map<std::string, std::string>& access_types() const { return access_types_; }

 private:
  void choose_folded(const llvm::BasicBlock& block);
  std::string as_unsigned(const llvm::Value& value);
  std::string as_signed(const llvm::Value& value);
  std::string expand(llvm::StringRef pattern, const llvm::Instruction& instruction);
  std::string address(const llvm::GetElementPtrInst& step);
  std::string vector(const llvm::InsertElementInst& last);

  std::string entry_;
  std::string frame_;
  llvm::DenseMap<const llvm::Value*, std::string> names_;
  llvm::DenseSet<const llvm::Value*> variables_;
  llvm::DenseSet<const llvm::Value*> folded_;
  std::map<std::string, std::string> access_types_;
};

}  // namespace crosswarp::compiler::opencl
