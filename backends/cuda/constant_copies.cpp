// Counts the writes to all programs' variables together, since they are rare beside launches.
#include "backends/cuda/constant_copies.hpp"

#include <atomic>
#include <utility>

namespace crosswarp::backend::cuda {
namespace {

std::atomic<std::uint64_t> variable_writes = 0;
/// The queues whose writes may not have happened yet. A copy on another queue may precede those.
/// The queue that a graph was captured on never finishes, so it counts while the graph may run.
std::atomic<int> writing_queues = 0;

}  // namespace

void ConstantCopies::note_write(const Memory* memory) {
  if (memory == nullptr || !memory->holds_variables) return;
  if (!std::exchange(is_writing_, true)) ++writing_queues;
  ++variable_writes;
}

void ConstantCopies::note_finish() {
  if (std::exchange(is_writing_, false)) --writing_queues;
}

bool ConstantCopies::needs_copy(std::uint64_t kernel, const Memory& variables) {
  copy_would_last_ = false;
  if (distrusted_ || variables.is_exposed) return true;
  const std::uint64_t writes = variable_writes;
  if (std::exchange(writes_seen_, writes) != writes) copied_.clear();
  if (copied_.contains(kernel)) return false;
  copy_would_last_ = writing_queues == int{is_writing_};
  return true;
}

void ConstantCopies::note_copy(std::uint64_t kernel) {
  if (copy_would_last_) copied_.insert(kernel);
}

}  // namespace crosswarp::backend::cuda
