// Translates a source until only its device code is left, and words the failures.
//
// Host code may use headers and types that are not here. Rather than make code from a syntax tree
// with errors in it, the front end removes each host declaration that does not compile and starts
// again. Device code that needed one then fails in plain sight. While a header that it may need is
// missing, such device code is removed in its turn, so that the file's other kernels still serve.
#include "compiler/frontend/parse.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include "compiler/failure.hpp"
#include "compiler/frontend/translation.hpp"

namespace crosswarp::compiler {
namespace {

constexpr int most_attempts = 24;
constexpr std::size_t most_errors_in_log = 20;

/// Follows an error about a removed declaration back to the reason for its removal.
std::vector<const SourceError*> causes_of(const SourceError& error,
                                          llvm::ArrayRef<SourceError> removed) {
  std::vector<const SourceError*> causes;
  const SourceError* effect = &error;
  while (true) {
    const auto* cause = llvm::find_if(removed, [&](const SourceError& candidate) {
      return llvm::is_contained(candidate.removed_names, effect->token) &&
             candidate.token != effect->token;
    });
    if (cause == removed.end()) return causes;
    causes.push_back(effect = cause);
    removed = removed.take_front(cause - removed.begin());
  }
}

protocol::Failure failure_for(llvm::ArrayRef<SourceError> errors,
                              llvm::ArrayRef<SourceError> removed,
                              const std::vector<std::string>& missing_headers) {
  protocol::Failure failure{protocol::FailureKind::source, errors.front().message};
  for (const SourceError& error : errors.take_front(most_errors_in_log)) failure.log += error.log;
  const std::vector<const SourceError*> causes = causes_of(errors.front(), removed);
  for (const SourceError* cause : causes) failure.log += cause->log;
  if (!causes.empty() && causes.back()->may_be_device_code) {
    failure.message = causes.back()->message;
  } else if (!causes.empty()) {
    failure.message += ", after " + causes.back()->message;
  }
  if (!missing_headers.empty()) {
    failure.message += " (headers not found: " + llvm::join(missing_headers, ", ") + ")";
  }
  return failure;
}

[[noreturn]] void report_unknown_kernel(const protocol::ParseRequest& request,
                                        const protocol::ParsedProgram& program,
                                        const std::string& log) {
  std::vector<std::string> offer;
  std::vector<std::string> overloads;
  for (const protocol::KernelSignature& kernel : program.kernels) {
    offer.push_back(kernel.name);
    if (kernel.name != request.instance) continue;
    const auto spellings = llvm::map_range(kernel.parameters, [](auto& p) { return p.spelling; });
    overloads.push_back("(void(*)(" + llvm::join(spellings, ", ") + "))" + kernel.name);
  }
  for (const std::string& name : program.kernel_templates) offer.push_back(name + "<...>");

  std::string message = main_path(request) + ": ";
  if (!overloads.empty()) {
    message +=
        "kernel '" + request.instance + "' is overloaded; ask for " + llvm::join(overloads, " or ");
  } else if (llvm::is_contained(program.kernel_templates, request.instance)) {
    message += "kernel '" + request.instance +
               "' is a template, and needs its arguments: " + request.instance + "<...>";
  } else {
    message += "no kernel is named '" + request.instance + "'; the source has " +
               (offer.empty() ? "none" : llvm::join(offer, ", "));
  }
  throw CompileFailure({protocol::FailureKind::unknown_kernel, message, log});
}

/// Where C++ finds no one kernel, the listed name serves: a host function may share it.
void keep_instance(const protocol::ParseRequest& request, Translation& translation,
                   const std::string& log) {
  std::vector<protocol::KernelSignature> matches = translation.program.kernels;
  std::erase_if(matches, [&](const protocol::KernelSignature& kernel) {
    return translation.instance_symbol ? kernel.symbol != *translation.instance_symbol
                                       : kernel.name != request.instance;
  });
  if (matches.size() != 1) report_unknown_kernel(request, translation.program, log);
  translation.program.kernels = std::move(matches);
}

/// The kernels that were removed for want of a header, and why.
class LostKernels {
 public:
  void add(const SourceError& error, protocol::Failure failure) {
    if (!first) first = failure;
    if (!error.removed_kernel.empty())
      failures.try_emplace(error.removed_kernel, std::move(failure));
  }

  /// Throws if the request is for one of them, or no other is left.
  void check(const protocol::ParseRequest& request, bool others_are_left) const {
    if (first && !others_are_left) throw CompileFailure(*first);
    const auto found = failures.find(request.instance.substr(0, request.instance.find('<')));
    if (found != failures.end()) throw CompileFailure(found->second);
  }

  void list_in(protocol::ParsedProgram& program) const {
    for (const auto& [name, failure] : failures) {
      program.kernels.push_back({name});
      program.warnings +=
          "warning: the kernel " + name + " cannot be used: " + failure.message + "\n";
    }
  }

 private:
  std::optional<protocol::Failure> first;
  std::map<std::string, protocol::Failure> failures;
};

}  // namespace

protocol::ParsedProgram parse(const protocol::ParseRequest& request) {
  std::string instance = request.dialect == protocol::Dialect::cuda ? request.instance : "";
  std::string instance_log;
  std::vector<SourceError> removed;
  LostKernels lost;
  // Most sources need only the common builtins, which take half the time to parse.
  protocol::ParseRequest hopeful = request;
  hopeful.defines.emplace("__CROSSWARP_SHORT_PRELUDE__", "1");
  Translation translation = translate(hopeful, {}, instance);
  if (!translation.errors.empty()) translation = translate(request, {}, instance);
  // This run saw the files as they are, and every later one sees a part of them.
  const std::vector<protocol::Dependency> dependencies = translation.program.dependencies;

  const std::vector<SourceError> first_errors = translation.errors;
  const auto explain = [&](llvm::ArrayRef<SourceError> errors) {
    // An error that was there from the start owes nothing to a removal.
    const auto is_same = [&](const SourceError& first) { return first.log == errors[0].log; };
    const std::size_t causes = llvm::any_of(first_errors, is_same) ? 0 : removed.size();
    return failure_for(errors, {removed.data(), causes}, translation.missing_headers);
  };

  for (int attempt = 1; !translation.errors.empty(); ++attempt) {
    const std::vector<SourceError>& errors = translation.errors;
    const auto is_lasting = [](const SourceError& error) { return error.remedy == Remedy::none; };
    if (attempt == most_attempts || llvm::all_of(errors, is_lasting)) {
      lost.check(request, false);
      throw CompileFailure(explain(errors));
    }
    for (const SourceError& error : errors) {
      if (error.remedy == Remedy::sacrificed) lost.add(error, explain(error));
      if (error.remedy == Remedy::sacrificed || error.remedy == Remedy::edited)
        removed.push_back(error);
      if (error.remedy == Remedy::drop_instance) {
        instance.clear();
        instance_log += error.log;
      }
    }
    translation = translate(request, translation.edited_files, instance);
  }

  protocol::ParsedProgram& program = translation.program;
  const bool has_kernels = !program.kernels.empty() || !program.kernel_templates.empty();
  lost.check(request, has_kernels);
  // With no kernel left, what looked like host code was more likely a misspelt kernel.
  if (!has_kernels && !removed.empty()) {
    throw CompileFailure(failure_for(removed, {}, translation.missing_headers));
  }
  if (request.instance.empty()) {
    lost.list_in(program);
  } else {
    keep_instance(request, translation, instance_log);
  }
  for (const SourceError& error : removed) {
    if (error.is_conflict)
      program.warnings += "warning: this declaration is left out: " + error.message + "\n";
  }
  program.dependencies = dependencies;
  return std::move(program);
}

}  // namespace crosswarp::compiler
