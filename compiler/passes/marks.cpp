// The calls by which checked code reports to the checker.
#include "compiler/passes/marks.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

namespace crosswarp::compiler {

llvm::CallInst* call_mark(llvm::IRBuilderBase& builder, llvm::ArrayRef<llvm::Value*> operands) {
  llvm::PointerType* pointer = builder.getPtrTy();
  llvm::FunctionCallee check = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
      check_function, pointer, pointer, pointer, builder.getInt32Ty(), builder.getInt32Ty());
  llvm::cast<llvm::Function>(check.getCallee())->setDoesNotThrow();
  return builder.CreateCall(check, operands);
}

llvm::CallInst* call_notice(llvm::IRBuilderBase& builder, Notice notice,
                            llvm::ArrayRef<llvm::Value*> numbers, llvm::Value* site) {
  const auto operand = [&](std::size_t index) {
    return builder.CreateIntToPtr(index < numbers.size() ? numbers[index] : builder.getInt64(0),
                                  builder.getPtrTy());
  };
  return call_mark(builder,
                   {operand(0), operand(1), builder.getInt32(static_cast<std::uint32_t>(notice)),
                    site ? site : builder.getInt32(0)});
}

llvm::CallInst* mark_of(llvm::Value& address) {
  auto* call = llvm::dyn_cast<llvm::CallInst>(address.stripPointerCasts());
  return call && call->getCalledOperand()->getName() == check_function ? call : nullptr;
}

}  // namespace crosswarp::compiler
