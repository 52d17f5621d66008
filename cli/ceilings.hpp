// The most that a device is seen to move and to compute, against which results are held.
#pragma once

#include <crosswarp/device.hpp>

#include <string>

namespace crosswarp::cli {

/// Both rates are in thousands of millions a second.
struct Ceilings {
  double bandwidth = 0;
  double arithmetic = 0;
  std::string arithmetic_name;  ///< "f32", "f64" or "tensor".
  bool is_derived = false;      ///< Whether `arithmetic` follows from the clock, unmeasured.
};

/// Measures the memory, and the arithmetic that work on `dtype` uses. Throws if a result is wrong.
Ceilings measure_ceilings(const Device& device, const std::string& dtype);

}  // namespace crosswarp::cli
