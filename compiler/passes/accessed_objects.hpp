// Traces a pointer back to the parameter or variable that it was derived from.
#pragma once

#include <llvm/ADT/DenseMap.h>

#include <optional>

#include "core/compiler_protocol.hpp"

namespace llvm {
class DataLayout;
class Function;
class Type;
class Value;
}  // namespace llvm

namespace crosswarp::compiler {

/// The type of an array or a struct that the kernel declares, or takes by value; or else null.
llvm::Type* declared_type(const llvm::Value& object);
std::optional<std::uint64_t> declared_size(const llvm::Value& object,
                                           const llvm::DataLayout& layout);

class AccessedObjects {
 public:
  /// Both are values of the kernel, since a pointer may be chosen at run time.
  struct Origin {
    llvm::Value* base;    ///< A generic pointer to the object's start.
    llvm::Value* number;  ///< Its index in `objects`, or protocol::unknown_object.
  };

  AccessedObjects(const llvm::Function& kernel, std::vector<protocol::CheckedObject>& objects)
      : kernel_(kernel), objects_(objects) {}

  Origin origin_of(llvm::Value& pointer);

 private:
  Origin trace(llvm::Value& root);
  std::optional<protocol::CheckedObject> describe(const llvm::Value& root) const;

  const llvm::Function& kernel_;
  std::vector<protocol::CheckedObject>& objects_;
  llvm::DenseMap<const llvm::Value*, Origin> origins_;
};

}  // namespace crosswarp::compiler
