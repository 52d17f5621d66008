// Kernels that were compiled to report to the checker.
#pragma once

#include <set>
#include <string>

#include "backends/cpu/program.hpp"

namespace crosswarp::backend::check {

class CheckedKernel final : public Kernel {
 public:
  explicit CheckedKernel(const protocol::KernelCode& code);

  protocol::CheckedStep step() const {
    return reinterpret_cast<protocol::CheckedStep>(reinterpret_cast<void*>(code_.entry));
  }
  std::size_t arena_bytes() const { return code_.arena_bytes; }

  const protocol::CheckTable table;
  std::set<std::string> warned_places;  ///< Under the heap's lock.

 private:
  cpu::NativeKernel code_;
};

}  // namespace crosswarp::backend::check
