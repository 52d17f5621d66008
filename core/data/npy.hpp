// NumPy's .npy files, versions 1 to 3.
#pragma once

#include <crosswarp/types.hpp>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace crosswarp::data {

/// The type of an array's items.
struct Dtype {
  /// NumPy's name for it, such as "float32".
  std::string name() const;
  bool operator==(const Dtype&) const = default;

  char kind = 'u';         ///< NumPy's letter: b, i, u, f, c, or another for what is not a number.
  std::uint64_t size = 1;  ///< In bytes.
  std::string spelling;    ///< The header's own words, for what is not a number.
};

/// bf16, which NumPy lacks, travels as uint16; Scalar::none as uint8.
Dtype dtype_of(Scalar scalar);

/// An array in C order, little-endian.
struct HostArray {
  Dtype dtype;
  std::vector<std::uint64_t> shape;
  std::string bytes;
};

bool is_npy(std::string_view contents);

/// Reorders Fortran order and swaps big-endian numbers. Throws std::runtime_error, naming `path`.
HostArray decode_npy(std::string contents, const std::string& path);

/// What precedes the array's bytes in its file.
std::string npy_header(const HostArray& array);

}  // namespace crosswarp::data
