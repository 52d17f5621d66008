// Which GEMM kernel and tile, and which provider, suits a device.
#pragma once

#include <crosswarp/dim3.hpp>
#include <crosswarp/gemm.hpp>
#include <crosswarp/types.hpp>

#include <array>
#include <cstddef>
#include <string_view>

#include "kernels/device_class.hpp"

namespace crosswarp::kernels {

/// One way to run a GEMM: `kernel<T, TransposeA, TransposeB, Aligned, arguments>`, from
/// gemm/`kernel`.cu, with a block for each tile of C, which the block finds with `place_tile`.
///
/// Every such kernel takes (first_tile, m, n, k, alpha, a, a_ld, a_stride, b, b_ld, b_stride, beta,
/// c, c_ld, c_stride), with sizes as `long long` and in elements. No extent is zero, C is not
/// transposed, and a beta of zero means that C must not be read.
struct GemmTiling {
  DeviceClass device;
  Scalar scalar;
  std::string_view kernel;
  std::string_view arguments;
  Dim3 block;
  std::size_t tile_m;
  std::size_t tile_n;
  /// GFLOP/s on a large product. Of a device's rows, the one that would finish first is taken.
  double rate;
  /// `Aligned` is true if each stored row of A, B and C starts and ends on a multiple of this many
  /// bytes. Zero is for a kernel that has no use for that.
  std::size_t alignment = 0;
  /// Zero, or the only width of a CPU's vector registers that the row is for. A device that has
  /// such rows takes no others.
  unsigned vector_bytes = 0;
};

// gemm_tiled's arguments: tile rows and columns, slab depth, a thread's rows and columns, and
// resident blocks.
// clang-format off
inline constexpr auto gemm_tilings = std::to_array<GemmTiling>({
    // NVIDIA H200 through CUDA, 4096 cubed.
    {DeviceClass::gpu, Scalar::f32, "gemm_tiled", "128, 128, 8, 8, 8, 2", 256, 128, 128, 51100, 16},
    {DeviceClass::gpu, Scalar::f32, "gemm_tiled", "64, 128, 16, 8, 8, 3", 128, 64, 128, 48800, 16},
    {DeviceClass::gpu, Scalar::f32, "gemm_tiled", "64, 64, 16, 8, 4, 4", 128, 64, 64, 41200, 16},
    {DeviceClass::gpu, Scalar::f32, "gemm_tiled", "32, 32, 16, 4, 4, 8", 64, 32, 32, 30800, 16},
    {DeviceClass::gpu, Scalar::f64, "gemm_tiled", "64, 128, 8, 8, 8, 2", 128, 64, 128, 25000, 16},
    {DeviceClass::gpu, Scalar::f64, "gemm_tiled", "64, 64, 8, 4, 4, 2", 256, 64, 64, 20900, 16},

    // Not measured.
    {DeviceClass::scalar_cpu, Scalar::f32, "gemm_serial", "128, 32, 128, 4", 1, 128, 32, 1},
    {DeviceClass::scalar_cpu, Scalar::f64, "gemm_serial", "128, 16, 128, 4", 1, 128, 16, 1},

    // gemm_panels' arguments: tile rows and columns, panel depth, and a thread's rows and columns.
    {DeviceClass::vector_cpu, Scalar::f32, "gemm_panels", "516, 256, 256, 12, 1", 32, 516, 256, 400, 0, 64},
    {DeviceClass::vector_cpu, Scalar::f32, "gemm_panels", "132, 128, 256, 12, 1", 32, 132, 128, 300, 0, 64},
    {DeviceClass::vector_cpu, Scalar::f64, "gemm_panels", "258, 256, 128, 6, 1", 32, 258, 256, 200, 0, 64},
    {DeviceClass::vector_cpu, Scalar::f32, "gemm_panels", "258, 256, 128, 3, 1", 32, 258, 256, 200},
    {DeviceClass::vector_cpu, Scalar::f64, "gemm_panels", "128, 128, 128, 1, 1", 32, 128, 128, 100},
});
// clang-format on

/// The kinds of device on which a vendor's library measured faster than the shared kernels.
/// Provider::automatic takes it there, and the shared kernels everywhere else.
struct FasterVendor {
  DeviceClass device;
  Scalar scalar;
  std::string_view library;
};

inline constexpr auto faster_vendors = std::to_array<FasterVendor>({
    // NVIDIA H200, TFLOP/s at 4097 cubed: 44.2 against 42.0. At 4096 the two are level.
    {DeviceClass::gpu, Scalar::f32, "cuBLAS"},
    // At 4096 cubed: 62.9, on tensor cores, against 25.0.
    {DeviceClass::gpu, Scalar::f64, "cuBLAS"},
    {DeviceClass::vector_cpu, Scalar::f32, "OpenBLAS"},
    {DeviceClass::vector_cpu, Scalar::f64, "OpenBLAS"},
    {DeviceClass::scalar_cpu, Scalar::f32, "OpenBLAS"},
    {DeviceClass::scalar_cpu, Scalar::f64, "OpenBLAS"},
});

}  // namespace crosswarp::kernels
