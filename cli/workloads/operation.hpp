// The operations of `crosswarp bench`. Each family lists its own, a row for each element type.
#pragma once

#include <span>
#include <string_view>

#include "cli/workloads/measuring.hpp"

namespace crosswarp::cli {

/// One timed and checked run. The two counts place it on the roofline.
struct Measurement {
  Milliseconds time;
  double operations = 0;     ///< A multiply-add is two. Zero for work that only moves data.
  double bytes = 0;          ///< The least that must be read and written.
  std::string library;       ///< The vendor's; empty for the shared kernels.
  double scratch_bytes = 0;  ///< Device memory beyond the operands. Only the primitives measure it.
};

/// What an operation's rate counts.
enum class Rate : std::uint8_t { operations, bytes, elements };

struct Operation {
  std::string_view name;
  std::string_view dtype;  ///< "f32", "f64", "i32", "i64", "f16", "bf16", "tf32" or "i8".
  /// Gives the shared kernels first, then the vendor's library if there is one.
  std::vector<Measurement> (*measure)(const Queue& queue, std::size_t size);
  Rate rate;
  bool square;  ///< Whether the size is a matrix's side, and not a length.
  /// Default sizes, which take a second or two: on a GPU, on `cpu`, and on anything else.
  std::size_t gpu_size, cpu_size, other_size;
  bool has_vendor = false;
};

std::span<const Operation> gemm_operations();
std::span<const Operation> primitive_operations();

}  // namespace crosswarp::cli
