// Gives math functions their bodies.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <string>
#include <string_view>

namespace llvm {
class Function;
class Module;
}  // namespace llvm

namespace crosswarp::compiler {

/// Inlines libclc's code for every math function that the module's kernel calls, and leaves the
/// kernel in portable form. Fast forms become the exact ones. Tables are in constant space.
void link_math(llvm::Module& module);

/// Inlines libclc's code for the builtins of OpenCL C that the headers leave undefined.
void link_opencl_builtins(llvm::Module& module);

/// Inlines, for each declaration, the function that `name_in_library` names, if `bitcode` has one
/// of that name and type. The library is not read if no declaration gets a name. Says whether it
/// was.
bool link_library(llvm::Module& module, std::string_view bitcode,
                  llvm::function_ref<std::string(const llvm::Function&)> name_in_library);

}  // namespace crosswarp::compiler
