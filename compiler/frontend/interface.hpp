// Describes the kernels and variables of a syntax tree to the host.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/compiler_protocol.hpp"

namespace clang {
class ASTContext;
class CodeGenerator;
}  // namespace clang

namespace llvm {
class Module;
}

namespace crosswarp::compiler {

/// The variable whose initialiser names the requested kernel.
inline constexpr std::string_view instance_variable = "__cw_instance";

struct Interface {
  std::vector<protocol::KernelSignature> kernels;
  std::vector<std::string> kernel_templates;
  std::vector<protocol::Variable> variables;
  std::vector<std::string> variable_symbols;  ///< In the order of `variables`.
  std::optional<std::string> instance_symbol;
  std::string warnings;
};

/// Lists what a tree without errors offers, and has `generator` emit every variable.
Interface describe_interface(clang::ASTContext& context, clang::CodeGenerator& generator);

/// Adds what only the finished module knows, and marks each variable there with its offset.
void complete_interface(Interface& interface, llvm::Module& module);

}  // namespace crosswarp::compiler
