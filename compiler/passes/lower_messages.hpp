// Turns printf and failed assertions into records of the message buffer.
#pragma once

#include <string>

#include "core/compiler_protocol.hpp"

namespace llvm {
class CallInst;
class Function;
class IRBuilderBase;
class Value;
}  // namespace llvm

namespace crosswarp::compiler {

/// Inserts a call that reports `text` as a failure.
llvm::CallInst* call_fail(llvm::IRBuilderBase& builder, const std::string& text);

bool sends_messages(llvm::Function& kernel);

/// Replaces the calls of `printf` and `__cw_fail`. Copies of text are left as memcpy.
void lower_messages(llvm::Function& kernel, llvm::Value& buffer, const protocol::Target& target);

}  // namespace crosswarp::compiler
