// Knowing when a kernel's copy of __constant__ variables must be made again.
//
// A program's variables are one buffer, but only a module's own constant bank can be an operand of
// an instruction. So a launch first copies what the kernel keeps there, unless no variable can have
// changed since its queue last did.
#pragma once

#include <cstdint>
#include <unordered_set>

#include "core/backend.hpp"

namespace crosswarp::backend::cuda {

/// One queue's knowledge.
class ConstantCopies : public Object {
 public:
  ~ConstantCopies() override { note_finish(); }

  /// The queue has been given work that may write there.
  void note_write(const Memory* memory);
  void note_finish();
  /// The application has the stream, and may capture a launch instead of running it.
  void distrust() { distrusted_ = true; }

  /// Whether the launch of the kernel with this serial number needs a copy.
  bool needs_copy(std::uint64_t kernel, const Memory& variables);
  /// That copy has been queued.
  void note_copy(std::uint64_t kernel);

 private:
  bool distrusted_ = false;
  bool is_writing_ = false;
  bool copy_would_last_ = false;  ///< The one that `needs_copy` last asked for.
  std::uint64_t writes_seen_ = 0;
  std::unordered_set<std::uint64_t> copied_;
};

}  // namespace crosswarp::backend::cuda
