// Checking a launch's arguments against the kernel's parameters.
#pragma once

#include <crosswarp/kernel.hpp>
#include <crosswarp/launch.hpp>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace crosswarp::core {

/// An argument that fits its parameter.
struct CheckedArgument {
  enum class Kind : std::uint8_t { value, pointer, local };
  Kind kind = Kind::value;
  /// A number's bits, or a pointer's offset in its allocation.
  std::uint64_t word = 0;
  const void* bytes = nullptr;  ///< Of a value that is not in `word`.
  std::size_t size = 0;         ///< Of a value, or of local memory.
  Allocation* allocation = nullptr;
  const TextureState* texture = nullptr;
  ArrayState* array = nullptr;    ///< Whose memory `allocation` is. It has not been acquired.
  std::size_t extent = SIZE_MAX;  ///< As backend::Argument has it.
};

/// Where an argument is going, for messages.
struct ArgumentSlot {
  std::string_view kernel;
  std::size_t index;
  const Parameter& parameter;
  const DeviceState* device;
};

/// These throw Error (invalid_argument), naming the parameter, what it wants and what came.
void check_argument_count(std::string_view kernel, std::span<const Parameter> parameters,
                          std::size_t count);
CheckedArgument check_argument(const ArgumentSlot& slot, const Argument& argument);

/// Whether a variable of `type` may be seen as an array of such elements.
bool can_view(const Type& type, Scalar scalar, std::size_t element_size);

/// "float", "a struct of 12 bytes"
std::string spell_element(Scalar scalar, std::size_t element_size);

}  // namespace crosswarp::core
