// Finds recursion, indirect calls, undefined symbols and the like.
#include "compiler/passes/refuse_unsupported.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include "compiler/failure.hpp"
#include "compiler/passes/annotations.hpp"
#include "compiler/passes/primitives.hpp"

namespace crosswarp::compiler {
namespace {

/// With the operators new and delete.
constexpr llvm::StringLiteral allocators[] = {"malloc", "free",   "_Znwm",   "_Znam",
                                              "_ZdlPv", "_ZdaPv", "_ZdlPvm", "_ZdaPvm"};

std::string readable(const llvm::Value& symbol) { return llvm::demangle(symbol.getName()); }

void check_call(const llvm::CallInst& call, const protocol::Target& target) {
  if (call.isInlineAsm()) return;
  const llvm::Function* callee = call.getCalledFunction();
  if (!callee) refuse(call, "an indirect call (through a function pointer or a virtual function)");
  const llvm::StringRef name = callee->getName();
  if (name == "__cw_unsupported") {
    llvm::StringRef feature = "this feature";
    llvm::getConstantStringInfo(call.getArgOperand(0), feature);
    refuse(call, feature);
  }
  if (name == "__translate_sampler_initializer") refuse(call, "an image's sampler");
  if (llvm::is_contained(allocators, name))
    refuse(call, "device malloc (" + readable(*callee) + ")");
  if (!callee->isDeclaration()) {
    refuse(call, (callee->isVarArg() ? "a variadic function (" : "recursion (") +
                     readable(*callee) + ")");
  }
  if (callee->isTargetIntrinsic() && target.kind != protocol::TargetKind::ptx) {
    refuse(call, "NVIDIA's builtin " + name);
  }
  if (!callee->isIntrinsic() && !name.starts_with("__cw_") && name != "printf") {
    refuse(call, "the definition of the function " + readable(*callee));
  }
}

void check_constant(const llvm::Constant& constant, const llvm::Instruction& user,
                    llvm::SmallPtrSetImpl<const llvm::Constant*>& seen) {
  if (llvm::isa<llvm::ConstantData>(constant) || !seen.insert(&constant).second) return;
  if (llvm::isa<llvm::Function, llvm::BlockAddress>(constant)) {
    refuse(user, "a function pointer (to " + readable(constant) + ")");
  }
  const auto* global = llvm::dyn_cast<llvm::GlobalVariable>(&constant);
  if (global && global->getAddressSpace() != shared_space && !offset_of_variable(*global)) {
    const std::string name = readable(*global);
    if (global->isDeclaration()) refuse(user, "the definition of the variable " + name);
    if (!global->isConstant()) {
      refuse(user, global->getInitializer()->needsRelocation()
                       ? "a variable that is initialised with an address (" + name + ")"
                       : "a writable variable in a template (" + name + ")");
    }
  }
  for (const llvm::Value* part : constant.operands()) {
    check_constant(*llvm::cast<llvm::Constant>(part), user, seen);
  }
}

}  // namespace

void refuse_unsupported(const llvm::Function& kernel, const protocol::Target& target) {
  for (const llvm::Instruction& instruction : llvm::instructions(kernel)) {
    if (const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction)) check_call(*call, target);
  }
  llvm::SmallPtrSet<const llvm::Constant*, 16> seen;
  for (const llvm::Instruction& instruction : llvm::instructions(kernel)) {
    const auto* local = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
    if (local && !local->isStaticAlloca()) refuse(instruction, "an array of variable length");
    if (instruction.getType()->getScalarType()->is16bitFPTy()) {
      refuse(instruction, "the compiler's own 16-bit floating-point type");
    }
    const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    for (const llvm::Value* operand : call ? call->args() : instruction.operands()) {
      if (const auto* constant = llvm::dyn_cast<llvm::Constant>(operand)) {
        check_constant(*constant, instruction, seen);
      }
    }
  }
}

}  // namespace crosswarp::compiler
