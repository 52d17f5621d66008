// Which GEMM kernel and tile, and which provider, suits a device.
#pragma once

#include <crosswarp/dim3.hpp>
#include <crosswarp/gemm.hpp>
#include <crosswarp/types.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "kernels/device_class.hpp"

namespace crosswarp::kernels {

/// How the kernels spell a type.
constexpr std::string_view device_type(Scalar scalar) {
  switch (scalar) {
    case Scalar::i8: return "signed char";
    case Scalar::i32: return "int";
    case Scalar::f16: return "half";
    case Scalar::bf16: return "nv_bfloat16";
    case Scalar::f64: return "double";
    default: return "float";
  }
}

/// One way to run a GEMM: `kernel<T, Out, TransposeA, TransposeB, Aligned, arguments>`, from
/// gemm/`kernel`.cu, with a block for each tile of C, which the block finds with `place_tile`.
///
/// Every such kernel takes (first_tile, m, n, k, whole_k, alpha, a, a_ld, a_stride, b, b_ld,
/// b_stride, beta, c, c_ld, c_stride), with sizes as `long long` and in elements. No extent is
/// zero, C is not transposed, and a beta of zero means that C must not be read. Unless `whole_k` is
/// zero, it is the sum of the batch's k, of which the last may be shorter.
struct GemmTiling {
  DeviceClass device;
  Scalar scalar;
  std::string_view kernel;
  std::string_view arguments;
  Dim3 block;
  std::size_t tile_m;
  std::size_t tile_n;
  /// GFLOP/s of one compute unit on a large product, from which choice.cpp estimates times.
  double rate;
  /// `Aligned` is true if each stored row of A, B and C starts and ends on a multiple of this many
  /// bytes. Zero is for a kernel that has no use for that.
  std::size_t alignment = 0;
  /// Zero, or the only width of a CPU's vector registers that the row is for. A device that has
  /// such rows takes no others.
  unsigned vector_bytes = 0;
  /// Empty, or the first of NVIDIA's architectures that the row is for. "sm_90a" asks for wgmma.
  std::string_view architecture{};
  /// The shared memory that the row needs, if that is more than the 32 KiB that all devices have.
  std::size_t shared_kib = 0;

  /// A row for f16 serves bf16 too, and a CPU's row for f32 serves all that is narrower.
  constexpr bool serves(Scalar input) const {
    if (device != DeviceClass::gpu) return (input == Scalar::f64) == (scalar == Scalar::f64);
    return scalar == (input == Scalar::bf16 ? Scalar::f16 : input);
  }
  /// Such a row for f32 rounds to TF32.
  constexpr bool uses_matrix_units() const { return kernel == "gemm_tensor"; }
  constexpr bool uses_wgmma() const { return architecture == "sm_90a"; }
  /// How many blocks a compute unit must hold to reach `rate`: a GPU kernel's last argument.
  constexpr std::size_t resident() const {
    return device == DeviceClass::gpu ? arguments.back() - '0' : 1;
  }
};

/// The template arguments of a row's kernel. gemm_tensor takes the alignment of C apart from that
/// of A and B.
inline std::string arguments_of(const GemmTiling& row, Scalar input, Scalar output,
                                bool transpose_a, bool transpose_b, bool aligned, bool aligned_c) {
  std::string text(device_type(input));
  const auto add = [&](bool flag) { text += flag ? ", true" : ", false"; };
  text.append(", ").append(device_type(output));
  add(transpose_a);
  add(transpose_b);
  if (row.uses_matrix_units()) add(aligned);
  add(aligned_c && (aligned || row.uses_matrix_units()));
  return text.append(", ").append(row.arguments);
}

/// The type in which products are summed.
constexpr Scalar sum_of(Scalar input) {
  return input == Scalar::f64 ? Scalar::f64 : input == Scalar::i8 ? Scalar::i32 : Scalar::f32;
}

/// Whether a device has what a row needs, whichever class the row is tuned for.
inline bool can_run(const Device& device, const GemmTiling& row) {
  if (row.shared_kib << 10 > device.limits().max_shared_bytes) return false;
  if (row.architecture.empty()) return true;
  const DeviceInfo& info = device.info();
  if (!info.architecture.starts_with("sm_") || device.warp_mode() != WarpMode::hardware)
    return false;
  // No later GPU has wgmma, and no OpenCL platform assembles it.
  if (row.uses_wgmma()) return info.architecture == "sm_90" && info.platform.empty();
  return std::pair(info.architecture.size(), std::string_view(info.architecture)) >=
         std::pair(row.architecture.size(), row.architecture);
}

// gemm_tiled's arguments: tile rows and columns, slab depth, a thread's rows and columns, and
// resident blocks.
// clang-format off
inline constexpr auto gemm_tilings = std::to_array<GemmTiling>({
    // NVIDIA H200 through CUDA, 4096 cubed. It has 132 compute units.
    {DeviceClass::gpu, Scalar::f32, "gemm_tiled", "256, 128, 8, 16, 8, 1", 256, 256, 128, 397, 16, 0, "sm_70"},
    {DeviceClass::gpu, Scalar::f32, "gemm_tiled", "128, 128, 8, 8, 8, 2", 256, 128, 128, 379, 16},
    {DeviceClass::gpu, Scalar::f32, "gemm_tiled", "64, 128, 16, 8, 8, 3", 128, 64, 128, 362, 16},
    {DeviceClass::gpu, Scalar::f32, "gemm_tiled", "64, 64, 16, 8, 4, 4", 128, 64, 64, 310, 16},
    {DeviceClass::gpu, Scalar::f32, "gemm_tiled", "32, 32, 16, 4, 4, 8", 64, 32, 32, 233, 16},
    {DeviceClass::gpu, Scalar::f64, "gemm_tiled", "64, 128, 8, 8, 8, 2", 128, 64, 128, 188, 16},
    {DeviceClass::gpu, Scalar::f64, "gemm_tiled", "64, 64, 8, 4, 4, 2", 256, 64, 64, 159, 16},

    // gemm_tensor's arguments: tile rows and columns, slab depth, threads, stages, resident blocks.
    {DeviceClass::gpu, Scalar::f16, "gemm_tensor", "128, 256, 64, 256, 4, 1", 256, 128, 256, 5014, 16, 0, "sm_90a", 192},
    {DeviceClass::gpu, Scalar::f16, "gemm_tensor", "128, 128, 32, 128, 4, 3", 128, 128, 128, 4226, 16, 0, "sm_90a", 64},
    {DeviceClass::gpu, Scalar::f16, "gemm_tensor", "64, 64, 64, 128, 4, 3", 128, 64, 64, 2748, 16, 0, "sm_90a", 64},
    {DeviceClass::gpu, Scalar::f16, "gemm_tensor", "64, 64, 16, 128, 2, 4", 128, 64, 64, 1375, 16},
    {DeviceClass::gpu, Scalar::i8, "gemm_tensor", "128, 256, 128, 256, 4, 1", 256, 128, 256, 9827, 16, 0, "sm_90a", 192},
    {DeviceClass::gpu, Scalar::i8, "gemm_tensor", "64, 64, 128, 128, 4, 3", 128, 64, 64, 5761, 16, 0, "sm_90a", 64},
    {DeviceClass::gpu, Scalar::f32, "gemm_tensor", "128, 128, 32, 128, 3, 2", 128, 128, 128, 1046, 16, 0, "sm_80", 96},
    {DeviceClass::gpu, Scalar::f64, "gemm_tensor", "64, 128, 16, 128, 3, 2", 128, 64, 128, 348, 16, 0, "sm_90", 128},
    // The same card through OpenCL, which has no wgmma.
    {DeviceClass::gpu, Scalar::f16, "gemm_tensor", "128, 128, 16, 128, 4, 2", 128, 128, 128, 2902, 16, 0, "sm_75"},
    {DeviceClass::gpu, Scalar::i8, "gemm_tensor", "128, 128, 64, 128, 2, 2", 128, 128, 128, 4733, 16, 0, "sm_75"},
    {DeviceClass::gpu, Scalar::i8, "gemm_tensor", "32, 64, 32, 64, 2, 4", 64, 32, 64, 2243, 16},

    // gemm_serial's arguments: tile rows and columns, strip depth, and the side of a square of A.
    // One core of an AMD Zen 3 through PoCL 3.1, 1024 cubed.
    {DeviceClass::scalar_cpu, Scalar::f32, "gemm_serial", "32, 128, 16, 4", 1, 32, 128, 59},
    {DeviceClass::scalar_cpu, Scalar::f64, "gemm_serial", "24, 128, 8, 4", 1, 24, 128, 24},

    // gemm_panels' arguments: tile rows and columns, panel depth, and a patch's rows and columns.
    // An Intel Xeon with AVX-512, 2048 cubed: 2 threads for floats, and 16 for doubles.
    {DeviceClass::vector_cpu, Scalar::f32, "gemm_panels", "516, 512, 256, 12, 32", 32, 516, 512, 93, 0, 64},
    {DeviceClass::vector_cpu, Scalar::f32, "gemm_panels", "264, 256, 256, 12, 32", 32, 264, 256, 77, 0, 64},
    {DeviceClass::vector_cpu, Scalar::f32, "gemm_panels", "132, 128, 256, 12, 32", 32, 132, 128, 73, 0, 64},
    {DeviceClass::vector_cpu, Scalar::f64, "gemm_panels", "264, 256, 256, 12, 16", 32, 264, 256, 30, 0, 64},
    // One core of an AMD Zen 3, with AVX2: 2048 cubed for floats, and 1024 for doubles.
    {DeviceClass::vector_cpu, Scalar::f32, "gemm_panels", "516, 512, 128, 6, 16", 32, 516, 512, 89},
    {DeviceClass::vector_cpu, Scalar::f32, "gemm_panels", "258, 256, 256, 6, 16", 32, 258, 256, 87},
    {DeviceClass::vector_cpu, Scalar::f32, "gemm_panels", "132, 128, 256, 6, 16", 32, 132, 128, 79},
    {DeviceClass::vector_cpu, Scalar::f64, "gemm_panels", "264, 256, 128, 4, 8", 32, 264, 256, 39},
});
// clang-format on

/// The layouts of A and B for which a vendor's library is the faster.
enum class Layouts : std::uint8_t {
  any,
  aligned,         ///< Each stored row starts and ends on 16 bytes.
  aligned_along_k  ///< And only B is transposed.
};

/// The kinds of device on which a vendor's library measured faster than the shared kernels.
/// Provider::automatic takes it there, and the shared kernels everywhere else.
struct FasterVendor {
  DeviceClass device;
  Scalar scalar;
  std::string_view library;
  Layouts layouts = Layouts::any;
};

// The vendor's rate comes first. CLBlast has no row: in TFLOP/s, 29 against 50 on an NVIDIA H200,
// and in GFLOP/s, 7 against 59 on a core through PoCL.
inline constexpr auto faster_vendors = std::to_array<FasterVendor>({
    // NVIDIA H200, TFLOP/s. At 1024 cubed 38 against 35, at 4096 51 against 52, and at 4097 44
    // against 42. With TF32, 395 against 138.
    {DeviceClass::gpu, Scalar::f32, "cuBLAS"},
    // At 4096 cubed, 63 against 46.
    {DeviceClass::gpu, Scalar::f64, "cuBLAS"},
    // At 4096 cubed 772 against 741, but at 4097 129 against 387.
    {DeviceClass::gpu, Scalar::f16, "cuBLAS", Layouts::aligned},
    {DeviceClass::gpu, Scalar::bf16, "cuBLAS", Layouts::aligned},
    // At 4096 cubed 1516 against 1316, but if B is not transposed 127 against 1058.
    {DeviceClass::gpu, Scalar::i8, "cuBLAS", Layouts::aligned_along_k},
    // 16 threads of an Intel Xeon, GFLOP/s. At 1024 cubed 775 against 643, and at 2048 959 against
    // 938. Doubles are level at 2048.
    {DeviceClass::vector_cpu, Scalar::f32, "OpenBLAS"},
    {DeviceClass::vector_cpu, Scalar::f64, "OpenBLAS"},
    // The same library, against one thread at a time.
    {DeviceClass::scalar_cpu, Scalar::f32, "OpenBLAS"},
    {DeviceClass::scalar_cpu, Scalar::f64, "OpenBLAS"},
});

}  // namespace crosswarp::kernels
