// The table of GPU architectures, and the arithmetic of occupancy.
#include "core/architectures.hpp"

#include <algorithm>
#include <limits>

namespace crosswarp::core {
namespace {

/// All counts are of one compute unit.
struct Architecture {
  std::string_view name;
  unsigned cores;
  unsigned fp64_cores;
  unsigned tensor_cores;
  unsigned tensor_operations;  ///< Dense f16 operations of one tensor core in a clock.
  std::uint32_t threads;
  std::uint32_t blocks;
  std::size_t shared_kib;
  std::size_t reserved_kib;  ///< Of shared memory, for each block.
};

// clang-format off
constexpr Architecture architectures[] = {
    {"sm_50",  128,  4, 0,    0, 2048, 32,  64, 0},
    {"sm_52",  128,  4, 0,    0, 2048, 32,  96, 0},
    {"sm_60",   64, 32, 0,    0, 2048, 32,  64, 0},
    {"sm_61",  128,  4, 0,    0, 2048, 32,  96, 0},
    {"sm_70",   64, 32, 8,  128, 2048, 32,  96, 0},
    {"sm_75",   64,  2, 8,  128, 1024, 16,  64, 0},
    {"sm_80",   64, 32, 4,  512, 2048, 32, 164, 1},
    {"sm_86",  128,  2, 4,  256, 1536, 16, 100, 1},
    {"sm_87",  128,  2, 4,  512, 1536, 16, 164, 1},
    {"sm_89",  128,  2, 4,  256, 1536, 24, 100, 1},
    {"sm_90",  128, 64, 4, 1024, 2048, 32, 228, 1},
    {"sm_100", 128, 64, 4, 2048, 2048, 32, 228, 1},
    {"sm_120", 128,  2, 4,  256, 1536, 24, 100, 1},
    {"gfx908",  64, 32, 4,  256, 2560, 40,  64, 0},
    {"gfx90a",  64, 64, 4,  256, 2048, 32,  64, 0},
};
// clang-format on

const Architecture* find_architecture(std::string_view name) {
  const Architecture* const found = std::ranges::find(architectures, name, &Architecture::name);
  return found == std::end(architectures) ? nullptr : found;
}

constexpr std::size_t round_up(std::size_t value, std::size_t unit) {
  return (value + unit - 1) / unit * unit;
}

}  // namespace

backend::UnitLimits unit_limits_of(std::string_view architecture) {
  const Architecture* const row = find_architecture(architecture);
  if (row == nullptr) return {};
  return {.threads = row->threads,
          .blocks = row->blocks,
          .registers = architecture.starts_with("sm_") ? 65536U : 0,
          .shared_bytes = row->shared_kib << 10,
          .reserved_shared_bytes = row->reserved_kib << 10};
}

Hardware derive_hardware(const DeviceInfo& info, Hardware from_driver) {
  const Architecture* const row = find_architecture(info.architecture);
  if (row == nullptr) return from_driver;
  Hardware hardware = from_driver;
  const double clock = 1e6 * hardware.clock_mhz;
  // Turing's GTX cards share the RTX cards' number, and have no tensor cores.
  const bool has_tensor_cores = info.name.find("GTX") == std::string::npos;
  hardware.cores = info.compute_units * row->cores;
  hardware.tensor_cores = has_tensor_cores ? info.compute_units * row->tensor_cores : 0;
  hardware.peak_f32 = 2 * clock * hardware.cores;
  hardware.peak_f64 = 2 * clock * info.compute_units * row->fp64_cores;
  hardware.peak_tensor_f16 = clock * hardware.tensor_cores * row->tensor_operations;
  return hardware;
}

std::pair<std::uint32_t, Resource> fit_blocks(const backend::UnitLimits& unit,
                                              const BlockNeeds& block) {
  constexpr std::size_t warp_size = 32;
  constexpr std::size_t register_files = 4;  // A warp's registers all lie in one.
  constexpr std::size_t register_granule = 256;
  constexpr std::size_t unlimited = std::numeric_limits<std::uint32_t>::max();
  const std::size_t shared_granule = unit.reserved_shared_bytes != 0 ? 128 : 256;

  const std::size_t warps = round_up(block.threads, warp_size) / warp_size;
  const std::size_t warp_registers = round_up(block.registers * warp_size, register_granule);
  const std::size_t shared = round_up(
      std::min(block.shared_bytes, unlimited) + unit.reserved_shared_bytes, shared_granule);
  // Of equal bounds the first is named, since easing a later one alone would gain nothing.
  const std::pair<std::size_t, Resource> bounds[] = {
      {unit.threads / warp_size / warps, Resource::threads},
      {unit.blocks, Resource::blocks},
      {warp_registers == 0 || unit.registers == 0
           ? unlimited
           : unit.registers / register_files / warp_registers * register_files / warps,
       Resource::registers},
      {shared == 0 ? unlimited : unit.shared_bytes / shared, Resource::shared_memory}};
  const auto [blocks, resource] = *std::ranges::min_element(bounds);
  return {static_cast<std::uint32_t>(blocks), resource};
}

}  // namespace crosswarp::core
