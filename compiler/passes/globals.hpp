// Decides where a kernel's globals live.
#pragma once

#include <string>

namespace llvm {
class Argument;
class Function;
class GlobalVariable;
class Module;
}  // namespace llvm

namespace crosswarp::compiler {

/// The one array that all `extern __shared__` arrays and `__local` parameters lie in.
llvm::GlobalVariable& dynamic_shared_memory(llvm::Module& module);

/// The symbol that the source gave a global; for that array, the last that was merged into it.
std::string source_symbol_of(const llvm::GlobalVariable& global);

/// Merges the dynamic shared arrays, and moves variables to global space and read-only data to
/// constant space. Must precede optimisation, which takes distinct globals for distinct memory.
void settle_globals(llvm::Module& module);

/// Has each thread build the read-only tables that hold addresses, since no target has a constant
/// address for a shared array or a variable.
void make_address_tables_private(llvm::Function& kernel);

/// Whether a global of the module is one of the program's variables.
bool has_variables(const llvm::Module& module);

/// Replaces the program's variables with their places in `buffer`.
void lower_variables(llvm::Function& kernel, llvm::Argument& buffer);

/// Moves all data and all pointers of constant space to global space.
void merge_constant_space(llvm::Function& kernel);

}  // namespace crosswarp::compiler
