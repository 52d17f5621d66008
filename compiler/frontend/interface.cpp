// Finds kernels and variables in the syntax tree, and puts their types in the protocol's terms.
#include "compiler/frontend/interface.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/GlobalDecl.h>
#include <clang/Basic/SourceManager.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>

#include "compiler/passes/annotations.hpp"
#include "compiler/passes/primitives.hpp"

namespace crosswarp::compiler {
namespace {

using protocol::Scalar;

/// Lets kernels reinterpret a variable as any vector type.
constexpr std::uint64_t least_variable_alignment = 16;

bool is_kernel(const clang::FunctionDecl& function) {
  return function.hasAttr<clang::CUDAGlobalAttr>() || function.hasAttr<clang::OpenCLKernelAttr>();
}

/// Like nvcc, takes an extern __constant__ variable that nothing defines for one of this source.
bool stands_for_definition(const clang::VarDecl& variable) {
  return variable.hasAttr<clang::CUDAConstantAttr>() && variable.isFirstDecl() &&
         !variable.getDefinition() && !variable.getType()->isIncompleteType();
}

/// Whether the host may set `variable`, or a kernel may change it for later launches.
bool is_program_variable(const clang::VarDecl& variable) {
  if (!variable.hasGlobalStorage() || variable.hasAttr<clang::CUDASharedAttr>() ||
      variable.isConstexpr() ||
      (variable.isThisDeclarationADefinition() != clang::VarDecl::Definition &&
       !stands_for_definition(variable))) {
    return false;
  }
  const clang::ASTContext& context = variable.getASTContext();
  if (!context.getLangOpts().CUDA) return false;
  if (context.getBaseElementType(variable.getType()).isConstQualified()) return false;
  return variable.isStaticLocal() || variable.hasAttr<clang::CUDADeviceAttr>() ||
         variable.hasAttr<clang::CUDAConstantAttr>();
}

Scalar integer_scalar(std::uint64_t bits, bool is_signed) {
  switch (bits) {
    case 8: return is_signed ? Scalar::i8 : Scalar::u8;
    case 16: return is_signed ? Scalar::i16 : Scalar::u16;
    case 32: return is_signed ? Scalar::i32 : Scalar::u32;
    case 64: return is_signed ? Scalar::i64 : Scalar::u64;
    default: return Scalar::none;
  }
}

class Describer {
 public:
  Describer(clang::ASTContext& context, clang::CodeGenerator& generator)
      : context(context), generator(generator), policy(context.getLangOpts()) {
    policy.SuppressUnwrittenScope = true;
    policy.AnonymousTagLocations = false;
  }

  Interface describe() && {
    visit(*context.getTranslationUnitDecl());
    return std::move(interface);
  }

 private:
  bool is_built_in(const clang::Decl& declaration) const {
    return context.getSourceManager().isInSystemHeader(declaration.getLocation());
  }

  /// The built-in structs stand for vectors and 16-bit floats; a user's struct is just bytes.
  Scalar scalar_of_struct(const clang::RecordDecl& record) const {
    if (!is_built_in(record)) return Scalar::none;
    std::optional<Scalar> common = llvm::StringSwitch<std::optional<Scalar>>(record.getName())
                                       .Cases("__half", "__half2", Scalar::f16)
                                       .Cases("__nv_bfloat16", "__nv_bfloat162", Scalar::bf16)
                                       .Default(std::nullopt);
    if (common) return *common;
    for (const clang::FieldDecl* field : record.fields()) {
      const Scalar scalar = scalar_of(field->getType());
      common = common.value_or(scalar) == scalar ? scalar : Scalar::none;
    }
    return common.value_or(Scalar::none);
  }

  Scalar scalar_of(clang::QualType type) const {
    type = context.getBaseElementType(type);
    if (const auto* vector = type->getAs<clang::VectorType>()) type = vector->getElementType();
    if (const clang::RecordDecl* record = type->getAsRecordDecl()) return scalar_of_struct(*record);
    if (type->isIncompleteType()) return Scalar::none;
    if (type->isBooleanType()) return Scalar::boolean;
    if (type->isPointerType()) return Scalar::u64;
    if (type->isBFloat16Type()) return Scalar::bf16;
    if (type->isIntegralOrEnumerationType()) {
      return integer_scalar(context.getTypeSize(type), type->isSignedIntegerOrEnumerationType());
    }
    if (!type->isRealFloatingType()) return Scalar::none;
    const std::uint64_t bits = context.getTypeSize(type);
    return bits == 16 ? Scalar::f16 : bits == 32 ? Scalar::f32 : Scalar::f64;
  }

  /// As people write it: "const float*".
  std::string spelling_of(clang::QualType type) const {
    std::string text = type.getAsString(policy);
    for (const std::string_view mark : {" *", " &"}) {
      for (std::size_t at = 0; (at = text.find(mark)) != std::string::npos;) text.erase(at, 1);
    }
    return text;
  }

  protocol::Type type_of(clang::QualType type) const {
    protocol::Type described{spelling_of(type.getUnqualifiedType()), scalar_of(type)};
    if (!type->isIncompleteType() && !type->isFunctionType()) {
      described.size = context.getTypeSizeInChars(type).getQuantity();
      described.alignment = context.getTypeAlignInChars(type).getQuantity();
    }
    return described;
  }

  protocol::Parameter parameter_of(const clang::ParmVarDecl& declaration) const {
    const clang::QualType type = declaration.getType().getUnqualifiedType();
    protocol::Parameter parameter{declaration.getNameAsString(), spelling_of(type)};
    if (!type->isPointerType() && !type->isReferenceType()) {
      parameter.type = type_of(type);
      return parameter;
    }
    const clang::QualType pointee = type->getPointeeType();
    const clang::LangAS space = pointee.getAddressSpace();
    parameter.kind = space == clang::LangAS::opencl_local ? protocol::ParameterKind::local_pointer
                                                          : protocol::ParameterKind::pointer;
    parameter.type = type_of(pointee);
    parameter.read_only = pointee.isConstant(context);
    return parameter;
  }

  std::string name_of(const clang::NamedDecl& declaration) const {
    std::string name;
    llvm::raw_string_ostream stream(name);
    declaration.getNameForDiagnostic(stream, policy, /*Qualified=*/true);
    return name;
  }

  std::string symbol_of(const clang::FunctionDecl& function) const {
    return generator.GetMangledName(clang::GlobalDecl(&function)).str();
  }

  void add_kernel(const clang::FunctionDecl& function) {
    protocol::KernelSignature kernel{name_of(function), symbol_of(function)};
    for (const clang::ParmVarDecl* parameter : function.parameters()) {
      kernel.parameters.push_back(parameter_of(*parameter));
    }
    if (const auto* size = function.getAttr<clang::ReqdWorkGroupSizeAttr>()) {
      kernel.required_block = {size->getXDim(), size->getYDim(), size->getZDim()};
    }
    // An inline kernel is otherwise emitted only if something refers to it.
    generator.GetAddrOfGlobal(clang::GlobalDecl(&function), /*isForDefinition=*/false);
    interface.kernels.push_back(std::move(kernel));
  }

  void add_template(const clang::FunctionTemplateDecl& pattern) {
    if (!is_kernel(*pattern.getTemplatedDecl()) || !pattern.isThisDeclarationADefinition()) return;
    const std::string name = name_of(pattern);
    if (!llvm::is_contained(interface.kernel_templates, name)) {
      interface.kernel_templates.push_back(name);
    }
    for (const clang::FunctionDecl* instance : pattern.specializations()) {
      if (instance->isTemplateInstantiation() && instance->hasBody()) add_kernel(*instance);
    }
  }

  void add_variable(const clang::VarDecl& variable) {
    protocol::Variable described{name_of(variable), type_of(variable.getType())};
    described.offset = llvm::alignTo(
        variable_bytes, std::max<std::uint64_t>(least_variable_alignment,
                                                context.getDeclAlign(&variable).getQuantity()));
    variable_bytes = described.offset + described.type.size;
    if (stands_for_definition(variable)) {
      interface.warnings += "warning: nothing defines the extern variable " + described.name +
                            ", so it starts as zero\n";
    }
    interface.variables.push_back(std::move(described));
    interface.variable_symbols.push_back(generator.GetMangledName(&variable).str());

    const auto* owner = llvm::dyn_cast<clang::FunctionDecl>(variable.getDeclContext());
    if (!owner) {
      generator.GetAddrOfGlobal(&variable, /*isForDefinition=*/false);
    } else if (!llvm::isa<clang::CXXConstructorDecl, clang::CXXDestructorDecl>(owner)) {
      generator.GetAddrOfGlobal(clang::GlobalDecl(owner), /*isForDefinition=*/false);
    }
  }

  void note_instance(const clang::VarDecl& variable) {
    const clang::APValue* value = variable.getInit() ? variable.evaluateValue() : nullptr;
    if (!value || !value->isLValue()) return;
    const auto* named = value->getLValueBase().dyn_cast<const clang::ValueDecl*>();
    if (const auto* function = llvm::dyn_cast_or_null<clang::FunctionDecl>(named)) {
      interface.instance_symbol = symbol_of(*function);
    }
  }

  /// Templates are not entered, so the variables lie where they do whatever is instantiated.
  void visit(const clang::DeclContext& scope) {
    if (scope.isDependentContext()) return;
    // Asking for all declarations would load those of a precompiled prelude.
    for (const clang::Decl* member :
         scope.isTranslationUnit() ? scope.noload_decls() : scope.decls()) {
      if (member->isImplicit() || is_built_in(*member)) continue;
      if (const auto* pattern = llvm::dyn_cast<clang::FunctionTemplateDecl>(member)) {
        add_template(*pattern);
      } else if (const auto* function = llvm::dyn_cast<clang::FunctionDecl>(member)) {
        if (!function->doesThisDeclarationHaveABody() || function->isDependentContext()) continue;
        if (is_kernel(*function)) add_kernel(*function);
        if (is_kernel(*function) || function->hasAttr<clang::CUDADeviceAttr>()) visit(*function);
      } else if (const auto* variable = llvm::dyn_cast<clang::VarDecl>(member)) {
        if (variable->getNameAsString() == instance_variable) note_instance(*variable);
        if (is_program_variable(*variable)) add_variable(*variable);
      } else if (const auto* inner = llvm::dyn_cast<clang::DeclContext>(member)) {
        visit(*inner);
      }
    }
  }

  clang::ASTContext& context;
  clang::CodeGenerator& generator;
  clang::PrintingPolicy policy;
  Interface interface;
  std::uint64_t variable_bytes = 0;
};

}  // namespace

Interface describe_interface(clang::ASTContext& context, clang::CodeGenerator& generator) {
  return Describer(context, generator).describe();
}

void complete_interface(Interface& interface, llvm::Module& module) {
  for (protocol::KernelSignature& kernel : interface.kernels) {
    if (const llvm::Function* function = module.getFunction(kernel.symbol)) {
      kernel.max_threads = launch_bounds_of(*function).max_threads;
    }
  }
  for (auto [variable, symbol] : llvm::zip(interface.variables, interface.variable_symbols)) {
    llvm::GlobalVariable* global = module.getNamedGlobal(symbol);
    if (!global) continue;
    if (global->isDeclaration() && global->getAddressSpace() == constant_space)
      global->setInitializer(llvm::Constant::getNullValue(global->getValueType()));
    variable.initial_bytes = place_variable(*global, variable.offset);
  }
}

}  // namespace crosswarp::compiler
