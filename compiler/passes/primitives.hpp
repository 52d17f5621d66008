// The operations that every target implements. The device headers write all other builtins in terms
// of these, of LLVM's own instructions (atomics and fences too), and of the math functions.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

#include <cstdint>
#include <optional>

namespace llvm {
class CallInst;
class IRBuilderBase;
class Value;
}  // namespace llvm

namespace crosswarp::compiler {

inline constexpr unsigned warp_size = 32;

/// The address spaces of the IR, which are NVPTX's. Private memory is generic.
enum AddressSpace : std::uint8_t {
  generic_space = 0,
  global_space = 1,
  shared_space = 3,
  constant_space = 4
};

/// Each is a call of `__cw_<name>`. Operands and results are i32 unless noted. An `axis` is a
/// constant from 0 to 2. A `mask` names the lanes that take part, and is the same in all of them.
enum class Primitive : std::uint8_t {
  thread_index,   ///< (axis)
  block_index,    ///< (axis)
  block_size,     ///< (axis)
  grid_size,      ///< (axis)
  lane_index,     ///< ()
  barrier,        ///< void ()
  barrier_count,  ///< (predicate): a barrier that counts the threads whose predicate is not zero.
  warp_sync,      ///< void (mask)
  shuffle,        ///< (mask, value, lane): `value` as the lane, from 0 to 31, has it.
  ballot,         ///< (mask, predicate): the lanes of `mask` whose predicate is not zero.
  active_mask,    ///< (): the lanes that execute this together.
  clock,          ///< i64 ()
};

/// The primitive that `value` is a call of, if it is one.
std::optional<Primitive> primitive_of(const llvm::Value& value);

/// Inserts a call of a primitive, which it declares with the right attributes.
llvm::CallInst* call_primitive(llvm::IRBuilderBase& builder, Primitive primitive,
                               llvm::ArrayRef<llvm::Value*> operands = {});

/// The constant axis of an index or size primitive.
unsigned axis_of(const llvm::Value& call);

/// Whether `value` is a `barrier` or a `barrier_count`.
bool is_barrier(const llvm::Value& value);

/// Whether `value` is a primitive that the lanes of a warp execute together.
bool is_warp_operation(const llvm::Value& value);

/// A math function is a pure call of `__cw_math_<name>_f32` or `_f64`, named as in OpenCL C.
inline constexpr llvm::StringLiteral math_prefix = "__cw_math_";

}  // namespace crosswarp::compiler
