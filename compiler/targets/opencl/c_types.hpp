// How OpenCL C spells LLVM's types and constants.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <cstdint>
#include <string>

namespace llvm {
class APInt;
class Constant;
class Type;
}  // namespace llvm

namespace crosswarp::compiler::opencl {

/// Joins the AddressSpace values once `place_pointers` has run. From then on a pointer of
/// `generic_space` is a tagged one: a 64-bit integer that says at run time which space it is in.
inline constexpr unsigned private_space = 5;

/// "global", "local", "constant" or "private".
llvm::StringRef space_name(unsigned space);

/// Whether OpenCL C can hold a value of `type`.
bool has_c_type(const llvm::Type& type);

/// Integers are unsigned, and held zero-extended in the next larger type: past 64 bits that is
/// `ulong2`, low word first. Pointers point to bytes.
std::string c_type(const llvm::Type& type);

/// The size in bytes of the C type of an integer, a float, or a vector of them.
std::uint64_t c_size(const llvm::Type& type);

/// The declaration of an array of bytes, padded to whole words, which is what atomics access.
std::string c_bytes(const std::string& name, std::uint64_t size, std::uint64_t alignment);

/// Whether `type` is an integer of more than 64 bits.
bool is_wide(const llvm::Type& type);

/// A literal of at least 32 bits.
std::string c_integer(const llvm::APInt& value);

/// An exact literal for a number, a vector or a null pointer. What is undefined becomes zero.
std::string c_constant(const llvm::Constant& constant);

}  // namespace crosswarp::compiler::opencl
