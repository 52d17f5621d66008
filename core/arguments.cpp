// The rules by which an argument serves a parameter.
#include "core/arguments.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "core/allocation.hpp"
#include "core/array_state.hpp"
#include "core/device_state.hpp"
#include "core/scalar_conversion.hpp"
#include "core/texture_state.hpp"
#include "core/wording.hpp"

namespace crosswarp {
namespace core {
namespace {

using Kind = Access::ArgumentKind;
using Fields = Access::ArgumentFields;

std::string spell_argument(const Fields& argument) {
  switch (argument.kind) {
    case Kind::null: return "nullptr";
    case Kind::bytes: return spell_count(argument.size, "byte");
    case Kind::local: return "local memory";
    case Kind::texture: return "a Texture";
    case Kind::buffer:
      if (argument.scalar == Scalar::none && argument.size > 1) {
        return fmt::format("a Buffer of {}{}-byte structs", argument.read_only ? "const " : "",
                           argument.size);
      }
      return fmt::format("Buffer<{}{}>", argument.read_only ? "const " : "",
                         name_of(argument.scalar));
    case Kind::array:
      if (argument.scalar == Scalar::none && argument.size > 1) {
        return fmt::format("an Array of {}-byte structs", argument.size);
      }
      return fmt::format("Array<{}>", name_of(argument.scalar));
    case Kind::value: break;
  }
  if (argument.scalar == Scalar::none) return "a struct of " + spell_count(argument.size, "byte");
  return fmt::format("{} {}", name_of(argument.scalar),
                     spell_number({argument.scalar, argument.word}));
}

[[noreturn]] void refuse(const ArgumentSlot& slot, const Fields& argument,
                         std::string_view detail = "") {
  const Parameter& parameter = slot.parameter;
  throw Error(ErrorCode::invalid_argument,
              fmt::format("{}: argument {}{} is {}, but got {}{}", slot.kernel, slot.index + 1,
                          parameter.name.empty() ? "" : " (" + parameter.name + ")",
                          parameter.spelling, spell_argument(argument), detail));
}

bool is_half(Scalar scalar) { return scalar == Scalar::f16 || scalar == Scalar::bf16; }
bool is_plain_bytes(Scalar scalar, std::size_t size) { return scalar == Scalar::none && size == 1; }

/// Whether host scalars can stand for the device's. The host has no halves, and no vector of bool.
bool stands_for(Scalar given, Scalar wanted) {
  return given == wanted || (given == Scalar::u16 && is_half(wanted)) ||
         (given == Scalar::u8 && wanted == Scalar::boolean);
}

bool elements_fit(const Type& pointee, const Fields& buffer) {
  if (pointee.size == 0 || is_plain_bytes(buffer.scalar, buffer.size)) return true;
  if (pointee.scalar == Scalar::none)
    return buffer.size == pointee.size || buffer.scalar == Scalar::u8;
  if (buffer.scalar != Scalar::none) return stands_for(buffer.scalar, pointee.scalar);
  // What is no scalar on the host may mirror a vector, a pointer or a half.
  const bool is_compound = pointee.size > size_of(pointee.scalar) || pointee.name.ends_with('*');
  return (is_compound && buffer.size == pointee.size) ||
         (is_half(pointee.scalar) && buffer.size == 2);
}

void check_device(const ArgumentSlot& slot, const Fields& argument, const Allocation& allocation) {
  if (&allocation.device == slot.device) return;
  refuse(slot, argument,
         fmt::format(" on {}, while the queue is on {}", allocation.device.info().id,
                     slot.device->info().id));
}

bool has_elements(const Fields& argument) {
  return argument.kind == Kind::buffer || argument.kind == Kind::array;
}

CheckedArgument as_pointer(const ArgumentSlot& slot, const Fields& argument) {
  if (argument.kind == Kind::array) {
    auto* array = static_cast<ArrayState*>(const_cast<void*>(argument.object));
    const AnyBuffer memory = array->reserve(Access::handle(const_cast<DeviceState&>(*slot.device)));
    return {.kind = CheckedArgument::Kind::pointer,
            .allocation = Access::allocation(memory),
            .array = array,
            .extent = memory.size_bytes()};
  }
  auto* allocation = static_cast<Allocation*>(const_cast<void*>(argument.object));
  if (allocation == nullptr) return {.kind = CheckedArgument::Kind::pointer};
  check_device(slot, argument, *allocation);
  return {.kind = CheckedArgument::Kind::pointer,
          .word = argument.word,
          .allocation = allocation,
          .extent = argument.extent};
}

CheckedArgument as_value(const Fields& argument) {
  return {.word = argument.word, .bytes = argument.object, .size = argument.size};
}

CheckedArgument check_pointer(const ArgumentSlot& slot, const Fields& argument) {
  if (argument.kind == Kind::null) return as_pointer(slot, argument);
  const Type& pointee = slot.parameter.type;
  if (!has_elements(argument) || !elements_fit(pointee, argument)) refuse(slot, argument);
  if (argument.read_only && !slot.parameter.read_only) refuse(slot, argument);

  const CheckedArgument checked = as_pointer(slot, argument);
  const std::uint64_t start =
      checked.allocation != nullptr ? checked.allocation->memory().address + checked.word : 0;
  if ((start & (pointee.alignment - 1)) != 0) {
    refuse(slot, argument, fmt::format(" that is not aligned to {} bytes", pointee.alignment));
  }
  return checked;
}

CheckedArgument check_value(const ArgumentSlot& slot, const Fields& argument) {
  const Type& type = slot.parameter.type;
  const bool is_number = type.scalar != Scalar::none && type.size == size_of(type.scalar);
  if (argument.kind == Kind::value && argument.scalar != Scalar::none) {
    if (!is_number) refuse(slot, argument);
    const auto bits = convert({argument.scalar, argument.word}, type.scalar);
    if (!bits) refuse(slot, argument, ", which it cannot hold exactly");
    return {.word = *bits, .size = type.size};
  }
  const bool takes_struct = !is_number || is_half(type.scalar);
  if (argument.kind != Kind::bytes && (argument.kind != Kind::value || !takes_struct)) {
    refuse(slot, argument);
  }
  if (argument.size != type.size) refuse(slot, argument, fmt::format(" instead of {}", type.size));
  return as_value(argument);
}

CheckedArgument check_local(const ArgumentSlot& slot, const Fields& argument) {
  if (argument.kind != Kind::local) refuse(slot, argument, "; pass cw::local<T>(count)");
  // Any size past the device's limit is refused later, so a huge one need only stay huge.
  constexpr std::size_t huge = std::numeric_limits<std::uint32_t>::max();
  const std::size_t bytes = std::min(argument.word, huge) * std::min(argument.size, huge);
  return {.kind = CheckedArgument::Kind::local, .size = std::clamp<std::size_t>(bytes, 1, huge)};
}

CheckedArgument check_texture(const ArgumentSlot& slot, const Fields& argument) {
  if (argument.kind == Kind::null) return as_pointer(slot, argument);
  if (argument.kind != Kind::texture) refuse(slot, argument);
  const auto* texture = static_cast<const TextureState*>(argument.object);
  Allocation* descriptor = Access::allocation(texture->descriptor);
  check_device(slot, argument, *descriptor);
  return {.kind = CheckedArgument::Kind::pointer, .allocation = descriptor, .texture = texture};
}

CheckedArgument check_untyped(const ArgumentSlot& slot, const Fields& argument) {
  const std::size_t size = slot.parameter.type.size;
  if (argument.kind == Kind::null || has_elements(argument)) {
    if (size == sizeof(std::uint64_t)) return as_pointer(slot, argument);
  } else if (argument.kind == Kind::value || argument.kind == Kind::bytes) {
    if (size == argument.size) return as_value(argument);
  }
  refuse(slot, argument, "; nothing is converted for a kernel that the vendor's compiler built");
}

}  // namespace

void check_argument_count(std::string_view kernel, std::span<const Parameter> parameters,
                          std::size_t count) {
  if (count == parameters.size()) return;
  std::vector<std::string> declarations;
  for (const Parameter& parameter : parameters) {
    declarations.push_back(parameter.spelling + (parameter.name.empty() ? "" : " ") +
                           parameter.name);
  }
  throw Error(
      ErrorCode::invalid_argument,
      fmt::format("{} takes {}{}, but got {}", kernel, spell_count(parameters.size(), "argument"),
                  parameters.empty() ? "" : " (" + spell_list(declarations) + ")", count));
}

CheckedArgument check_argument(const ArgumentSlot& slot, const Argument& argument) {
  const Fields& fields = Access::fields(argument);
  switch (slot.parameter.kind) {
    case ParameterKind::value: return check_value(slot, fields);
    case ParameterKind::pointer: return check_pointer(slot, fields);
    case ParameterKind::local_pointer: return check_local(slot, fields);
    case ParameterKind::texture: return check_texture(slot, fields);
    case ParameterKind::untyped: break;
  }
  return check_untyped(slot, fields);
}

bool can_view(const Type& type, Scalar scalar, std::size_t element_size) {
  if (type.size % element_size != 0) return false;
  return type.scalar == Scalar::none || scalar == Scalar::none || stands_for(scalar, type.scalar);
}

std::string spell_element(Scalar scalar, std::size_t element_size) {
  if (scalar != Scalar::none || element_size == 1) return std::string(name_of(scalar));
  return fmt::format("a struct of {} bytes", element_size);
}

}  // namespace core

Argument::Argument(const AnyBuffer& buffer, Scalar scalar, std::size_t element_size, bool read_only)
    : fields_{Kind::buffer,
              scalar,
              read_only,
              element_size,
              buffer.native_offset(),
              core::Access::allocation(buffer),
              buffer.size_bytes()} {}

Argument::Argument(const Texture& texture)
    : fields_{.kind = Kind::texture, .object = &core::Access::state(texture, "texture")} {}

}  // namespace crosswarp
