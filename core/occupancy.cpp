// How many of a kernel's blocks a compute unit holds, and which block keeps the most threads there.
#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <tuple>

#include "core/architectures.hpp"
#include "core/device_state.hpp"
#include "core/program_state.hpp"

namespace crosswarp {
namespace core {
namespace {

constexpr std::uint32_t warp_size = 32;

Occupancy occupancy_of(DeviceState& device, const backend::Kernel& kernel, std::uint32_t threads,
                       std::size_t dynamic_bytes) {
  const DeviceInfo& info = device.info();
  const std::size_t most_shared = device.limits().max_shared_bytes;
  const std::uint32_t warps = (threads + warp_size - 1) / warp_size;
  Occupancy occupancy{
      .registers = kernel.registers,
      .shared_bytes = kernel.static_shared_bytes +
                      std::min(dynamic_bytes, SIZE_MAX - kernel.static_shared_bytes),
      .compute_units = info.compute_units,
      .exact = info.kind == DeviceKind::cpu};

  backend::UnitLimits unit = device.backend().unit;
  if (unit.threads == 0) unit = unit_limits_of(info.architecture);
  if (unit.threads == 0) {
    // A CPU's worker runs one block at a time. Of any other unit, only that much is sure.
    occupancy.blocks = 1;
    occupancy.limited_by = Resource::blocks;
    occupancy.max_warps = warps;
  } else {
    std::tie(occupancy.blocks, occupancy.limited_by) =
        fit_blocks(unit, {threads, kernel.registers, occupancy.shared_bytes});
    occupancy.max_warps = unit.threads / warp_size;
  }

  if (occupancy.shared_bytes > most_shared || threads > kernel.max_threads) {
    occupancy.blocks = 0;
    occupancy.limited_by =
        occupancy.shared_bytes > most_shared ? Resource::shared_memory : Resource::registers;
    occupancy.exact = true;
  } else if (const auto blocks =
                 device.guarded([&] { return kernel.resident_blocks(threads, dynamic_bytes); })) {
    if (*blocks != occupancy.blocks) occupancy.limited_by = Resource::other;
    occupancy.blocks = *blocks;
    occupancy.exact = true;
  }
  occupancy.warps = occupancy.blocks * warps;
  occupancy.threads = occupancy.blocks * threads;
  return occupancy;
}

}  // namespace

Occupancy KernelState::occupancy(Dim3 block, std::size_t shared_bytes) {
  return occupancy_of(program_.device, *inspect(block).kernel,
                      static_cast<std::uint32_t>(block.volume()), shared_bytes);
}

Dim3 KernelState::suggest_block(std::size_t shared_bytes) {
  const protocol::KernelSignature& signature = source_.signature;
  const std::uint32_t most = limits(std::nullopt).max_threads;
  const Dim3 typical = typical_block(signature, most);
  // Code for the typical block stands for the rest, which would each take a compilation.
  const backend::Kernel& kernel = *inspect(typical).kernel;
  const auto resident = [&](Dim3 block) {
    return occupancy_of(program_.device, kernel, static_cast<std::uint32_t>(block.volume()),
                        shared_bytes)
        .threads;
  };
  Dim3 best = typical;
  if (!signature.required_block && program_.device.info().kind != DeviceKind::cpu) {
    const auto score = [&](Dim3 block) {
      return std::pair(resident(block), -std::abs(static_cast<int>(block.x - typical.x)));
    };
    for (std::uint32_t threads = warp_size; threads <= most; threads += warp_size) {
      if (score(threads) > score(best)) best = threads;
    }
  }
  if (resident(best) != 0) return best;
  throw Error(ErrorCode::limit_exceeded,
              fmt::format("{}: no block fits on {} with {} bytes of dynamic shared memory; the "
                          "most is {}",
                          name(), program_.device.info().id, shared_bytes,
                          limits(std::nullopt).max_dynamic_shared_bytes));
}

}  // namespace core

std::string_view v0::name_of(Resource resource) {
  constexpr std::string_view names[] = {"threads", "blocks", "registers", "shared memory", "other"};
  return names[static_cast<std::size_t>(resource)];
}

}  // namespace crosswarp
