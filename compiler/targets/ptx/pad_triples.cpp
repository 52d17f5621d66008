// Rebuilds the initialisers that hold vectors of three.
#include "compiler/targets/ptx/pad_triples.hpp"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>

namespace crosswarp::compiler {
namespace {

bool holds_triple(const llvm::Type* type) {
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
  return vector ? vector->getNumElements() == 3 : llvm::any_of(type->subtypes(), holds_triple);
}

llvm::Constant* with_padded_triples(llvm::Constant* value) {
  llvm::Type* type = value->getType();
  if (!holds_triple(type)) return value;
  llvm::SmallVector<llvm::Constant*> parts;
  while (llvm::Constant* part = value->getAggregateElement(parts.size())) {
    parts.push_back(with_padded_triples(part));
  }
  if (parts.empty()) return value;
  if (const auto* record = llvm::dyn_cast<llvm::StructType>(type)) {
    return llvm::ConstantStruct::getAnon(parts, record->isPacked());
  }
  if (type->isArrayTy()) {
    return llvm::ConstantArray::get(llvm::ArrayType::get(parts[0]->getType(), parts.size()), parts);
  }
  parts.push_back(llvm::Constant::getNullValue(type->getScalarType()));
  return llvm::ConstantVector::get(parts);
}

}  // namespace

void pad_triples(llvm::Module& module) {
  for (llvm::GlobalVariable& table : llvm::make_early_inc_range(module.globals())) {
    if (!table.hasInitializer() || !holds_triple(table.getValueType())) continue;
    llvm::Constant* contents = table.getInitializer();
    if (llvm::isa<llvm::UndefValue>(contents) || contents->isNullValue()) continue;
    contents = with_padded_triples(contents);
    auto* padded = new llvm::GlobalVariable(
        module, contents->getType(), table.isConstant(), table.getLinkage(), contents, "", &table,
        llvm::GlobalValue::NotThreadLocal, table.getAddressSpace());
    padded->copyAttributesFrom(&table);
    padded->takeName(&table);
    table.replaceAllUsesWith(padded);
    table.eraseFromParent();
  }
}

}  // namespace crosswarp::compiler
