// What the front end writes into the IR for the passes, besides code.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace llvm {
class Function;
class GlobalVariable;
class Module;
}  // namespace llvm

namespace crosswarp::compiler {

/// Whether the source was OpenCL C.
bool is_opencl_c(const llvm::Module& module);

/// The operands of __launch_bounds__; zero where there is none.
struct LaunchBounds {
  std::uint32_t max_threads = 0;
  std::uint32_t min_blocks = 0;
};

LaunchBounds launch_bounds_of(const llvm::Function& kernel);

/// Puts `variable` at `offset` of the variable buffer, and gives the bytes that it starts with,
/// without the zeros at their end. One that starts with an address in it gets no place.
std::string place_variable(llvm::GlobalVariable& variable, std::uint64_t offset);

std::optional<std::uint64_t> offset_of_variable(const llvm::GlobalVariable& variable);

}  // namespace crosswarp::compiler
