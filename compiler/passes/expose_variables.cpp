// Keeps a kernel's variables where a debugger can find them.
#include "compiler/passes/expose_variables.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "compiler/failure.hpp"
#include "compiler/passes/primitives.hpp"

namespace crosswarp::compiler {
namespace {

constexpr std::pair<llvm::StringLiteral, Primitive> index_variables[] = {
    {"threadIdx", Primitive::thread_index},
    {"blockIdx", Primitive::block_index},
    {"blockDim", Primitive::block_size},
    {"gridDim", Primitive::grid_size}};

/// Cooperative groups and their like compile to code only once the optimiser has taken them apart.
bool is_library_object(llvm::AllocaInst& variable) {
  const llvm::DIType* type = llvm::findDVRDeclares(&variable).front()->getVariable()->getType();
  while (const auto* derived = llvm::dyn_cast_or_null<llvm::DIDerivedType>(type))
    type = derived->getBaseType();
  return llvm::isa_and_nonnull<llvm::DICompositeType>(type) && type->getScope() &&
         type->getFilename().starts_with(builtin_folder);
}

class Exposer {
 public:
  explicit Exposer(llvm::Function& function)
      : function_(function),
        scope_(*function.getSubprogram()),
        builder_(function.getContext()),
        debug_(*function.getParent(), false, scope_.getUnit()) {
    builder_.SetInsertPointPastAllocas(&function);
    builder_.SetCurrentDebugLocation({});
  }

  /// The code goes on using its registers, and also writes each new value to a copy.
  void copy_scalar(llvm::AllocaInst& variable) {
    llvm::AllocaInst* copy = make_place(variable.getAllocatedType());
    for (llvm::User* user : variable.users()) {
      if (auto* store = llvm::dyn_cast<llvm::StoreInst>(user))
        llvm::IRBuilder<>(store).CreateStore(store->getValueOperand(), copy, true);
    }
    for (llvm::DbgVariableRecord* record : llvm::findDVRDeclares(&variable))
      record->replaceVariableLocationOp(&variable, copy);
  }

  /// Lets the address escape.
  void pin(llvm::AllocaInst& variable) {
    if (!escape_) escape_ = make_place(builder_.getPtrTy());
    builder_.CreateStore(&variable, escape_, true);
    builder_.CreateLoad(builder_.getInt8Ty(), &variable, true);
  }

  /// Gives each line an instruction that stays, for a breakpoint to stand on.
  void anchor_lines() {
    llvm::AllocaInst* anchor = make_place(builder_.getInt8Ty());
    for (llvm::BasicBlock& block : function_) {
      unsigned line = 0;
      for (llvm::Instruction& instruction :
           llvm::make_range(block.getFirstInsertionPt(), block.end())) {
        const unsigned own = instruction.getDebugLoc() ? instruction.getDebugLoc().getLine() : 0;
        if (own != 0 && std::exchange(line, own) != own)
          llvm::IRBuilder<>(&instruction).CreateStore(builder_.getInt8(0), anchor, true);
      }
    }
  }

  void add_indices() {
    llvm::DIType* number = debug_.createBasicType("unsigned int", 32, llvm::dwarf::DW_ATE_unsigned);
    llvm::SmallVector<llvm::Metadata*> axes;
    for (const char* axis : {"x", "y", "z"}) {
      axes.push_back(debug_.createMemberType(nullptr, axis, nullptr, 0, 32, 32, 32 * axes.size(),
                                             llvm::DINode::FlagZero, number));
    }
    llvm::DIType* triple =
        debug_.createStructType(nullptr, "", nullptr, 0, 96, 32, llvm::DINode::FlagZero, nullptr,
                                debug_.getOrCreateArray(axes));
    for (const auto& [name, primitive] : index_variables) {
      llvm::AllocaInst* place =
          declare(name, llvm::ArrayType::get(builder_.getInt32Ty(), 3), triple);
      pin(*place);
      for (unsigned axis = 0; axis < 3; ++axis) {
        builder_.CreateStore(call_primitive(builder_, primitive, builder_.getInt32(axis)),
                             builder_.CreateConstGEP1_32(builder_.getInt32Ty(), place, axis));
      }
    }
  }

  /// Shared arrays and the program's variables will move, so each becomes a reference.
  void add_globals() {
    llvm::SetVector<llvm::GlobalVariable*> globals;
    for (llvm::Instruction& instruction : llvm::instructions(function_)) {
      for (llvm::Value* operand : instruction.operand_values()) {
        if (auto* global =
                llvm::dyn_cast<llvm::GlobalVariable>(operand->stripInBoundsConstantOffsets()))
          globals.insert(global);
      }
    }
    for (llvm::GlobalVariable* global : globals) {
      llvm::SmallVector<llvm::DIGlobalVariableExpression*, 1> described;
      global->getDebugInfo(described);
      if (described.empty() || described[0]->getVariable()->getName().empty()) continue;
      const llvm::DIGlobalVariable& variable = *described[0]->getVariable();
      llvm::DIType* reference =
          debug_.createReferenceType(llvm::dwarf::DW_TAG_reference_type, variable.getType(), 64);
      builder_.CreateStore(builder_.CreateAddrSpaceCast(global, builder_.getPtrTy()),
                           declare(variable.getName(), builder_.getPtrTy(), reference), true);
    }
  }

 private:
  llvm::AllocaInst* make_place(llvm::Type* type) {
    return llvm::IRBuilder<>(&function_.getEntryBlock().front()).CreateAlloca(type);
  }

  llvm::AllocaInst* declare(llvm::StringRef name, llvm::Type* type, llvm::DIType* described) {
    llvm::AllocaInst* place = make_place(type);
    debug_.insertDeclare(
        place,
        debug_.createAutoVariable(&scope_, name, scope_.getFile(), scope_.getLine(), described),
        debug_.createExpression(),
        llvm::DILocation::get(function_.getContext(), scope_.getLine(), 0, &scope_),
        &*builder_.GetInsertPoint());
    return place;
  }

  llvm::Function& function_;
  llvm::DISubprogram& scope_;
  llvm::IRBuilder<> builder_;
  llvm::DIBuilder debug_;
  llvm::AllocaInst* escape_ = nullptr;
};

}  // namespace

bool is_exposed(llvm::AllocaInst& place) { return !llvm::findDVRDeclares(&place).empty(); }

void expose_variables(llvm::Module& module) {
  for (llvm::Function& function : module) {
    if (function.isDeclaration() || !function.getSubprogram()) continue;
    // The debugger has no source for builtins, which so count as part of the line that calls them.
    if (function.getSubprogram()->getFilename().starts_with(builtin_folder)) {
      llvm::stripDebugInfo(function);
      continue;
    }
    Exposer exposer(function);
    llvm::SmallVector<llvm::AllocaInst*> variables;
    for (llvm::Instruction& instruction : function.getEntryBlock()) {
      auto* place = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
      if (place && is_exposed(*place)) variables.push_back(place);
    }
    for (llvm::AllocaInst* variable : variables) {
      if (llvm::isAllocaPromotable(variable)) {
        exposer.copy_scalar(*variable);
      } else if (!is_library_object(*variable)) {
        exposer.pin(*variable);
      }
    }
    exposer.anchor_lines();
    exposer.add_globals();
    exposer.add_indices();
  }
  for (llvm::DICompileUnit* unit : module.debug_compile_units()) unit->replaceGlobalVariables({});
  for (llvm::GlobalVariable& global : module.globals())
    global.eraseMetadata(llvm::LLVMContext::MD_dbg);
}

}  // namespace crosswarp::compiler
