// Drawing rooflines as SVG.
#include "cli/roofline.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace crosswarp::cli {
namespace {

constexpr double page_width = 1000;
constexpr double panel_height = 400;
constexpr double plot_left = 80, plot_right = 560, plot_top = 56, plot_bottom = 340;
constexpr double bars_left = 760, bars_right = 930;

constexpr std::string_view ink = "#1f2328", faint_ink = "#656d76", grid_ink = "#e4e7eb";

std::string_view colour_of(const RooflinePoint& point) {
  return point.is_vendor ? "#d9730d" : "#1f6feb";
}

/// Names come from drivers, so anything but printable ASCII is replaced.
std::string escaped(std::string_view text) {
  std::string result;
  for (const char letter : text) {
    if (letter == '<' || letter == '>' || letter == '&') {
      result += fmt::format("&#{};", int{letter});
    } else {
      result += letter >= ' ' && letter <= '~' ? letter : '?';
    }
  }
  return result;
}

/// Whole decades, from the one below `least` to the one above `most`.
struct LogAxis {
  LogAxis(double least, double most, double from, double to)
      : first(static_cast<int>(std::floor(std::log10(least)))),
        last(std::max(first + 1, static_cast<int>(std::ceil(std::log10(most))))),
        from(from),
        to(to) {}

  double operator()(double value) const {
    return from + (to - from) * (std::log10(value) - first) / (last - first);
  }

  int first, last;
  double from, to;
};

class Panel {
 public:
  explicit Panel(const Roofline& roofline) : roofline_(roofline) {}

  std::string draw() {
    text(plot_left, 30, roofline_.title, "start", ink, R"( font-size="15" font-weight="bold")");
    draw_plot();
    draw_bars();
    return svg_;
  }

 private:
  void text(double x, double y, std::string_view words, std::string_view anchor,
            std::string_view colour, std::string_view more = "") {
    svg_ += fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}" fill="{}"{}>{}</text>)"
                        "\n",
                        x, y, anchor, colour, more, escaped(words));
  }

  void line(double x1, double y1, double x2, double y2, std::string_view colour, double width = 1) {
    svg_ += fmt::format(R"(<path d="M{:.1f} {:.1f}L{:.1f} {:.1f}" stroke="{}" stroke-width="{}"/>)"
                        "\n",
                        x1, y1, x2, y2, colour, width);
  }

  static std::string turned(double degrees, double x, double y) {
    return fmt::format(R"svg( transform="rotate({:.1f} {:.1f} {:.1f})")svg", degrees, x, y);
  }

  void draw_axes(const LogAxis& x, const LogAxis& y) {
    for (int decade = x.first; decade <= x.last; ++decade) {
      const double value = std::pow(10.0, decade);
      line(x(value), plot_top, x(value), plot_bottom, grid_ink);
      text(x(value), plot_bottom + 16, fmt::format("{:.7g}", value), "middle", faint_ink);
    }
    for (int decade = y.first; decade <= y.last; ++decade) {
      const double value = std::pow(10.0, decade);
      line(plot_left, y(value), plot_right, y(value), grid_ink);
      text(plot_left - 6, y(value) + 4, fmt::format("{:.8g}", value), "end", faint_ink);
    }
    text((plot_left + plot_right) / 2, plot_bottom + 36, "operations per byte", "middle", ink);
    const double middle = (plot_top + plot_bottom) / 2;
    text(16, middle, "GFLOP/s", "middle", ink, turned(-90, 16, middle));
  }

  void draw_plot() {
    const Ceilings& ceilings = roofline_.ceilings;
    const double ridge = ceilings.arithmetic / ceilings.bandwidth;
    double least_intensity = ridge / 30, most_intensity = ridge * 30;
    double least_rate = ceilings.arithmetic, most_rate = ceilings.arithmetic;
    for (const RooflinePoint& point : roofline_.points) {
      if (point.intensity == 0) continue;
      least_intensity = std::min(least_intensity, point.intensity / 1.5);
      most_intensity = std::max(most_intensity, point.intensity * 1.5);
      least_rate = std::min(least_rate, point.rate / 1.5);
      most_rate = std::max(most_rate, point.rate);
    }
    const LogAxis x(least_intensity, most_intensity, plot_left, plot_right);
    const double foot = std::pow(10.0, x.first) * ceilings.bandwidth;
    const LogAxis y(std::min(least_rate, foot), most_rate * 2, plot_bottom, plot_top);
    draw_axes(x, y);

    const double roof = y(ceilings.arithmetic);
    line(plot_left, y(foot), x(ridge), roof, ink, 2);
    line(x(ridge), roof, plot_right, roof, ink, 2);
    text(x(ridge), roof - 9,
         fmt::format("{}: {:.0f} GFLOP/s{}", ceilings.arithmetic_name, ceilings.arithmetic,
                     ceilings.is_derived ? " (derived)" : ""),
         "middle", ink);
    const double slope = std::atan2(roof - y(foot), x(ridge) - plot_left) * 180 / std::acos(-1.0);
    const double along_x = (plot_left + x(ridge)) / 2, along_y = (y(foot) + roof) / 2;
    text(along_x, along_y - 10, fmt::format("memory: {:.0f} GB/s", ceilings.bandwidth), "middle",
         ink, turned(slope, along_x, along_y));
    draw_points(x, y);
  }

  /// Labels hang below their points, and step down past those that are there already.
  void draw_points(const LogAxis& x, const LogAxis& y) {
    std::vector<RooflinePoint> points = roofline_.points;
    std::ranges::sort(points, std::greater{}, &RooflinePoint::rate);
    std::vector<std::pair<double, double>> taken;
    for (const RooflinePoint& point : points) {
      if (point.intensity == 0) continue;
      const double across = x(point.intensity), down = y(point.rate);
      svg_ += fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="5" fill="{}" stroke="white"/>)"
                          "\n",
                          across, down, colour_of(point));
      double baseline = down + 17;
      for (const auto& [other_across, other_baseline] : taken) {
        if (std::abs(other_across - across) < 110)
          baseline = std::max(baseline, other_baseline + 13);
      }
      taken.emplace_back(across, baseline);
      const bool leans_left = across > (plot_left + plot_right) / 2;
      text(across + (leans_left ? -7 : 7), baseline, point.label, leans_left ? "end" : "start",
           colour_of(point));
    }
  }

  void draw_bars() {
    const auto& points = roofline_.points;
    double most = 1;
    for (const RooflinePoint& point : points) most = std::max(most, point.share);
    const double scale = (bars_right - bars_left) / most;
    const double pitch = std::min(26.0, (plot_bottom - plot_top) / double(points.size() + 1));
    text(bars_left, plot_top + 4, "share of its ceiling", "start", ink);
    double down = plot_top + 4;
    for (const RooflinePoint& point : points) {
      down += pitch;
      text(bars_left - 8, down + 4, point.label, "end", ink);
      line(bars_left, down, bars_left + scale, down, grid_ink, pitch * 0.6);
      line(bars_left, down, bars_left + scale * point.share, down, colour_of(point), pitch * 0.6);
      text(bars_right + 44, down + 4, fmt::format("{:.0f}%", 100 * point.share), "end", ink);
    }
  }

  const Roofline& roofline_;
  std::string svg_;
};

}  // namespace

std::string draw_rooflines(const std::vector<Roofline>& rooflines) {
  std::string svg = fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}")"
      R"( font-family="sans-serif" font-size="12">)"
      "\n"
      R"(<rect width="{0}" height="{1}" fill="white"/>)"
      "\n",
      page_width, panel_height * double(rooflines.size()));
  double top = 0;
  for (const Roofline& roofline : rooflines) {
    svg += fmt::format("<g transform=\"translate(0 {})\">\n{}</g>\n", top, Panel(roofline).draw());
    top += panel_height;
  }
  return svg + "</svg>\n";
}

}  // namespace crosswarp::cli
