// Checks the buffers and matrices that a library call was given.
#pragma once

#include <crosswarp/matrix.hpp>
#include <crosswarp/types.hpp>

#include <cstddef>
#include <string>
#include <string_view>

namespace crosswarp::kernels {

using detail::AnyMatrix;

inline std::size_t stored_rows(const MatrixLayout& layout) {
  return layout.transposed ? layout.columns : layout.rows;
}

inline std::size_t stored_columns(const MatrixLayout& layout) {
  return layout.transposed ? layout.rows : layout.columns;
}

inline bool is_empty(const MatrixLayout& layout) {
  return layout.rows == 0 || layout.columns == 0 || layout.batch == 0;
}

/// The stride to use: zero for a single matrix, which then serves a whole batch.
inline std::size_t batch_stride(const MatrixLayout& layout) {
  return layout.batch == 1 ? 0 : layout.stride;
}

/// The leading dimension to use, since that of a single row can be anything.
inline std::size_t row_stride(const MatrixLayout& layout) {
  return stored_rows(layout) > 1 ? layout.ld : stored_columns(layout);
}

/// "3 x 4".
std::string shape_of(const MatrixLayout& layout);

/// Whether two matrices, which fit in their buffers, have an element in common. Blocks that lie
/// side by side in a larger matrix do not.
bool overlap(const AnyMatrix& first, const AnyMatrix& second);

/// The checks of one call. Each throws an Error that starts with the operation's name.
class OperandChecks {
 public:
  OperandChecks(std::string_view operation, const Device& device)
      : operation_(operation), device_(device) {}

  [[noreturn]] void fail(const std::string& message) const;

  /// The device can compute with the type.
  void scalar(Scalar scalar) const;
  /// The buffer is the device's.
  void buffer(std::string_view name, const AnyBuffer& buffer) const;
  void same_count(std::string_view name, std::size_t count, std::string_view other_name,
                  std::size_t other_count) const;
  /// Both buffers are the device's, and they have no byte in common.
  void apart(std::string_view name, const Buffer<const std::byte>& buffer,
             std::string_view output_name, const Buffer<const std::byte>& output) const;
  /// The same, but they may also have all bytes in common.
  void apart_or_same(std::string_view name, const Buffer<const std::byte>& buffer,
                     std::string_view output_name, const Buffer<const std::byte>& output) const;
  /// The matrix fits in its buffer, both are the device's, and they have no byte in common.
  void apart(std::string_view name, const AnyMatrix& matrix, std::string_view output_name,
             const Buffer<const std::byte>& output) const;
  /// The matrix fits in its buffer, and its batch does not overlap itself.
  void output(std::string_view name, const AnyMatrix& matrix) const;
  /// The matrix fits in its buffer, suits the batch of an output that passed, and avoids it.
  void input(std::string_view name, const AnyMatrix& matrix, std::string_view output_name,
             const AnyMatrix& output) const;

 private:
  void view(std::string_view name, const AnyMatrix& matrix) const;

  std::string_view operation_;
  Device device_;
};

}  // namespace crosswarp::kernels
