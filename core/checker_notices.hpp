// What checked code tells the `check` device between its sites.
#pragma once

#include <cstdint>

namespace crosswarp::protocol {

/// A call of CheckedLaunch::check with one of these as its `object` passes no site. It has up to
/// two numbers in place of the pointers, and its `site` is the one that it speaks of.
///
/// A value that depends on a shuffle from an absent lane has a *taint*, a word by which the checker
/// knows that shuffle. Any other value's is zero.
enum class Notice : std::uint32_t {
  subscript = 1U << 31,  ///< (index, extent) of an inner array, for the next access.
  block_scope,           ///< (whether) the atomics that follow have only their block's scope.
  cleanup,               ///< (whether) what follows are the destructors at the end of a scope.
  barrier_flags,         ///< (flags) of the next barrier, which is OpenCL C's.
  barrier_rounds,        ///< (hash) of the rounds since the last barrier, of the next one's loops.
  barrier_skipped,       ///< (is_error): the thread goes round the `if` that holds the barrier.
  taint_sent,            ///< (taint) of the value that the thread gives to the next shuffle.
  taint_received,        ///< Gives the taint of the last shuffle's result.
  taint_used,            ///< (taint) of what the site stores, or of its address or its condition.
};

constexpr bool is_notice(std::uint32_t object) {
  return object >= static_cast<std::uint32_t>(Notice::subscript) &&
         object <= static_cast<std::uint32_t>(Notice::taint_used);
}

}  // namespace crosswarp::protocol
