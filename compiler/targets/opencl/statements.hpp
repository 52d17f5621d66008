// Writes the body of a function as statements of OpenCL C.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace llvm {
class Function;
}

namespace crosswarp::compiler::opencl {

class Expressions;

struct Body {
  /// The declarations of the allocas, without a semicolon. The caller finds a place for them.
  std::vector<std::string> variables;
  std::vector<std::string> arrays;
  std::uint64_t array_bytes = 0;
  std::string text;
};

/// `function` must be as place_pointers leaves it.
Body write_body(llvm::Function& function, Expressions& expressions);

}  // namespace crosswarp::compiler::opencl
