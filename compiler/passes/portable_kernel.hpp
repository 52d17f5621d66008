// The form of a kernel that every target starts from.
#pragma once

#include <cstdint>

#include "core/compiler_protocol.hpp"

namespace llvm {
class Function;
class Module;
}  // namespace llvm

namespace crosswarp::compiler {

/// The one defined function of its module, with everything inlined.
///
/// - It returns void. Its parameters are those that protocol::KernelCode describes: pointers in
///   `global_space`, scalars (a bool is an i8), and `byval` pointers, only read, for the rest.
/// - It calls only primitives, math functions, inline assembly and LLVM's target-independent
///   arithmetic intrinsics. memcpy and memset are expanded; lifetime markers and assumptions are
///   gone; printf and assert have become stores to the message buffer.
/// - The only aggregate values are the results of cmpxchg and of inline assembly. Vector values may
///   remain. `half` and `bfloat` do not: such numbers are i16.
/// - Its globals are shared arrays in `shared_space`, of which the dynamic one is the only
///   declaration, and read-only data. No operand is a constant expression.
/// - Address spaces are inferred where they can be. Allocas are static and in the entry block.
/// - Its control flow is reducible, has no `unreachable`, and joins where the source's does. Each
///   volatile access of shared memory that relies on lock-step has its `warp_sync`.
/// - With a block shape, `block_size` is folded and `thread_index` has its range.
/// - A fence's scope is "block", "device" or the system's. Loads of __constant__ are invariant.
/// - Instructions carry their source lines.
struct PortableKernel {
  llvm::Function& function;
  bool uses_variables = false;
  bool uses_messages = false;
  std::uint32_t max_threads = 0;  ///< From __launch_bounds__, like the next; zero without.
  std::uint32_t min_blocks = 0;
  protocol::CheckTable
      checks;  ///< For a target that checks, the kernel also calls `check_function`.
};

/// Reduces `module`, as the front end made it, to the requested kernel. Throws CompileFailure.
PortableKernel make_portable_kernel(llvm::Module& module, const protocol::BuildRequest& request);

/// Removes the copies, aggregates, constant expressions and irregular control flow that LLVM's own
/// passes or linked code may have brought into a portable kernel.
void restore_portable_form(llvm::Function& kernel);

}  // namespace crosswarp::compiler
