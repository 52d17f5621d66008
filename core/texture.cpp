// Textures: checking the options, and writing the descriptor that device code samples through.
#include <crosswarp/texture.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <limits>

#include "core/allocation.hpp"
#include "core/device_state.hpp"
#include "core/texture_state.hpp"

namespace crosswarp {
namespace {

enum class ChannelKind : std::uint8_t { signed_integer, unsigned_integer, real };

/// The host's image of __cw_texture in the device headers.
struct Descriptor {
  std::int64_t texel_distance;
  std::uint64_t pitch_bytes;
  std::uint32_t width;
  std::uint32_t height;
  std::uint8_t channels;
  std::uint8_t channel_bytes;
  ChannelKind kind;
  TextureFilter filter;
  std::array<TextureAddress, 2> address;
  bool normalized_coordinates;
  std::uint8_t unused;
};
static_assert(sizeof(Descriptor) == 32);

void require(bool holds, const std::string& problem) {
  if (!holds) throw Error(ErrorCode::invalid_argument, "Texture: " + problem);
}

ChannelKind kind_of(Scalar scalar) {
  switch (scalar) {
    case Scalar::i8:
    case Scalar::i16:
    case Scalar::i32: return ChannelKind::signed_integer;
    case Scalar::u8:
    case Scalar::u16:
    case Scalar::u32: return ChannelKind::unsigned_integer;
    case Scalar::f16:
    case Scalar::f32: return ChannelKind::real;
    default:
      throw Error(ErrorCode::invalid_argument,
                  fmt::format("Texture: elements are numbers of up to 32 bits, but got {}",
                              name_of(scalar)));
  }
}

Descriptor describe(const AnyBuffer& texels, Scalar scalar, const TextureOptions& options) {
  const ChannelKind kind = kind_of(scalar);
  require(options.channels == 1 || options.channels == 2 || options.channels == 4,
          fmt::format("a texel has 1, 2 or 4 channels, but got {}", options.channels));
  const std::size_t texel_size = size_of(scalar) * options.channels;
  const std::size_t count = texels.size_bytes() / texel_size;
  const std::size_t height = options.height;
  std::size_t width = options.width;
  if (width == 0)
    width = options.pitch != 0 ? options.pitch : count / std::max<std::size_t>(height, 1);
  const std::size_t pitch = options.pitch != 0 ? options.pitch : width;

  constexpr std::size_t longest = std::numeric_limits<std::int32_t>::max();
  require(width != 0 && height != 0 && width <= pitch && pitch <= longest && height <= longest,
          fmt::format("{}x{} texels with a pitch of {} is no shape of a texture", width, height,
                      pitch));
  require((height - 1) * pitch + width <= count,
          fmt::format("{}x{} texels with a pitch of {} need more than the buffer's {}", width,
                      height, pitch, count));
  require(core::alignment_of(texels) >= texel_size,
          fmt::format("the buffer is not aligned to a texel's {} bytes", texel_size));

  const bool repeats =
      options.address == TextureAddress::wrap || options.address == TextureAddress::mirror;
  const TextureAddress address =
      repeats && !options.normalized_coordinates ? TextureAddress::clamp : options.address;
  return {.pitch_bytes = pitch * texel_size,
          .width = static_cast<std::uint32_t>(width),
          .height = static_cast<std::uint32_t>(height),
          .channels = static_cast<std::uint8_t>(options.channels),
          .channel_bytes = static_cast<std::uint8_t>(size_of(scalar)),
          .kind = kind,
          .filter = options.filter,
          .address = {address, address},
          .normalized_coordinates = options.normalized_coordinates};
}

}  // namespace

Texture::Texture(const AnyBuffer& texels, Scalar scalar, const TextureOptions& options)
    : state_(std::make_shared<core::TextureState>()) {
  Descriptor descriptor = describe(texels, scalar, options);
  core::DeviceState& device = core::Access::allocation(texels)->device;
  const bool in_place =
      device.backend().capabilities.device_addresses && core::place_of(texels).memory->address != 0;
  const std::size_t copied = in_place ? 0 : texels.size_bytes();
  const AnyBuffer memory = core::allocate_buffer(device, sizeof descriptor + copied, 1);
  *state_ = {texels, core::Access::slice(memory, 0, sizeof descriptor),
             core::Access::slice(memory, sizeof descriptor, copied)};

  descriptor.texel_distance =
      static_cast<std::int64_t>(in_place ? texels.address() - memory.address() : sizeof descriptor);
  const core::DeviceState::Patch patch{
      0, {reinterpret_cast<const char*>(&descriptor), sizeof descriptor}};
  device.initialise(state_->descriptor, {&patch, 1});
}

std::uint64_t Texture::address() const {
  const core::TextureState& state = core::Access::state(*this, "texture");
  state.texels.address();  // Throws if the texels have none.
  return state.descriptor.address();
}

}  // namespace crosswarp
