// Links functions from libraries of bitcode.
#include "compiler/passes/link_math.hpp"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/failure.hpp"
#include "compiler/passes/portable_kernel.hpp"
#include "compiler/passes/primitives.hpp"
#include "compiler/passes/run_passes.hpp"
#include "embedded/math_libraries.hpp"

namespace crosswarp::compiler {
namespace {

std::string_view libclc() { return embedded::math_libraries().at("nvptx64--.bc"); }

std::string name_in_libclc(const llvm::Function& declaration) {
  llvm::StringRef name = declaration.getName();
  if (!name.consume_front(math_prefix)) return "";
  name = name.rsplit('_').first;
  // libclc's fast forms of the other functions call LLVM's intrinsics, which need a C library.
  if (name != "native_divide" && name != "native_recip") name.consume_front("native_");
  std::string mangled = "_Z" + std::to_string(name.size()) + name.str();
  for (const llvm::Type* type : declaration.getFunctionType()->params()) {
    mangled += type->isFloatTy() ? 'f' : type->isDoubleTy() ? 'd' : 'i';
  }
  return mangled;
}

std::unique_ptr<llvm::Module> open_library(std::string_view bitcode, const llvm::Module& user) {
  auto library =
      llvm::getLazyBitcodeModule(llvm::MemoryBufferRef(bitcode, "library"), user.getContext());
  if (!library) internal_error(llvm::toString(library.takeError()));
  (*library)->setTargetTriple(user.getTargetTriple());
  (*library)->setDataLayout(user.getDataLayout());
  while (!(*library)->named_metadata_empty()) (*library)->named_metadata_begin()->eraseFromParent();
  return std::move(*library);
}

/// Inlines `function` into all its callers. The libraries have no recursion.
void inline_everywhere(llvm::Function& function) {
  for (llvm::User* user : llvm::to_vector(function.users())) {
    llvm::InlineFunctionInfo info;
    llvm::InlineFunction(*llvm::cast<llvm::CallInst>(user), info, /*MergeAttributes=*/false,
                         nullptr,
                         /*InsertLifetime=*/false);
  }
}

void tidy_after_linking(llvm::Module& module) {
  run_passes(module, "function(sroa,early-cse,instcombine<no-verify-fixpoint>),globaldce");
  for (llvm::Function& function : module) {
    if (!function.isDeclaration()) restore_portable_form(function);
  }
}

}  // namespace

bool link_library(llvm::Module& module, std::string_view bitcode,
                  llvm::function_ref<std::string(const llvm::Function&)> name_in_library) {
  std::unique_ptr<llvm::Module> library;
  llvm::SmallPtrSet<const llvm::GlobalObject*, 16> own;
  for (const llvm::GlobalObject& object : module.global_objects()) {
    if (!object.isDeclaration()) own.insert(&object);
  }
  for (llvm::Function& function : module) {
    const bool is_wanted = function.isDeclaration() && !function.use_empty();
    const std::string name = is_wanted ? name_in_library(function) : "";
    if (name.empty()) continue;
    if (!library) library = open_library(bitcode, module);
    const llvm::Function* body = library->getFunction(name);
    if (!body || body->getFunctionType() != function.getFunctionType()) continue;
    llvm::Value* renamed = module.getOrInsertFunction(name, body->getFunctionType()).getCallee();
    if (renamed != &function) function.replaceAllUsesWith(renamed);
  }
  if (!library) return false;
  if (llvm::Linker::linkModules(module, std::move(library), llvm::Linker::LinkOnlyNeeded)) {
    internal_error("a library of math functions cannot be linked");
  }

  for (llvm::GlobalObject& object : module.global_objects()) {
    if (object.isDeclaration() || own.contains(&object)) continue;
    object.setLinkage(llvm::GlobalValue::InternalLinkage);
    if (auto* function = llvm::dyn_cast<llvm::Function>(&object)) {
      inline_everywhere(*function);
    } else {
      // libclc reads a table of bytes sixteen at a time.
      object.setAlignment(std::max(object.getAlign().valueOrOne(), llvm::Align(16)));
    }
  }
  run_passes(module, "globaldce");
  return true;
}

void link_opencl_builtins(llvm::Module& module) {
  link_library(module, libclc(), [](const llvm::Function& declaration) {
    return declaration.getName().starts_with("_Z") ? declaration.getName().str() : "";
  });
}

void link_math(llvm::Module& module) {
  if (!link_library(module, libclc(), name_in_libclc)) return;
  for (llvm::Function& function : module) {
    if (function.getName().starts_with(math_prefix)) {
      refuse(*llvm::cast<llvm::Instruction>(function.user_back()),
             "the math function " + function.getName().drop_front(math_prefix.size()));
    }
  }
  tidy_after_linking(module);
}

void link_loose_math(llvm::Module& module) {
  constexpr llvm::StringLiteral loose[] = {"_Z3sind",   "_Z3cosd",  "_Z3tand",   "_Z4coshd",
                                           "_Z4cbrtd",  "_Z4tanhf", "_Z5sinpif", "_Z5sinpid",
                                           "_Z5cospif", "_Z5cospid"};
  const auto name_if_loose = [&](const llvm::Function& declaration) {
    const std::string name = name_in_libclc(declaration);
    return llvm::is_contained(loose, name) ? name : "";
  };
  if (link_library(module, libclc(), name_if_loose)) tidy_after_linking(module);
}

}  // namespace crosswarp::compiler
