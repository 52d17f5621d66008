// The calls by which checked code reports to the checker.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

#include "core/checker_notices.hpp"

namespace llvm {
class CallInst;
class IRBuilderBase;
class Value;
}  // namespace llvm

namespace crosswarp::compiler {

using protocol::Notice;

/// `ptr (ptr address, ptr base, i32 object, i32 site)`, as protocol::CheckedLaunch::check.
inline constexpr llvm::StringLiteral check_function = "__cw_check";
enum MarkOperand : std::uint8_t { mark_address, mark_base, mark_object, mark_site };

llvm::CallInst* call_mark(llvm::IRBuilderBase& builder, llvm::ArrayRef<llvm::Value*> operands);

/// Unless the notice speaks of a site, `site` may be null.
llvm::CallInst* call_notice(llvm::IRBuilderBase& builder, Notice notice,
                            llvm::ArrayRef<llvm::Value*> numbers = {}, llvm::Value* site = nullptr);

/// The mark that has given an access its address, if there is one.
llvm::CallInst* mark_of(llvm::Value& address);

}  // namespace crosswarp::compiler
