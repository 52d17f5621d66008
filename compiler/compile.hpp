// The whole compiler as one function.
#pragma once

#include <memory>

#include "core/compiler_protocol.hpp"

namespace llvm {
class LLVMContext;
class Module;
}  // namespace llvm

namespace crosswarp::compiler {

/// Answers a request. What goes wrong becomes a Failure.
protocol::Reply compile(const protocol::Request& request);

/// The module in a ParsedProgram's `ir`. Throws CompileFailure.
std::unique_ptr<llvm::Module> read_module(const std::string& ir, llvm::LLVMContext& context);

}  // namespace crosswarp::compiler
