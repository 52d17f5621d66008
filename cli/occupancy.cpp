// `crosswarp occupancy`: how much of each compute unit, and of the device, a launch would fill.

#include <fmt/core.h>

#include "cli/commands.hpp"
#include "cli/json_output.hpp"
#include "cli/report.hpp"

namespace crosswarp::cli {
namespace {

std::string spell(Dim3 shape) {
  if (shape.z != 1) return fmt::format("{},{},{}", shape.x, shape.y, shape.z);
  return shape.y != 1 ? fmt::format("{},{}", shape.x, shape.y) : fmt::format("{}", shape.x);
}

std::string count(std::uint64_t number, std::string_view noun) {
  return fmt::format("{} {}{}", number, noun, number == 1 ? "" : "s");
}

void print(const Device& device, const OccupancyCommand& command, Dim3 block,
           const Occupancy& occupancy, std::optional<Dim3> suggestion) {
  const std::string_view unit = device.info().kind == DeviceKind::cpu ? "worker" : "multiprocessor";
  const auto row = [](std::string_view label, const std::string& text) {
    fmt::print("  {:<11} {}\n", label, text);
  };
  fmt::print("{}  {}\n", device.id(), device.name());
  row("block",
      fmt::format(
          "{}: {}, {}{} of shared memory", spell(block), count(block.volume(), "thread"),
          occupancy.registers == 0 ? "" : count(occupancy.registers, "register") + " each, ",
          count(occupancy.shared_bytes, "byte")));
  row("resident",
      fmt::format("{}, {} of {} warps ({:.0f}%), {} on each {}", count(occupancy.blocks, "block"),
                  occupancy.warps, occupancy.max_warps, 100 * occupancy.fraction(),
                  count(occupancy.threads, "thread"), unit));
  row("limited by",
      fmt::format("{}{}", name_of(occupancy.limited_by),
                  occupancy.exact ? "" : " (an estimate: the driver hides registers)"));
  if (command.grid) {
    row("grid",
        fmt::format("{} on {}: {} idle, {:.2f} waves", count(command.grid->volume(), "block"),
                    count(occupancy.compute_units, unit), occupancy.idle_units(*command.grid),
                    occupancy.waves(*command.grid)));
  }
  if (suggestion) row("suggested", "--block " + spell(*suggestion));
}

Json report_on(const Device& device, const OccupancyCommand& command) {
  const Program program = Program::from_file(device, command.source.path, command.source.options);
  print_warnings(program.warnings());
  const Kernel kernel = program.kernel(command.kernel);
  std::optional<Dim3> suggestion;
  // A block that was asked about gets its answer even if that is none.
  if (!command.block || command.shared_bytes <= kernel.limits().max_dynamic_shared_bytes) {
    suggestion = kernel.suggest_block(command.shared_bytes);
  }
  const Dim3 block = command.block.value_or(suggestion.value_or(1));
  const Occupancy occupancy = kernel.occupancy(block, command.shared_bytes);
  if (!command.json) print(device, command, block, occupancy, suggestion);

  Json entry = {{"device", device.id()},
                {"block", {block.x, block.y, block.z}},
                {"blocks", occupancy.blocks},
                {"warps", occupancy.warps},
                {"threads", occupancy.threads},
                {"max_warps", occupancy.max_warps},
                {"fraction", occupancy.fraction()},
                {"limited_by", name_of(occupancy.limited_by)},
                {"registers", occupancy.registers},
                {"shared_bytes", occupancy.shared_bytes},
                {"compute_units", occupancy.compute_units},
                {"exact", occupancy.exact}};
  if (suggestion) entry["suggested_block"] = {suggestion->x, suggestion->y, suggestion->z};
  if (command.grid) {
    entry["idle_units"] = occupancy.idle_units(*command.grid);
    entry["waves"] = occupancy.waves(*command.grid);
  }
  return entry;
}

}  // namespace

int execute(const OccupancyCommand& command) {
  return report_on_devices(command.device, command.json, "occupancy",
                           [&](const Device& device) { return report_on(device, command); });
}

}  // namespace crosswarp::cli
