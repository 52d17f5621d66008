// The picture of `crosswarp bench --plot`.
#pragma once

#include <string>
#include <vector>

#include "cli/ceilings.hpp"

namespace crosswarp::cli {

struct RooflinePoint {
  std::string label;
  double intensity = 0;  ///< Operations for each byte. Work with none gets only its bar.
  double rate = 0;       ///< Thousands of millions of operations a second.
  double share = 0;      ///< Of the ceiling that binds it.
  bool is_vendor = false;
};

struct Roofline {
  std::string title;
  Ceilings ceilings;
  std::vector<RooflinePoint> points;
};

/// An SVG document with a panel for each device: its roofline, and a bar for each result's share.
std::string draw_rooflines(const std::vector<Roofline>& rooflines);

}  // namespace crosswarp::cli
