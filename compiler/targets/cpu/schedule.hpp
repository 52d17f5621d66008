// What the generated code and the schedulers that it is linked with agree on.
#pragma once

#include <cstdint>

#include "core/compiler_protocol.hpp"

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
  std::uint64_t sweeps_rows;  ///< Whether each warp runs in a row of blocks at a time.
};

using protocol::Thread;
using protocol::Votes;
using protocol::Wait;

}  // namespace crosswarp::compiler::cpu
