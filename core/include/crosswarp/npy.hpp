// Arrays in NumPy's .npy files.
#pragma once

#include <crosswarp/array.hpp>
#include <crosswarp/half.hpp>
#include <crosswarp/types.hpp>

#include <string>

namespace crosswarp::inline v0 {
namespace detail {

CROSSWARP_API void load_npy(const std::string& path, const AnyArray& array, Scalar scalar);
CROSSWARP_API void save_npy(const std::string& path, const AnyArray& array, Scalar scalar);

}  // namespace detail

/// Reads versions 1 to 3, in C or Fortran order and either byte order. Nothing is converted: the
/// dtype must be T's. BFloat16 goes as uint16, and a struct as any dtype of its size that is not a
/// real number. Throws, naming the file and what is wrong with it.
template <typename T>
Array<T> load_npy(const std::string& path) {
  Array<T> array;
  detail::load_npy(path, array, scalar_of<T>());
  return array;
}

/// Writes the newest copy. If that fails, what the file held stays whole.
template <typename T>
void save_npy(const std::string& path, const Array<T>& array) {
  detail::save_npy(path, array, scalar_of<T>());
}

}  // namespace crosswarp::inline v0
