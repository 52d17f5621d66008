// Native kernels, loaded into the process.
#pragma once

#include <atomic>
#include <cstddef>

#include "core/backend.hpp"

namespace crosswarp::backend::cpu {

inline constexpr std::uint32_t max_block_threads = 1024;

class NativeKernel final : public Kernel {
 public:
  explicit NativeKernel(const protocol::KernelCode& code);
  ~NativeKernel() override;

  protocol::CpuEntry entry = nullptr;
  std::size_t arena_bytes = 0;
  mutable std::atomic<std::uint64_t> brief_items = 0;  ///< See Task.

 private:
  void* library_ = nullptr;
};

}  // namespace crosswarp::backend::cpu
