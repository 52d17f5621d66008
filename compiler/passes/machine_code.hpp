// LLVM's code generators for x86 and PTX.
#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/CodeGen.h>
#include <llvm/Target/TargetMachine.h>

#include <memory>
#include <string>

namespace llvm {
class Module;
}

namespace crosswarp::compiler {

inline constexpr llvm::StringLiteral ptx_triple = "nvptx64-nvidia-cuda";

/// A machine that makes position-independent code, and fuses only what `llvm.fmuladd` allows.
std::unique_ptr<llvm::TargetMachine> make_target_machine(
    llvm::StringRef triple, llvm::StringRef processor, llvm::StringRef features = "",
    llvm::CodeGenOptLevel level = llvm::CodeGenOptLevel::Aggressive);

/// The module as an object file or as assembly. It must have the machine's triple and data layout.
std::string emit_code(llvm::Module& module, llvm::TargetMachine& machine,
                      llvm::CodeGenFileType type);

}  // namespace crosswarp::compiler
