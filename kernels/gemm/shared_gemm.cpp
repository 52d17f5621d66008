// Runs a checked GEMM on the shared kernels.
#include "kernels/gemm/shared_gemm.hpp"

#include <fmt/core.h>

#include <crosswarp/transpose.hpp>

#include <algorithm>
#include <tuple>
#include <utility>
#include <vector>

#include "core/library_support.hpp"
#include "kernels/bundled.hpp"
#include "kernels/launching.hpp"

namespace crosswarp::kernels {
namespace {

// Copying an operand into a better layout, for a product that reads each element often enough.
constexpr std::size_t repack_least_extent = 256;
constexpr double repack_least_products = 0x1p28;
constexpr std::size_t repack_row_bytes = 128;

/// `aligned` says that A and B can be read in packs of the row's alignment. `whole_k` is zero
/// unless the batch is of stretches along k.
void launch_product(const Queue& queue, const Product& product, const GemmTiling& tiling,
                    bool aligned, std::size_t whole_k = 0) {
  const auto& [input, output, alpha, a, b, beta, c, allow_tf32] = product;
  const bool aligned_c = tiling.alignment != 0 && rows_are_aligned(c, tiling.alignment);
  const Kernel& kernel = embedded_kernel(queue.device(), "gemm", tiling.kernel,
                                         arguments_of(tiling, input, output, a.layout.transposed,
                                                      b.layout.transposed, aligned, aligned_c));
  // clang-format off
  Argument arguments[] = {
      0, c.layout.rows, c.layout.columns, a.layout.columns, whole_k, alpha,
      Argument::buffer(a.bytes), row_stride(a.layout), batch_stride(a.layout),
      Argument::buffer(b.bytes), row_stride(b.layout), batch_stride(b.layout), beta,
      Argument::buffer(c.bytes), row_stride(c.layout), batch_stride(c.layout)};
  // clang-format on
  launch_tiles(queue, kernel, count_tiles(c.layout, tiling.tile_m, tiling.tile_n), tiling.block,
               arguments);
}

constexpr std::size_t combine_tile_m = 2;
constexpr std::size_t combine_tile_n = 32;

std::string combine_arguments(Scalar input, Scalar output) {
  return fmt::format("{}, {}, {}, {}", device_type(sum_of(input)), device_type(output),
                     combine_tile_m, combine_tile_n);
}

/// Queues C = alpha * (the sum of the dense matrices in `parts`) + beta * C.
void combine(const Queue& queue, const Product& product, const AnyBuffer& parts,
             std::size_t part_count) {
  const MatrixLayout& c = product.c.layout;
  const Kernel& kernel = embedded_kernel(queue.device(), "gemm", "gemm_combine",
                                         combine_arguments(product.input, product.output));
  // clang-format off
  Argument arguments[] = {
      0, c.rows, c.columns, product.alpha, Argument::buffer(parts), part_count, product.beta,
      Argument::buffer(product.c.bytes), row_stride(c), batch_stride(c)};
  // clang-format on
  launch_tiles(queue, kernel, count_tiles(c, combine_tile_m, combine_tile_n),
               combine_tile_m * combine_tile_n, arguments);
}

/// Multiplies stretches of `depth` along k as a batch, into scratch memory, and adds the parts up.
void launch_in_parts(const Queue& queue, const Product& product, const GemmTiling& tiling,
                     bool aligned, std::size_t depth) {
  const std::size_t k = product.a.layout.columns;
  const std::size_t count = divide_up(k, depth);
  Product parts = product;
  const auto narrow = [&](MatrixLayout& layout, bool k_is_contiguous) {
    layout.ld = row_stride(layout);
    layout.batch = count;
    layout.stride = depth * (k_is_contiguous ? 1 : layout.ld);
  };
  narrow(parts.a.layout, !product.a.layout.transposed);
  narrow(parts.b.layout, product.b.layout.transposed);
  parts.a.layout.columns = parts.b.layout.rows = depth;

  MatrixLayout& c = parts.c.layout;
  c = {c.rows, c.columns, c.columns, count, c.rows * c.columns};
  parts.output = sum_of(product.input);
  parts.c.element_size = size_of(parts.output);
  parts.c.bytes = queue.scratch<std::byte>(count * c.stride * parts.c.element_size);
  parts.alpha = 1;
  parts.beta = 0;
  launch_product(queue, parts, tiling, aligned, k);
  combine(queue, product, parts.c.bytes, count);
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

/// Of the rows for the same devices, a bundle takes the fastest, and for small products the last of
/// those that any GPU can run. It takes none that rounds to TF32.
std::vector<const GemmTiling*> rows_to_bundle(Scalar input) {
  const auto devices_of = [](const GemmTiling* row) {
    return std::tuple(row->device, row->vector_bytes, row->architecture);
  };
  std::vector<const GemmTiling*> rows;
  for (const GemmTiling& row : gemm_tilings) {
    if (row.serves(input) && !(input == Scalar::f32 && row.uses_matrix_units())) {
      rows.push_back(&row);
    }
  }
  std::vector<const GemmTiling*> chosen;
  for (const GemmTiling* row : rows) {
    std::vector<const GemmTiling*> alike = rows;
    std::erase_if(alike, [&](const auto* other) { return devices_of(other) != devices_of(row); });
    if (row == std::ranges::max(alike, {}, &GemmTiling::rate) ||
        (row == alike.back() && row->architecture.empty())) {
      chosen.push_back(row);
    }
  }
  return chosen;
}

void add_row_instances(Instances& all, const GemmTiling& row, Scalar input, Scalar output) {
  all.push_back({row.device, "gemm", "gemm_combine", combine_arguments(input, output),
                 combine_tile_m * combine_tile_n});
  Instance instance{row.device,
                    "gemm",
                    row.kernel,
                    "",
                    row.block,
                    row.architecture,
                    row.uses_matrix_units(),
                    row.vector_bytes == 64};
  for (unsigned flags = 0; flags < (row.alignment == 0 ? 4U : 16U); ++flags) {
    const auto has = [&](unsigned bit) { return (flags >> bit & 1) != 0; };
    instance.arguments = arguments_of(row, input, output, has(0), has(1), has(2), has(3));
    all.push_back(instance);
  }
}

}  // namespace

void add_gemm_instances(Instances& all, Scalar input) {
  for (const GemmTiling* row : rows_to_bundle(input)) {
    add_row_instances(all, *row, input, sum_of(input));
    if (size_of(input) == 2) add_row_instances(all, *row, input, input);
  }
  // For `repack`.
  if (size_of(input) < 4) add_transpose_instances(all, input);
}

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

void multiply(const Queue& queue, Product product, const GemmPlan& plan) {
  const GemmTiling& tiling = *plan.tiling;
  const bool aligned = prepare_operands(queue, product, tiling);
  if (plan.parts == 1) return launch_product(queue, product, tiling, aligned);
  // A depth in whole cache lines keeps aligned operands aligned.
  const std::size_t line = 128 / size_of(product.input);
  launch_in_parts(queue, product, tiling, aligned,
                  divide_up(product.a.layout.columns, plan.parts * line) * line);
}

void scale(const Queue& queue, const Product& product) {
  if (product.beta != 1) combine(queue, product, {}, 0);
}

}  // namespace crosswarp::kernels
