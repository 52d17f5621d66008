// How any part of the compiler gives up on a request.
#pragma once

#include <llvm/ADT/Twine.h>

#include <exception>
#include <string>
#include <utility>

#include "core/compiler_protocol.hpp"

namespace llvm {
class Instruction;
}

namespace crosswarp::compiler {

/// Becomes the reply. It must not be thrown through LLVM's own frames.
struct CompileFailure : std::exception {
  explicit CompileFailure(protocol::Failure reply) : failure(std::move(reply)) {}
  const char* what() const noexcept override { return failure.message.c_str(); }

  protocol::Failure failure;
};

/// "file:line" of the user's code that `instruction` came from, outside the built-in headers.
std::string source_location(const llvm::Instruction& instruction);

/// Throws "file:line: <feature> is not available". The library adds the device's name.
[[noreturn]] void refuse(const llvm::Instruction& where, const llvm::Twine& feature);

/// Throws for a fault of the compiler itself.
[[noreturn]] void internal_error(const llvm::Twine& what);

/// The folder in which source sees the built-in headers.
inline constexpr llvm::StringLiteral builtin_folder = "/crosswarp-builtin/";

}  // namespace crosswarp::compiler
