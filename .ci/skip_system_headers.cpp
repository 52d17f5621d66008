// A plug-in that keeps clang-tidy's checks to the project's own declarations.
//
// clang-tidy 19 compiles all of the standard library, LLVM and doctest, matches every check against
// them, and then discards what it found there. That is most of its time.
#include <clang/AST/ASTConsumer.h>
#include <clang/AST/ASTContext.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>

namespace {

struct NarrowScope : clang::ASTConsumer {
  /// Clang keeps the bodies that it needs for a constant or a type.
  bool shouldSkipFunctionBody(clang::Decl* function) override {
    return function->getASTContext().getSourceManager().isInSystemHeader(function->getLocation());
  }

  void HandleTranslationUnit(clang::ASTContext& context) override {
    std::vector<clang::Decl*> own;
    for (clang::Decl* declaration : context.getTranslationUnitDecl()->decls()) {
      if (!context.getSourceManager().isInSystemHeader(declaration->getLocation())) {
        own.push_back(declaration);
      }
    }
    context.setTraversalScope(own);
  }
};

struct SkipSystemHeaders : clang::PluginASTAction {
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef) override {
    compiler.getFrontendOpts().SkipFunctionBodies = true;
    return std::make_unique<NarrowScope>();
  }
  bool ParseArgs(const clang::CompilerInstance&, const std::vector<std::string>&) override {
    return true;
  }
  ActionType getActionType() override { return AddBeforeMainAction; }
};

const clang::FrontendPluginRegistry::Add<SkipSystemHeaders> registration(
    "skip-system-headers", "Keeps AST matchers out of system headers");

}  // namespace
