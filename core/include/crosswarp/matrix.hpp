// Views of buffers as matrices.
#pragma once

#include <crosswarp/buffer.hpp>

#include <cstddef>
#include <type_traits>
#include <utility>

namespace crosswarp::inline v0 {

/// Where a view's elements lie. Element (i, j) of matrix b is at b * stride + i * ld + j, with i
/// and j swapped if the view is transposed.
struct MatrixLayout {
  std::size_t rows = 0;  ///< As the view has them, like `columns`.
  std::size_t columns = 0;
  std::size_t ld = 0;  ///< Elements from one stored row to the next.
  std::size_t batch = 1;
  std::size_t stride = 0;  ///< Elements from one matrix of the batch to the next.
  bool transposed = false;
};

/// A row-major view of a buffer, which it keeps alive. Making one moves no data and checks nothing:
/// the operation that takes it does. Slice the buffer to start anywhere but at its first element.
template <typename T>
class Matrix {
 public:
  Matrix() = default;
  /// Rows that follow each other without a gap.
  Matrix(Buffer<T> buffer, std::size_t rows, std::size_t columns)
      : buffer_(std::move(buffer)), layout_{.rows = rows, .columns = columns, .ld = columns} {}
  /// Any layout at once.
  Matrix(Buffer<T> buffer, const MatrixLayout& layout)
      : buffer_(std::move(buffer)), layout_(layout) {}

  /// A matrix converts to its read-only form.
  template <typename U>
    requires(std::is_const_v<T> && std::is_same_v<U, std::remove_const_t<T>>)
  Matrix(const Matrix<U>& other) : Matrix(other.buffer(), other.layout()) {}

  /// The same memory with rows and columns swapped, which is also how to view column-major data.
  [[nodiscard]] Matrix transposed() const {
    Matrix view = *this;
    std::swap(view.layout_.rows, view.layout_.columns);
    view.layout_.transposed = !layout_.transposed;
    return view;
  }

  /// The view whose stored rows start `elements` apart. What lies between them is never touched.
  [[nodiscard]] Matrix ld(std::size_t elements) const {
    Matrix view = *this;
    view.layout_.ld = elements;
    return view;
  }

  /// `count` matrices like this one, which start `stride` elements apart.
  [[nodiscard]] Matrix batched(std::size_t count, std::size_t stride) const {
    Matrix view = *this;
    view.layout_.batch = count;
    view.layout_.stride = stride;
    return view;
  }

  std::size_t rows() const { return layout_.rows; }
  std::size_t columns() const { return layout_.columns; }
  const MatrixLayout& layout() const { return layout_; }
  const Buffer<T>& buffer() const { return buffer_; }

 private:
  Buffer<T> buffer_;
  MatrixLayout layout_;
};

namespace detail {

/// A matrix of any element type.
struct AnyMatrix {
  template <typename T>
  AnyMatrix(const Matrix<T>& matrix)
      : bytes(matrix.buffer().template as<std::byte>()),
        element_size(sizeof(T)),
        layout(matrix.layout()) {}

  Buffer<const std::byte> bytes;
  std::size_t element_size;
  MatrixLayout layout;
};

}  // namespace detail
}  // namespace crosswarp::inline v0
