// Joins a step function with the loops that call it.
#include "compiler/targets/cpu/link_scheduler.hpp"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>
#include <llvm/Linker/Linker.h>

#include <array>
#include <bit>

#include "compiler/failure.hpp"
#include "embedded/cpu_schedulers.hpp"

namespace crosswarp::compiler::cpu {

void link_scheduler(llvm::Module& module, llvm::StringRef name, const Plan& plan,
                    llvm::StringRef entry) {
  const llvm::MemoryBufferRef bitcode(embedded::cpu_schedulers().begin()->second, "schedulers");
  std::unique_ptr<llvm::Module> schedulers =
      llvm::cantFail(llvm::parseBitcodeFile(bitcode, module.getContext()));
  module.setTargetTriple(schedulers->getTargetTriple());
  module.setDataLayout(schedulers->getDataLayout());
  for (llvm::NamedMDNode& node : llvm::make_early_inc_range(module.named_metadata()))
    node.eraseFromParent();
  if (llvm::Linker::linkModules(module, std::move(schedulers)))
    internal_error("the scheduler does not link");

  llvm::GlobalVariable& constants = *module.getGlobalVariable("cw_plan");
  llvm::SmallVector<llvm::Constant*> fields;
  for (const std::uint64_t field :
       std::bit_cast<std::array<std::uint64_t, sizeof plan / 8>>(plan)) {
    fields.push_back(llvm::ConstantInt::get(llvm::Type::getInt64Ty(module.getContext()), field));
  }
  constants.setInitializer(
      llvm::ConstantStruct::get(llvm::cast<llvm::StructType>(constants.getValueType()), fields));

  llvm::Function* scheduler = module.getFunction(name);
  for (llvm::GlobalObject& object : module.global_objects()) {
    object.setComdat(nullptr);
    if (&object != scheduler && !object.isDeclaration())
      object.setLinkage(llvm::GlobalValue::InternalLinkage);
  }
  scheduler->setName(entry);
}

}  // namespace crosswarp::compiler::cpu
