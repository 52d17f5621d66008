// Runs a checked GEMM on the shared kernels.
#include "kernels/gemm/shared_gemm.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <tuple>

#include "core/library_support.hpp"
#include "kernels/launching.hpp"

namespace crosswarp::kernels {
namespace {

// Splitting k, for a product with too few tiles to occupy the device.
constexpr std::size_t split_blocks_per_unit = 4;
constexpr std::size_t split_least_depth = 512;
constexpr std::size_t split_most_bytes = std::size_t{512} << 10;

std::string_view type_name(Scalar scalar) { return scalar == Scalar::f64 ? "double" : "float"; }

std::size_t count_tiles(const MatrixLayout& c, std::size_t tile_m, std::size_t tile_n) {
  return divide_up(c.rows, tile_m) * divide_up(c.columns, tile_n) * c.batch;
}

bool rows_are_aligned(const AnyMatrix& matrix, std::size_t alignment) {
  const MatrixLayout& layout = matrix.layout;
  const std::size_t lengths = stored_columns(layout) | row_stride(layout) | batch_stride(layout);
  return (core::alignment_of(matrix.bytes) | lengths * matrix.element_size) % alignment == 0;
}

void launch_product(const Queue& queue, const Product& product, const GemmTiling& tiling) {
  const auto& [scalar, alpha, a, b, beta, c] = product;
  const bool aligned = tiling.alignment != 0 && rows_are_aligned(a, tiling.alignment) &&
                       rows_are_aligned(b, tiling.alignment) &&
                       rows_are_aligned(c, tiling.alignment);
  const Kernel& kernel =
      embedded_kernel(queue.device(), "gemm", tiling.kernel,
                      fmt::format("{}, {}, {}, {}, {}", type_name(scalar), a.layout.transposed,
                                  b.layout.transposed, aligned, tiling.arguments));
  // clang-format off
  Argument arguments[] = {
      0, c.layout.rows, c.layout.columns, a.layout.columns, alpha,
      Argument::buffer(a.bytes), row_stride(a.layout), batch_stride(a.layout),
      Argument::buffer(b.bytes), row_stride(b.layout), batch_stride(b.layout), beta,
      Argument::buffer(c.bytes), row_stride(c.layout), batch_stride(c.layout)};
  // clang-format on
  launch_tiles(queue, kernel, count_tiles(c.layout, tiling.tile_m, tiling.tile_n), tiling.block,
               arguments);
}

/// Queues C = alpha * (the sum of the dense matrices in `parts`) + beta * C.
void combine(const Queue& queue, const Product& product, const AnyBuffer& parts,
             std::size_t part_count) {
  constexpr std::size_t tile_m = 2;
  constexpr std::size_t tile_n = 32;
  const MatrixLayout& c = product.c.layout;
  const Kernel& kernel =
      embedded_kernel(queue.device(), "gemm", "gemm_combine",
                      fmt::format("{}, {}, {}", type_name(product.scalar), tile_m, tile_n));
  // clang-format off
  Argument arguments[] = {
      0, c.rows, c.columns, product.alpha, Argument::buffer(parts), part_count, product.beta,
      Argument::buffer(product.c.bytes), row_stride(c), batch_stride(c)};
  // clang-format on
  launch_tiles(queue, kernel, count_tiles(c, tile_m, tile_n), tile_m * tile_n, arguments);
}

/// Into how many equal parts to split k; less than two means not at all.
std::size_t count_parts(const Device& device, const Product& product, const GemmTiling& tiling) {
  const MatrixLayout& c = product.c.layout;
  const std::size_t tiles = count_tiles(c, tiling.tile_m, tiling.tile_n);
  const std::size_t units = device.info().compute_units;
  if (c.batch != 1 || tiles >= units) return 1;
  const std::size_t part_bytes = c.rows * c.columns * product.c.element_size;
  if (part_bytes > split_most_bytes) return 1;
  return std::bit_floor(
      std::min({split_blocks_per_unit * units / tiles, product.a.layout.columns / split_least_depth,
                split_most_bytes / part_bytes - 1}));
}

/// `count` consecutive stretches of `depth` along k, from `first` on, as a batch into `parts`.
Product stretches(Product product, std::size_t first, std::size_t depth, std::size_t count,
                  const Buffer<std::byte>& parts) {
  const auto narrow = [&](AnyMatrix& matrix, bool k_is_contiguous) {
    MatrixLayout& layout = matrix.layout;
    layout.ld = row_stride(layout);
    const std::size_t k_stride = k_is_contiguous ? 1 : layout.ld;
    const std::size_t skipped = first * k_stride * matrix.element_size;
    matrix.bytes = matrix.bytes.slice(skipped, matrix.bytes.size() - skipped);
    layout.batch = count;
    layout.stride = depth * k_stride;
  };
  narrow(product.a, !product.a.layout.transposed);
  narrow(product.b, product.b.layout.transposed);
  product.a.layout.columns = product.b.layout.rows = depth;

  MatrixLayout& c = product.c.layout;
  c = {c.rows, c.columns, c.columns, count, c.rows * c.columns};
  product.c.bytes = parts;
  product.alpha = 1;
  product.beta = 0;
  return product;
}

}  // namespace

const GemmTiling& choose_tiling(const Device& device, const Product& product) {
  const DeviceInfo& info = device.info();
  const DeviceClass device_class = class_of(device);
  const auto score = [&](const GemmTiling& row) {
    const bool suits = row.device == device_class && row.scalar == product.scalar &&
                       (row.vector_bytes == 0 || row.vector_bytes == info.vector_bytes);
    // The busiest unit sets the time, and a tile takes as long however little of it is in C.
    const std::size_t tiles = count_tiles(product.c.layout, row.tile_m, row.tile_n);
    const std::size_t work = divide_up(tiles, info.compute_units) * row.tile_m * row.tile_n;
    return std::tuple(suits, row.vector_bytes, row.rate / static_cast<double>(work));
  };
  return *std::ranges::max_element(gemm_tilings, {}, score);
}

void multiply(const Queue& queue, const Product& product, const GemmTiling& tiling) {
  const std::size_t whole_parts = count_parts(queue.device(), product, tiling);
  if (whole_parts < 2) return launch_product(queue, product, tiling);

  // A depth in fours keeps aligned operands aligned. What is left over is one more, short, part.
  const std::size_t k = product.a.layout.columns;
  const std::size_t depth = k / whole_parts / 4 * 4;
  const std::size_t rest = k - whole_parts * depth;
  const std::size_t part_count = whole_parts + (rest == 0 ? 0 : 1);
  const MatrixLayout& c = product.c.layout;
  const std::size_t part_bytes = c.rows * c.columns * product.c.element_size;
  const auto parts = queue.scratch<std::byte>(part_count * part_bytes);
  launch_product(queue, stretches(product, 0, depth, whole_parts, parts), tiling);
  if (rest != 0) {
    const auto last_part = parts.slice(whole_parts * part_bytes, part_bytes);
    launch_product(queue, stretches(product, k - rest, rest, 1, last_part), tiling);
  }
  combine(queue, product, parts, part_count);
}

void scale(const Queue& queue, const Product& product) {
  if (product.beta != 1) combine(queue, product, {}, 0);
}

}  // namespace crosswarp::kernels
