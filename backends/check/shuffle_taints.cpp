// Carries through shuffles the taint of values that were read from an absent lane.
#include "backends/check/shuffle_taints.hpp"

#include <fmt/core.h>

#include <bit>

namespace crosswarp::backend::check {

void ShuffleTaints::receive(std::uint32_t thread, std::uint32_t source, std::uint32_t present,
                            std::uint32_t site) {
  const std::uint32_t lane = thread % warp_size;
  // The two lanes differ, so a new taint is never zero.
  received_[thread] = source == lane || (present >> source & 1) != 0
                          ? sent_[thread - lane + source]
                          : (site * warp_size + lane) * warp_size + source;
}

void ShuffleTaints::finish(std::uint32_t first, std::uint32_t lanes) {
  for (; lanes != 0; lanes &= lanes - 1) sent_[first + std::countr_zero(lanes)] = 0;
}

void ShuffleTaints::report_use(std::uint32_t taint, const Access& use, Findings& findings) {
  const std::uint32_t shuffle = taint / warp_size / warp_size;
  findings.add(Fault::absent_lane, shuffle, use.site, [&] {
    return fmt::format(
        "wrong warp mask: lane {} reads lane {}, which takes no part in the shuffle, and {} "
        "depends on that value at {}",
        taint / warp_size % warp_size, taint % warp_size,
        findings.spell_thread(use.block, use.thread), findings.place_of(use.site));
  });
}

}  // namespace crosswarp::backend::check
