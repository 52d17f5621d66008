// Gives math functions their bodies.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <string>
#include <string_view>

#include "core/compiler_protocol.hpp"

namespace llvm {
class Function;
class Module;
}  // namespace llvm

namespace crosswarp::compiler {

/// Inlines libclc's code for every math function that the module's kernel calls, and leaves the
/// kernel in portable form. Fast forms become the exact ones. Tables are in constant space.
void link_math(llvm::Module& module);

/// Whether an OpenCL target's driver has the math library of NVIDIA or AMD. OpenCL itself allows
/// more error than CUDA does, and any error in the native forms.
inline bool has_vendor_math(const protocol::Target& target) {
  return target.flavour == protocol::OpenclFlavour::nvidia ||
         target.flavour == protocol::OpenclFlavour::amd;
}

/// As link_math, for the few functions that other drivers compute less well than CUDA.
void link_loose_math(llvm::Module& module);

/// Inlines libclc's code for the builtins of OpenCL C that the headers leave undefined.
void link_opencl_builtins(llvm::Module& module);

/// Inlines, for each declaration, the function that `name_in_library` names, if `bitcode` has one
/// of that name and type. The library is not read if no declaration gets a name. Says whether it
/// was.
bool link_library(llvm::Module& module, std::string_view bitcode,
                  llvm::function_ref<std::string(const llvm::Function&)> name_in_library);

}  // namespace crosswarp::compiler
