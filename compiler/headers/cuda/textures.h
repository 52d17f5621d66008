// Read-only 1-D and 2-D texture objects, sampled in software. Other textures and surfaces are
// declared, so that only the kernels that use them are refused.
#pragma once

#include <crosswarp/cuda/math.h>
#include <crosswarp/cuda/vector_types.h>
#include <crosswarp/half_bits.h>

enum cudaChannelFormatKind {
  cudaChannelFormatKindSigned,
  cudaChannelFormatKindUnsigned,
  cudaChannelFormatKindFloat
};
enum cudaTextureAddressMode {
  cudaAddressModeWrap,
  cudaAddressModeClamp,
  cudaAddressModeMirror,
  cudaAddressModeBorder
};
enum cudaTextureFilterMode { cudaFilterModePoint, cudaFilterModeLinear };
enum cudaTextureReadMode { cudaReadModeElementType, cudaReadModeNormalizedFloat };
enum cudaSurfaceBoundaryMode { cudaBoundaryModeZero, cudaBoundaryModeClamp, cudaBoundaryModeTrap };
enum { cudaTextureType1D = 1, cudaTextureType2D, cudaTextureType3D };

/// The descriptor that the library writes for a cw::Texture.
struct __cw_texture {
  ptrdiff_t __distance;  ///< Bytes from this descriptor to the first texel.
  size_t __pitch;        ///< Bytes from one row to the next.
  int __extent[2];
  unsigned char __channels;
  unsigned char __channel_bytes;
  unsigned char __kind;        ///< A cudaChannelFormatKind.
  unsigned char __filter;      ///< A cudaTextureFilterMode.
  unsigned char __address[2];  ///< Each a cudaTextureAddressMode.
  bool __normalized_coordinates;
};
typedef const __cw_texture* cudaTextureObject_t;
typedef unsigned long long cudaSurfaceObject_t;

namespace __cw {

/// The channels of a scalar or of one of CUDA's vectors.
template <class _Tp, class = void>
struct Texel {
  using Channel = _Tp;
  Channel __values[1];
};
template <class _Tp>
struct Texel<_Tp, decltype(void(_Tp::x))> {
  using Channel = decltype(_Tp::x);
  Channel __values[sizeof(_Tp) / sizeof(Channel)];
};

/// Integers that are read as floats are scaled to [0, 1] or [-1, 1].
template <class _Channel>
__CW_DEVICE _Channel read_channel(const __cw_texture& __texture, const char* __address) {
  const int __bytes = __texture.__channel_bytes, __spare = 32 - 8 * __bytes;
  const unsigned __bits = __bytes == 4   ? *reinterpret_cast<const unsigned*>(__address)
                          : __bytes == 2 ? *reinterpret_cast<const unsigned short*>(__address)
                                         : *reinterpret_cast<const unsigned char*>(__address);
  const int __extended = int(__bits << __spare) >> __spare;
  const bool __has_sign = __texture.__kind == cudaChannelFormatKindSigned;
  if constexpr (__is_integral(_Channel)) {
    return __has_sign ? __extended : __bits;
  } else if (__texture.__kind == cudaChannelFormatKindFloat) {
    return __bytes == 4 ? __builtin_bit_cast(float, __bits) : __cw_widen_half(__bits);
  } else {
    return __has_sign ? fmaxf(__extended / float(INT_MAX >> __spare), -1)
                      : __bits / float(UINT_MAX >> __spare);
  }
}

/// Zero outside the texture.
template <class _Tp>
__CW_DEVICE Texel<_Tp> fetch(const __cw_texture& __texture, unsigned __x, unsigned __y) {
  using _Channel = typename Texel<_Tp>::Channel;
  Texel<_Tp> __texel{};
  if (__x >= __texture.__extent[0] || __y >= __texture.__extent[1]) return __texel;
  const char* __row =
      reinterpret_cast<const char*>(&__texture) + __texture.__distance + __y * __texture.__pitch;
#pragma unroll
  for (size_t __i = 0; __i < sizeof(_Tp) / sizeof(_Channel); ++__i) {
    if (__i >= __texture.__channels) break;
    const size_t __offset = (size_t(__x) * __texture.__channels + __i) * __texture.__channel_bytes;
    __texel.__values[__i] = read_channel<_Channel>(__texture, __row + __offset);
  }
  return __texel;
}

/// The two texels around a coordinate, and the weight of the second.
struct Span {
  int __first, __second;
  float __weight;
};

__CW_DEVICE Span locate(const __cw_texture& __texture, int __axis, float __place) {
#pragma clang fp contract(off)
  const int __size = __texture.__extent[__axis];
  int __mode = __texture.__address[__axis];
  if (__texture.__normalized_coordinates) {
    if (__mode == cudaAddressModeWrap) __place -= floorf(__place);
    if (__mode == cudaAddressModeMirror) __place = fabsf(__place - 2 * rintf(__place / 2));
    __place *= __size;
  } else if (__mode == cudaAddressModeWrap) {
    __mode = cudaAddressModeClamp;  // CUDA repeats only normalised coordinates.
  }
  if (__texture.__filter == cudaFilterModeLinear) __place -= 0.5f;
  __place = fminf(fmaxf(__place, -2), __size + 1);

  const auto __resolve = [=](int __index) {
    if (__mode == cudaAddressModeWrap) return (__index + 2 * __size) % __size;
    return __mode == cudaAddressModeBorder ? __index : min(max(__index, 0), __size - 1);
  };
  const float __below = floorf(__place);
  // NVIDIA's hardware keeps eight bits of the weight.
  return {__resolve(__below), __resolve(__below + 1), rintf((__place - __below) * 256) / 256};
}

template <class _Tp>
__CW_DEVICE Texel<_Tp> blend(Texel<_Tp> __a, const Texel<_Tp>& __b, float __weight) {
#pragma unroll
  for (size_t __i = 0; __i < sizeof(_Tp) / sizeof(float); ++__i)
    __a.__values[__i] = fmaf(__weight, __b.__values[__i], (1 - __weight) * __a.__values[__i]);
  return __a;
}

template <class _Tp, bool _Planar>
__CW_DEVICE _Tp sample(const __cw_texture& __texture, float __x, float __y) {
  const Span __columns = locate(__texture, 0, __x);
  const Span __rows = _Planar ? locate(__texture, 1, __y) : Span{};
  Texel<_Tp> __texel = fetch<_Tp>(__texture, __columns.__first, __rows.__first);
  if constexpr (__is_same(typename Texel<_Tp>::Channel, float)) {
    if (__texture.__filter == cudaFilterModeLinear) {
      const auto __along = [&](Texel<_Tp> __left, int __row) {
        return blend(__left, fetch<_Tp>(__texture, __columns.__second, __row), __columns.__weight);
      };
      __texel = __along(__texel, __rows.__first);
      if constexpr (_Planar) {
        const auto __left = fetch<_Tp>(__texture, __columns.__first, __rows.__second);
        __texel = blend(__texel, __along(__left, __rows.__second), __rows.__weight);
      }
    }
  }
  return __builtin_bit_cast(_Tp, __texel);
}

}  // namespace __cw

template <class _Tp>
__CW_DEVICE _Tp tex1Dfetch(cudaTextureObject_t __texture, int __x) {
  return __builtin_bit_cast(_Tp, __cw::fetch<_Tp>(*__texture, __x, 0));
}
template <class _Tp>
__CW_DEVICE _Tp tex1D(cudaTextureObject_t __texture, float __x) {
  return __cw::sample<_Tp, false>(*__texture, __x, 0);
}
template <class _Tp>
__CW_DEVICE _Tp tex2D(cudaTextureObject_t __texture, float __x, float __y) {
  return __cw::sample<_Tp, true>(*__texture, __x, __y);
}

/// The file-scope textures that CUDA 12 removed.
template <class _Tp, int _Dimensions = 1, cudaTextureReadMode _Mode = cudaReadModeElementType>
struct __attribute__((device_builtin_texture_type)) texture {};

namespace __cw {

/// Converts to whatever its use asks for.
struct Anything {
  float x, y, z, w;
  template <class _Tp>
  __CW_MEMBER operator _Tp() const {
    return {};
  }
};

}  // namespace __cw

#define __CW_TEXTURE_FORMS(name)                                                           \
  template <class _Tp, class... _Place>                                                    \
  __CW_DEVICE void name(_Tp* __result, cudaTextureObject_t __texture, _Place... __place) { \
    *__result = name<_Tp>(__texture, __place...);                                          \
  }                                                                                        \
  template <class _Tp, int _Dimensions, cudaTextureReadMode _Mode, class... _Place>        \
  __CW_DEVICE auto name(const texture<_Tp, _Dimensions, _Mode>&, _Place...) {              \
    __cw_unsupported("a texture reference");                                               \
    if constexpr (_Mode == cudaReadModeElementType) {                                      \
      return _Tp{};                                                                        \
    } else if constexpr (__is_arithmetic(_Tp)) {                                           \
      return 0.0f;                                                                         \
    } else {                                                                               \
      return __cw::Anything{};                                                             \
    }                                                                                      \
  }
#define __CW_REFUSED_TEXTURE(name, feature)              \
  template <class _Tp, class... _Place>                  \
  __CW_DEVICE _Tp name(cudaTextureObject_t, _Place...) { \
    __cw_unsupported(feature);                           \
    return {};                                           \
  }                                                      \
  __CW_TEXTURE_FORMS(name)
#define __CW_REFUSED_SURFACE(shape)                      \
  template <class _Tp = __cw::Anything, class... _Place> \
  __CW_DEVICE _Tp surf##shape##read(_Place...) {         \
    __cw_unsupported("a surface");                       \
    return {};                                           \
  }                                                      \
  template <class _Tp, class... _Place>                  \
  __CW_DEVICE void surf##shape##write(_Tp, _Place...) {  \
    __cw_unsupported("a surface");                       \
  }

__CW_TEXTURE_FORMS(tex1Dfetch)
__CW_TEXTURE_FORMS(tex1D)
__CW_TEXTURE_FORMS(tex2D)
__CW_REFUSED_TEXTURE(tex3D, "a 3-D texture")
__CW_REFUSED_TEXTURE(tex1DLayered, "a layered texture")
__CW_REFUSED_TEXTURE(tex2DLayered, "a layered texture")
__CW_REFUSED_TEXTURE(texCubemap, "a cubemap texture")
__CW_REFUSED_TEXTURE(texCubemapLayered, "a cubemap texture")
__CW_REFUSED_TEXTURE(tex1DLod, "a mipmapped texture")
__CW_REFUSED_TEXTURE(tex2DLod, "a mipmapped texture")
__CW_REFUSED_TEXTURE(tex3DLod, "a mipmapped texture")
__CW_REFUSED_TEXTURE(tex1DLayeredLod, "a mipmapped texture")
__CW_REFUSED_TEXTURE(tex2DLayeredLod, "a mipmapped texture")
__CW_REFUSED_TEXTURE(texCubemapLod, "a mipmapped texture")
__CW_REFUSED_TEXTURE(texCubemapLayeredLod, "a mipmapped texture")
__CW_REFUSED_TEXTURE(tex1DGrad, "a mipmapped texture")
__CW_REFUSED_TEXTURE(tex2DGrad, "a mipmapped texture")
__CW_REFUSED_TEXTURE(tex3DGrad, "a mipmapped texture")
__CW_REFUSED_TEXTURE(tex1DLayeredGrad, "a mipmapped texture")
__CW_REFUSED_TEXTURE(tex2DLayeredGrad, "a mipmapped texture")
__CW_REFUSED_TEXTURE(texCubemapGrad, "a mipmapped texture")
__CW_REFUSED_TEXTURE(texCubemapLayeredGrad, "a mipmapped texture")
__CW_REFUSED_TEXTURE(tex2Dgather, "a texture gather")
__CW_REFUSED_SURFACE(1D)
__CW_REFUSED_SURFACE(2D)
__CW_REFUSED_SURFACE(3D)
__CW_REFUSED_SURFACE(1DLayered)
__CW_REFUSED_SURFACE(2DLayered)
__CW_REFUSED_SURFACE(Cubemap)
__CW_REFUSED_SURFACE(CubemapLayered)
#undef __CW_REFUSED_SURFACE
#undef __CW_REFUSED_TEXTURE
#undef __CW_TEXTURE_FORMS
