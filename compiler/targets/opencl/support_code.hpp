// Picks, from the files in support/, the definitions that a kernel uses.
#pragma once

#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringSet.h>

#include <string>

#include "core/compiler_protocol.hpp"

namespace crosswarp::compiler::opencl {

/// `definition`, made safe to repeat, so that the code of several kernels can form one file.
std::string guarded(llvm::StringRef name, llvm::StringRef definition);

/// A definition is a paragraph of one of those files, and goes by the first name in its code that
/// starts with `cw_`. A flavour's own file overrides the others. A definition whose name ends in
/// `_SPACE` serves each address space, whose name replaces every `SPACE` in it.
class SupportCode {
 public:
  explicit SupportCode(protocol::OpenclFlavour flavour);

  bool defines(llvm::StringRef name) const { return !definition_of(name).empty(); }

  /// The definitions that `code` needs, each after those that it needs itself.
  std::string needed_by(llvm::StringRef code) const;

 private:
  std::string definition_of(llvm::StringRef name) const;
  void collect(llvm::StringRef code, llvm::StringSet<>& seen, std::string& definitions) const;

  llvm::StringMap<llvm::StringRef> definitions_;
};

}  // namespace crosswarp::compiler::opencl
