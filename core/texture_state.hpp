// What core keeps for a texture.
#pragma once

#include <crosswarp/buffer.hpp>

namespace crosswarp::core {

struct TextureState {
  AnyBuffer texels;
  /// What a cudaTextureObject_t points to. It finds the texels by their distance from itself.
  AnyBuffer descriptor;
  /// Without device addresses that distance cannot span two allocations, so each launch first
  /// copies the texels to here, behind the descriptor. Empty elsewhere.
  AnyBuffer texel_copy;
};

}  // namespace crosswarp::core
