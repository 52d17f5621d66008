// Reads launch bounds, and keeps the places of variables.
#include "compiler/passes/annotations.hpp"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>

namespace crosswarp::compiler {
namespace {

constexpr llvm::StringLiteral offset_attribute = "crosswarp-offset";

std::string bytes_of(llvm::Constant& value, const llvm::DataLayout& layout) {
  if (value.isNullValue() || llvm::isa<llvm::UndefValue>(value)) return "";
  std::string bytes(layout.getTypeAllocSize(value.getType()), '\0');
  llvm::Type* byte = llvm::Type::getInt8Ty(value.getContext());
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    const auto* folded = llvm::dyn_cast_or_null<llvm::ConstantInt>(
        llvm::ConstantFoldLoadFromConst(&value, byte, llvm::APInt(64, at), layout));
    if (folded) bytes[at] = static_cast<char>(folded->getZExtValue());
  }
  bytes.erase(bytes.find_last_not_of('\0') + 1);
  return bytes;
}

}  // namespace

bool is_opencl_c(const llvm::Module& module) {
  return module.getNamedMetadata("opencl.ocl.version") != nullptr;
}

LaunchBounds launch_bounds_of(const llvm::Function& kernel) {
  LaunchBounds bounds;
  const llvm::NamedMDNode* annotations = kernel.getParent()->getNamedMetadata("nvvm.annotations");
  if (!annotations) return bounds;
  for (const llvm::MDNode* node : annotations->operands()) {
    if (llvm::mdconst::dyn_extract_or_null<llvm::Function>(node->getOperand(0)) != &kernel)
      continue;
    const llvm::StringRef key = llvm::cast<llvm::MDString>(node->getOperand(1))->getString();
    const auto* value = llvm::mdconst::extract<llvm::ConstantInt>(node->getOperand(2));
    if (key == "maxntidx") bounds.max_threads = value->getZExtValue();
    if (key == "minctasm") bounds.min_blocks = value->getZExtValue();
  }
  return bounds;
}

std::string place_variable(llvm::GlobalVariable& variable, std::uint64_t offset) {
  if (!variable.hasInitializer()) return "";
  llvm::Constant& initial = *variable.getInitializer();
  // The host may change it at any time, so nothing may be concluded from its first value.
  variable.setConstant(false);
  variable.setExternallyInitialized(true);
  variable.setLinkage(llvm::GlobalValue::ExternalLinkage);
  if (initial.needsRelocation()) return "";
  variable.addAttribute(offset_attribute, std::to_string(offset));
  return bytes_of(initial, variable.getDataLayout());
}

std::optional<std::uint64_t> offset_of_variable(const llvm::GlobalVariable& variable) {
  if (!variable.hasAttribute(offset_attribute)) return std::nullopt;
  return std::stoull(variable.getAttribute(offset_attribute).getValueAsString().str());
}

}  // namespace crosswarp::compiler
