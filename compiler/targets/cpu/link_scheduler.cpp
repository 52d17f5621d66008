// Joins a step function with the loops that call it.
#include "compiler/targets/cpu/link_scheduler.hpp"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <array>
#include <bit>

#include "compiler/failure.hpp"
#include "compiler/passes/run_passes.hpp"
#include "embedded/cpu_bitcode.hpp"

namespace crosswarp::compiler::cpu {
namespace {

void inline_all(llvm::Module& module) {
  for (llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    // A callee is inlined only if its caller's machine can run it.
    for (const char* name : {"target-cpu", "target-features", "tune-cpu"})
      function.removeFnAttr(name);
    if (function.hasInternalLinkage() && !function.hasFnAttribute(llvm::Attribute::NoInline)) {
      function.addFnAttr(llvm::Attribute::AlwaysInline);
    }
  }
  run_passes(module, "globaldce,function(sroa,instsimplify,simplifycfg),always-inline,globaldce");
}

/// Gives each piece a loop over warps of its own, in which nothing is left of the choice between
/// pieces. Pieces that share their code would be copied many times over, and so share the loop too.
void define_sweeps(llvm::Module& module, std::uint64_t cuts) {
  llvm::Function& sweep = *module.getFunction("cw_sweep");
  llvm::Function& chooser = *module.getFunction("cw_sweep_piece");
  const unsigned allowance = 2 * sweep.getInstructionCount() + 100 * cuts;
  llvm::IRBuilder<> builder(llvm::BasicBlock::Create(module.getContext(), "", &chooser));
  llvm::BasicBlock* other = llvm::BasicBlock::Create(module.getContext(), "", &chooser);
  llvm::SwitchInst* choice = builder.CreateSwitch(chooser.getArg(1), other);
  const auto add_sweep = [&](llvm::BasicBlock* block, llvm::Value* piece) {
    builder.SetInsertPoint(block);
    llvm::CallInst* call = builder.CreateCall(&sweep, {chooser.getArg(0), piece});
    builder.CreateRetVoid();
    llvm::InlineFunctionInfo info;
    llvm::InlineFunction(*call, info);
  };
  for (unsigned piece = 0; piece < cuts; ++piece) {
    if (chooser.getInstructionCount() > allowance) return add_sweep(other, chooser.getArg(1));
    llvm::BasicBlock* block = llvm::BasicBlock::Create(module.getContext(), "", &chooser);
    choice->addCase(builder.getInt32(piece), block);
    add_sweep(block, builder.getInt32(piece));
  }
  add_sweep(other, builder.getInt32(cuts));
}

}  // namespace

void link_scheduler(llvm::Module& module, llvm::StringRef name, const Plan& plan,
                    llvm::StringRef entry) {
  const llvm::MemoryBufferRef bitcode(embedded::cpu_bitcode().at("schedulers.bc"), "schedulers");
  std::unique_ptr<llvm::Module> schedulers =
      llvm::cantFail(llvm::parseBitcodeFile(bitcode, module.getContext()));
  module.setTargetTriple(schedulers->getTargetTriple());
  module.setDataLayout(schedulers->getDataLayout());
  for (llvm::NamedMDNode& node : llvm::make_early_inc_range(module.named_metadata())) {
    if (node.getName() != "llvm.dbg.cu") node.eraseFromParent();
  }
  if (llvm::Linker::linkModules(module, std::move(schedulers)))
    internal_error("the scheduler does not link");

  llvm::GlobalVariable& constants = *module.getGlobalVariable("cw_plan");
  llvm::SmallVector<llvm::Constant*> fields;
  for (const std::uint64_t field :
       std::bit_cast<std::array<std::uint64_t, sizeof plan / 8>>(plan)) {
    fields.push_back(llvm::ConstantInt::get(llvm::Type::getInt64Ty(module.getContext()), field));
  }
  constants.setConstant(true);
  constants.setInitializer(
      llvm::ConstantStruct::get(llvm::cast<llvm::StructType>(constants.getValueType()), fields));

  llvm::Function* scheduler = module.getFunction(name);
  scheduler->setName(entry);
  const bool sweeps = name == "cw_run_warps" && plan.cuts != 0;
  for (llvm::GlobalObject& object : module.global_objects()) {
    object.setComdat(nullptr);
    if (&object == scheduler || object.isDeclaration()) continue;
    if (sweeps && object.getName() == "cw_sweep") continue;
    object.setLinkage(llvm::GlobalValue::InternalLinkage);
  }
  inline_all(module);
  if (!sweeps) return;
  define_sweeps(module, plan.cuts);
  for (const char* function : {"cw_sweep", "cw_sweep_piece"}) {
    module.getFunction(function)->setLinkage(llvm::GlobalValue::InternalLinkage);
  }
  inline_all(module);
}

}  // namespace crosswarp::compiler::cpu
