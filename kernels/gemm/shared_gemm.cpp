// Runs a checked GEMM on the shared kernels.
#include "kernels/gemm/shared_gemm.hpp"

#include <fmt/core.h>

#include <crosswarp/transpose.hpp>

#include <algorithm>
#include <bit>
#include <utility>

#include "core/library_support.hpp"
#include "kernels/launching.hpp"

namespace crosswarp::kernels {
namespace {

// Splitting k, for a product with too few tiles to occupy the device.
constexpr std::size_t split_blocks_per_unit = 4;
constexpr std::size_t split_least_depth = 512;
constexpr std::size_t split_most_gpu_bytes = std::size_t{16} << 20;
constexpr std::size_t split_most_cpu_bytes = std::size_t{512} << 10;

// Copying an operand into a better layout, for a product that reads each element often enough.
constexpr std::size_t repack_least_extent = 256;
constexpr double repack_least_products = 0x1p28;
constexpr std::size_t repack_row_bytes = 128;

/// `aligned` says that A and B can be read in packs of the row's alignment.
void launch_product(const Queue& queue, const Product& product, const GemmTiling& tiling,
                    bool aligned) {
  const auto& [input, output, alpha, a, b, beta, c, allow_tf32] = product;
  const bool aligned_c = tiling.alignment != 0 && rows_are_aligned(c, tiling.alignment);
  const Kernel& kernel = embedded_kernel(queue.device(), "gemm", tiling.kernel,
                                         arguments_of(tiling, input, output, a.layout.transposed,
                                                      b.layout.transposed, aligned, aligned_c));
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
                      fmt::format("{}, {}, {}, {}", device_type(sum_of(product.input)),
                                  device_type(product.output), tile_m, tile_n));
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
  const std::size_t part_bytes = c.rows * c.columns * size_of(sum_of(product.input));
  const std::size_t split_most_bytes =
      tiling.device == DeviceClass::gpu ? split_most_gpu_bytes : split_most_cpu_bytes;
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
  product.output = sum_of(product.input);
  product.c.element_size = size_of(product.output);
  product.alpha = 1;
  product.beta = 0;
  return product;
}

void launch_in_parts(const Queue& queue, const Product& product, const GemmTiling& tiling,
                     bool aligned) {
  const std::size_t whole_parts = count_parts(queue.device(), product, tiling);
  if (whole_parts < 2) return launch_product(queue, product, tiling, aligned);

  // A depth in sixteens keeps aligned operands aligned. What is left over is one more, short, part.
  const std::size_t k = product.a.layout.columns;
  const std::size_t depth = k / whole_parts / 16 * 16;
  const std::size_t rest = k - whole_parts * depth;
  const std::size_t part_count = whole_parts + (rest == 0 ? 0 : 1);
  const MatrixLayout& c = product.c.layout;
  const std::size_t part_bytes = c.rows * c.columns * size_of(sum_of(product.input));
  const auto parts = queue.scratch<std::byte>(part_count * part_bytes);
  launch_product(queue, stretches(product, 0, depth, whole_parts, parts), tiling, aligned);
  if (rest != 0) {
    const auto last_part = parts.slice(whole_parts * part_bytes, part_bytes);
    launch_product(queue, stretches(product, k - rest, rest, 1, last_part), tiling, aligned);
  }
  combine(queue, product, parts, part_count);
}

/// Replaces an operand by a copy whose rows are padded with zeros to whole cache lines, and which
/// is stored transposed or not as asked. Gives false, and leaves it, if there is no room for that.
bool repack(const Queue& queue, AnyMatrix& matrix, bool is_transposed) {
  if (batch_stride(matrix.layout) == 0) matrix.layout.batch = 1;
  AnyMatrix copy = matrix;
  MatrixLayout& layout = copy.layout;
  layout.transposed = is_transposed;
  const std::size_t row_bytes = stored_columns(layout) * copy.element_size;
  layout.ld = divide_up(row_bytes, repack_row_bytes) * repack_row_bytes / copy.element_size;
  layout.stride = stored_rows(layout) * layout.ld;
  try {
    const auto bytes = queue.scratch<std::byte>(layout.batch * layout.stride * copy.element_size);
    if (row_bytes % 16 != 0) queue.fill(bytes.as<std::uint32_t>(), 0);
    copy.bytes = bytes;
  } catch (const Error& error) {
    if (error.code() != ErrorCode::out_of_memory) throw;
    return false;
  }
  detail::transpose(queue, transposed(matrix), copy);
  matrix = std::move(copy);
  return true;
}

/// Matrix units take narrow elements several times faster from aligned rows, and Hopper's take
/// bytes twice as fast if k is contiguous. Gives whether both A and B are aligned afterwards.
bool prepare_operands(const Queue& queue, Product& product, const GemmTiling& tiling) {
  if (tiling.alignment == 0) return false;
  const MatrixLayout& c = product.c.layout;
  const std::size_t k = product.a.layout.columns;
  const bool pays = tiling.uses_matrix_units() && size_of(product.input) < 4 &&
                    std::min({c.rows, c.columns, k}) >= repack_least_extent &&
                    static_cast<double>(c.rows * c.columns * c.batch) * static_cast<double>(k) >=
                        repack_least_products;
  const bool wants_k_contiguous = product.input == Scalar::i8 && tiling.uses_wgmma();
  const auto prepare = [&](AnyMatrix& matrix, bool transposed_for_k) {
    const bool aligned = rows_are_aligned(matrix, tiling.alignment);
    const bool is_transposed = wants_k_contiguous ? transposed_for_k : matrix.layout.transposed;
    if (!pays || (aligned && is_transposed == matrix.layout.transposed)) return aligned;
    return repack(queue, matrix, is_transposed) || aligned;
  };
  return prepare(product.a, false) && prepare(product.b, true);
}

}  // namespace

AnyMatrix transposed(AnyMatrix matrix) {
  std::swap(matrix.layout.rows, matrix.layout.columns);
  matrix.layout.transposed = !matrix.layout.transposed;
  return matrix;
}

bool rows_are_aligned(const AnyMatrix& matrix, std::size_t alignment) {
  const MatrixLayout& layout = matrix.layout;
  const std::size_t lengths = stored_columns(layout) | row_stride(layout) | batch_stride(layout);
  return (core::alignment_of(matrix.bytes) | lengths * matrix.element_size) % alignment == 0;
}

std::size_t count_tiles(const MatrixLayout& c, std::size_t tile_m, std::size_t tile_n) {
  return divide_up(c.rows, tile_m) * divide_up(c.columns, tile_n) * c.batch;
}

void multiply(const Queue& queue, Product product, const GemmTiling& tiling) {
  const bool aligned = prepare_operands(queue, product, tiling);
  launch_in_parts(queue, product, tiling, aligned);
}

void scale(const Queue& queue, const Product& product) {
  if (product.beta != 1) combine(queue, product, {}, 0);
}

}  // namespace crosswarp::kernels
