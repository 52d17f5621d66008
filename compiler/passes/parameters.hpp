// Brings a kernel's parameters into the form that launches pass.
#pragma once

namespace llvm {
class Function;
class Value;
}  // namespace llvm

namespace crosswarp::compiler {

/// Whether nothing is ever written through `pointer`, nor is it given away.
bool is_only_read(const llvm::Value& pointer);

/// Gives each thread its own copy of a struct parameter that it changes, and keeps `restrict` only
/// where it cannot hide what other threads write. Must precede optimisation.
void guard_parameters(llvm::Function& kernel);

/// Replaces `kernel` with one that has the protocol's parameters, and then `hidden` more pointers.
llvm::Function& rewrite_parameters(llvm::Function& kernel, unsigned hidden);

}  // namespace crosswarp::compiler
