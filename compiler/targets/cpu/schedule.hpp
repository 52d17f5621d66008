// What the generated code and the schedulers that it is linked with agree on.
#pragma once

#include <cstdint>

namespace crosswarp::compiler::cpu {

/// The parameters of a step function, in order. Five pointers come first, then 32-bit numbers. A
/// function that steps a whole warp takes the mask of its live lanes for `step_lane`, and then the
/// piece to run. It returns the lanes that stopped at a cut, and in the high half their next piece.
enum StepParameter : std::uint8_t {
  step_launch,
  step_arguments,
  step_arena,
  step_dynamic_shared,
  step_context,  ///< What the warp or thread keeps between steps.
  step_block_x,
  step_block_y,
  step_block_z,
  step_warp,
  step_lane,
  step_parameter_count
};

/// The constants of one kernel.
struct Plan {
  std::uint64_t threads;  ///< Zero if the launch decides.
  std::uint64_t cuts;
  std::uint64_t barriers;  ///< The cuts after these only give other warps a turn.
  std::uint64_t counts_votes;
  std::uint64_t contexts_offset;
  std::uint64_t context_bytes;
  std::uint64_t arena_bytes;
};

/// The start of the arena, for barriers that count.
struct Votes {
  std::uint32_t counted;   ///< At the barrier that was passed last.
  std::uint32_t counting;  ///< For the barrier ahead.
};

/// Why a thread that runs alone has stopped.
enum class Wait : std::uint32_t {
  none,
  finished,
  barrier,
  turn,
  warp_sync,
  shuffle,
  ballot,
  active_mask
};

/// The start of such a thread's context.
struct Thread {
  std::uint32_t resume;
  Wait wait;
  std::uint32_t operands[3];  ///< Of the warp operation: mask, value, lane.
  std::uint32_t result;
};

}  // namespace crosswarp::compiler::cpu
