// Drives Clang's parser and code generator over a source, and collects its diagnostics.
#include "compiler/frontend/translation.hpp"

#include <clang/AST/Attr.h>
#include <clang/AST/Decl.h>
#include <clang/Basic/DiagnosticAST.h>
#include <clang/Basic/DiagnosticLex.h>
#include <clang/Basic/DiagnosticParse.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Module.h>

#include "compiler/frontend/clang_setup.hpp"
#include "compiler/frontend/host_code.hpp"
#include "compiler/frontend/includes.hpp"
#include "compiler/frontend/interface.hpp"
#include "compiler/frontend/respell.hpp"

namespace crosswarp::compiler {
namespace {

/// The file that messages name for the instance expression.
constexpr llvm::StringLiteral instance_file = "<kernel name>";

struct LocatedError {
  SourceError error;
  clang::SourceLocation place;
  /// Where the outermost template was instantiated from, or else `place`.
  clang::SourceLocation origin;
  bool is_syntax = false;
  Misspelling misspelling = Misspelling::none;
  /// For a conflict: where the name got its first meaning, and whether that is a typedef.
  clang::SourceLocation earlier;
  bool earlier_is_typedef = false;
};

/// Functions are left out: a host's own `fminf` is nothing that device code could mean.
bool is_conflict(const clang::Diagnostic& diagnostic, const clang::LangOptions& language) {
  namespace diag = clang::diag;
  if (!llvm::is_contained(
          {diag::err_redefinition, diag::err_redefinition_different_kind,
           diag::err_redefinition_different_type, diag::err_redefinition_different_typedef,
           diag::err_tag_definition_of_typedef},
          diagnostic.getID()))
    return false;
  const clang::SourceManager& sources = diagnostic.getSourceManager();
  const auto next = clang::Lexer::findNextToken(sources.getSpellingLoc(diagnostic.getLocation()),
                                                sources, language);
  return next && !next->isOneOf(clang::tok::l_paren, clang::tok::less);
}

Misspelling misspelling_of(unsigned id, const std::string& token) {
  namespace diag = clang::diag;
  switch (id) {
    case diag::err_asm_invalid_escape: return Misspelling::lone_percent;
    case diag::err_expected: return Misspelling::missing_comma;
    case diag::err_pragma_loop_compatibility:
    case diag::err_pragma_loop_precedes_nonloop:
    case diag::err_requires_positive_value: return Misspelling::idle_unroll;
    case diag::err_cuda_nonstatic_constdev: return Misspelling::device_and_shared;
    case diag::err_cuda_extern_shared: return Misspelling::sized_dynamic_shared;
    case diag::err_shared_var_init: return Misspelling::constructed_shared;
    case diag::err_typecheck_ordered_comparison_of_pointer_and_zero:
      return Misspelling::pointer_against_zero;
    case diag::err_pp_expr_bad_token_lparen: return Misspelling::unknown_macro_in_condition;
    case diag::err_pp_hash_error: return Misspelling::error_directive;
    default: return token == "alignas" ? Misspelling::alignas_after_qualifier : Misspelling::none;
  }
}

bool is_in_prelude(clang::SourceLocation place, const clang::SourceManager& sources) {
  return sources.isInSystemHeader(place) &&
         sources.isBeforeInTranslationUnit(place,
                                           sources.getLocForStartOfFile(sources.getMainFileID()));
}

bool is_instantiation_note(unsigned id) {
  return id == clang::diag::note_template_class_instantiation_here ||
         id == clang::diag::note_function_template_spec_here ||
         id == clang::diag::note_template_member_function_here ||
         id == clang::diag::note_template_member_class_here ||
         id == clang::diag::note_template_variable_def_here ||
         id == clang::diag::note_template_type_alias_instantiation_here;
}

class DiagnosticCollector : public clang::DiagnosticConsumer {
 public:
  std::vector<LocatedError> errors;
  std::string warnings;

 private:
  void BeginSourceFile(const clang::LangOptions& options,
                       const clang::Preprocessor* preprocessor) override {
    language = &options;
    printer.BeginSourceFile(options, preprocessor);
  }

  void HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                        const clang::Diagnostic& diagnostic) override {
    printed.clear();
    printer.HandleDiagnostic(level, diagnostic);
    if (level != clang::DiagnosticsEngine::Note) {
      in_error = level >= clang::DiagnosticsEngine::Error;
      if (in_error) errors.push_back(locate(diagnostic));
    } else if (in_error && is_instantiation_note(diagnostic.getID())) {
      errors.back().origin = diagnostic.getLocation();
    } else if (in_error && (diagnostic.getID() == clang::diag::note_previous_definition ||
                            diagnostic.getID() == clang::diag::note_previous_decl)) {
      errors.back().earlier = diagnostic.getLocation();
    }
    (in_error ? errors.back().error.log : warnings) += printed;
  }

  LocatedError locate(const clang::Diagnostic& diagnostic) const {
    const clang::SourceLocation place = diagnostic.getLocation();
    const unsigned id = diagnostic.getID();
    LocatedError located{
        {}, place, place, id >= clang::diag::DIAG_START_LEX && id < clang::diag::DIAG_START_AST};
    located.is_syntax |= id == clang::diag::err_expected || id == clang::diag::err_expected_after;
    llvm::SmallString<128> text;
    diagnostic.FormatDiagnostic(text);
    if (place.isValid()) {
      const clang::SourceManager& sources = diagnostic.getSourceManager();
      const clang::PresumedLoc line = sources.getPresumedLoc(sources.getFileLoc(place));
      located.error.message = line.getFilename() + (":" + std::to_string(line.getLine()) + ": ");
      llvm::SmallString<32> buffer;
      located.error.token =
          clang::Lexer::getSpelling(sources.getSpellingLoc(place), buffer, sources, *language);
      located.error.is_conflict = is_conflict(diagnostic, *language);
      located.earlier_is_typedef = id == clang::diag::err_redefinition_different_typedef ||
                                   id == clang::diag::err_tag_definition_of_typedef;
    }
    located.misspelling = misspelling_of(id, located.error.token);
    located.error.message += std::string(text);
    return located;
  }

  std::string printed;
  llvm::raw_string_ostream stream{printed};
  clang::TextDiagnosticPrinter printer{stream, printer_options()};
  const clang::LangOptions* language = nullptr;
  bool in_error = false;

  static clang::DiagnosticOptions* printer_options() {
    auto* options = new clang::DiagnosticOptions;
    options->ShowPresumedLoc = true;
    return options;
  }
};

/// Keeps host functions from being parsed, and reads the finished tree before its code is final.
class TreeReader : public clang::ASTConsumer {
 public:
  TreeReader(clang::CodeGenerator& generator, Interface& interface)
      : generator(generator), interface(interface) {}

 private:
  bool shouldSkipFunctionBody(clang::Decl* declaration) override {
    const clang::FunctionDecl* function = declaration->getAsFunction();
    return function && !function->hasAttr<clang::CUDADeviceAttr>() &&
           !function->hasAttr<clang::CUDAGlobalAttr>();
  }

  void HandleTranslationUnit(clang::ASTContext& context) override {
    if (context.getDiagnostics().hasErrorOccurred()) return;
    interface = describe_interface(context, generator);
  }

  clang::CodeGenerator& generator;
  Interface& interface;
};

class TranslateAction : public clang::ASTFrontendAction {
 public:
  TranslateAction(const protocol::ParseRequest& request, DiagnosticCollector& diagnostics,
                  Translation& result)
      : request(request), diagnostics(diagnostics), result(result) {}

 private:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& clang,
                                                        llvm::StringRef name) override {
    auto tracker = std::make_unique<IncludeTracker>(request, clang.getSourceManager());
    includes = tracker.get();
    clang.getPreprocessor().addPPCallbacks(std::move(tracker));
    if (request.dialect == protocol::Dialect::cuda) {
      clang.getPreprocessor().setTokenWatcher([this, &clang](const clang::Token& token) {
        if (token.isAnnotation() || token.is(clang::tok::eof) || token.getLocation().isInvalid())
          return;
        const clang::SourceManager& sources = clang.getSourceManager();
        if (!sources.isInSystemHeader(token.getLocation())) tokens.push_back(token);
      });
    }

    generator = clang::CreateLLVMCodeGen(
        clang.getDiagnostics(), name, &clang.getVirtualFileSystem(), clang.getHeaderSearchOpts(),
        clang.getPreprocessorOpts(), clang.getCodeGenOpts(), context);
    std::vector<std::unique_ptr<clang::ASTConsumer>> consumers;
    consumers.push_back(std::make_unique<TreeReader>(*generator, interface));
    consumers.emplace_back(generator);
    return std::make_unique<clang::MultiplexConsumer>(std::move(consumers));
  }

  void EndSourceFileAction() override {
    result.program.dependencies = includes->dependencies();
    result.missing_headers = includes->missing_headers();
    std::erase_if(result.missing_headers, is_host_header);
    if (diagnostics.errors.empty()) {
      collect_program(*generator->GetModule());
    } else {
      seek_remedies(getCompilerInstance().getSourceManager());
    }
  }

  void collect_program(llvm::Module& module) {
    complete_interface(interface, module);
    protocol::ParsedProgram& program = result.program;
    program.kernels = std::move(interface.kernels);
    program.kernel_templates = std::move(interface.kernel_templates);
    program.variables = std::move(interface.variables);
    program.warnings = diagnostics.warnings;
    program.warnings += includes->warnings() + interface.warnings;
    result.instance_symbol = interface.instance_symbol;
    if (request.dialect == protocol::Dialect::opencl &&
        request.target.kind == protocol::TargetKind::opencl) {
      program.standalone_source = includes->standalone_source();
    }
    llvm::raw_string_ostream stream(program.ir);
    llvm::WriteBitcodeToFile(module, stream);
  }

  /// Goes backwards through each file, since an edit moves what follows it.
  bool mend_spellings(const clang::SourceManager& sources) {
    std::map<std::pair<clang::FileID, unsigned>, LocatedError*, std::greater<>> places;
    for (LocatedError& located : diagnostics.errors) {
      if (located.misspelling == Misspelling::none || located.place.isInvalid()) continue;
      if (needs_missing_header(located.misspelling) && result.missing_headers.empty()) continue;
      clang::SourceLocation place = located.place;
      while (sources.isInSystemMacro(place)) place = sources.getImmediateMacroCallerLoc(place);
      places.try_emplace(sources.getDecomposedSpellingLoc(place), &located);
    }
    bool mended = false;
    for (const auto& [place, located] : places) {
      const clang::OptionalFileEntryRef file = sources.getFileEntryRefForID(place.first);
      if (!file) continue;
      const auto entry = result.edited_files.try_emplace(file->getName().str(),
                                                         sources.getBufferData(place.first));
      if (!respell(entry.first->second, place.second, located->misspelling)) continue;
      located->error.remedy = Remedy::respelt;
      mended = true;
    }
    return mended;
  }

  /// The prelude has names that nvcc or NVRTC leaves free, such as `uint64_t` and `ulong`.
  bool yield_names(const clang::SourceManager& sources) {
    bool yielded = false;
    for (LocatedError& located : diagnostics.errors) {
      if (!located.error.is_conflict || located.earlier.isInvalid()) continue;
      const clang::SourceLocation earlier = sources.getExpansionLoc(located.earlier);
      if (!is_in_prelude(earlier, sources) ||
          !yield_name(result.edited_files, located.error.token, located.earlier_is_typedef)) {
        continue;
      }
      located.error.remedy = Remedy::respelt;
      yielded = true;
    }
    return yielded;
  }

  bool remove_lone_macros(HostCode& host_code) {
    bool removed = false;
    for (LocatedError& located : diagnostics.errors) {
      if (!host_code.remove_lone_macro(located.place)) continue;
      located.error.remedy = Remedy::respelt;
      removed = true;
    }
    return removed;
  }

  void seek_remedies(const clang::SourceManager& sources) {
    if (request.dialect != protocol::Dialect::cuda || mend_spellings(sources) ||
        yield_names(sources))
      return;
    const auto is_in_instance = [&](clang::SourceLocation place) {
      return place.isValid() && sources.getPresumedLoc(place).getFilename() == instance_file;
    };
    HostCode host_code(tokens, sources, getCompilerInstance().getLangOpts(), result.edited_files);
    // Without a missing header to explain it, bad syntax is the user's mistake even in host code.
    const bool is_mistake =
        includes->missing_headers().empty() && diagnostics.errors.front().is_syntax;
    if (!result.missing_headers.empty() && remove_lone_macros(host_code)) return;
    for (LocatedError& located : diagnostics.errors) {
      if (is_in_instance(located.place)) {
        located.error.remedy = Remedy::drop_instance;
      } else if (located.error.is_conflict && result.missing_headers.empty()) {
        // Without it, device code would quietly get the name's other meaning.
        continue;
      } else if (!is_mistake && (host_code.remove(located.origin, located.error) ||
                                 host_code.replace_launch(located.place))) {
        located.error.remedy = Remedy::edited;
      }
    }
    const auto has_remedy = [](const LocatedError& one) {
      return one.error.remedy != Remedy::none;
    };
    if (result.missing_headers.empty() || llvm::any_of(diagnostics.errors, has_remedy)) return;
    host_code.spares_device_code = false;
    for (LocatedError& located : diagnostics.errors) {
      if (host_code.remove(located.origin, located.error))
        located.error.remedy = Remedy::sacrificed;
    }
  }

  const protocol::ParseRequest& request;
  DiagnosticCollector& diagnostics;
  Translation& result;
  llvm::LLVMContext context;
  Interface interface;
  std::vector<clang::Token> tokens;
  IncludeTracker* includes = nullptr;
  clang::CodeGenerator* generator = nullptr;
};

}  // namespace

Translation translate(const protocol::ParseRequest& request, const FileTexts& edited_files,
                      const std::string& instance) {
  Translation result{.edited_files = edited_files};
  result.edited_files.try_emplace(main_path(request), request.source);
  FileTexts files = result.edited_files;
  if (!instance.empty()) {
    files[main_path(request)] += "\n\n#line 1 \"" + instance_file.str() + "\"\nauto " +
                                 std::string(instance_variable) + " = " + instance + ";\n";
  }

  DiagnosticCollector diagnostics;
  TranslateAction action(request, diagnostics, result);
  clang::CompilerInstance clang;
  clang.createDiagnostics(&diagnostics, /*ShouldOwnClient=*/false);
  set_up_clang(clang, request, files);
  clang.ExecuteAction(action);
  for (LocatedError& located : diagnostics.errors)
    result.errors.push_back(std::move(located.error));
  return result;
}

}  // namespace crosswarp::compiler
