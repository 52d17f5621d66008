// Finds the stretch of the variables that a kernel reads at fixed places.
#include "compiler/targets/ptx/constant_bank.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include "compiler/passes/primitives.hpp"

namespace crosswarp::compiler {
namespace {

constexpr std::int64_t bank_bytes = 64 * 1024;
constexpr std::int64_t bank_alignment = 16;

}  // namespace

void use_constant_bank(llvm::Argument& variables) {
  llvm::Function& kernel = *variables.getParent();
  const llvm::DataLayout& layout = kernel.getDataLayout();
  std::vector<std::pair<llvm::LoadInst*, std::int64_t>> loads;
  std::int64_t begin = std::numeric_limits<std::int64_t>::max();
  std::int64_t end = 0;
  for (llvm::Instruction& instruction : llvm::instructions(kernel)) {
    auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
    std::int64_t offset = 0;
    if (!load || !load->hasMetadata(llvm::LLVMContext::MD_invariant_load) ||
        llvm::GetPointerBaseWithConstantOffset(load->getPointerOperand(), offset, layout) !=
            &variables) {
      continue;
    }
    loads.emplace_back(load, offset);
    begin = std::min(begin, offset & -bank_alignment);
    end = std::max<std::int64_t>(end, offset + layout.getTypeStoreSize(load->getType()));
  }
  if (loads.empty() || begin < 0 || end - begin > bank_bytes) return;

  llvm::IRBuilder<> builder(kernel.getContext());
  auto* type = llvm::ArrayType::get(builder.getInt8Ty(), end - begin);
  auto* bank = new llvm::GlobalVariable(
      *kernel.getParent(), type, false, llvm::GlobalValue::ExternalLinkage,
      llvm::Constant::getNullValue(type), kernel.getName() + "_constants_at_" + llvm::Twine(begin),
      nullptr, llvm::GlobalValue::NotThreadLocal, constant_space, /*isExternallyInitialized=*/true);
  bank->setAlignment(llvm::Align(bank_alignment));
  for (const auto& [load, offset] : loads) {
    load->setOperand(0, builder.CreateInBoundsPtrAdd(bank, builder.getInt64(offset - begin)));
    load->setMetadata(llvm::LLVMContext::MD_invariant_load, nullptr);
  }
}

}  // namespace crosswarp::compiler
