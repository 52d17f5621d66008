// CUDA graphs, captured from a stream.
#pragma once

#include <mutex>

#include "backends/cuda/driver.hpp"
#include "core/backend.hpp"

namespace crosswarp::backend::cuda {

class CudaGraph final : public Graph {
 public:
  /// Captures what `commands` puts on `source`, which must have a stream of its own.
  CudaGraph(CUcontext context, std::unique_ptr<Queue> source,
            const std::function<void(Queue&)>& commands);
  ~CudaGraph() override;

  /// The context must be bound.
  void launch(CUstream stream);

 private:
  CUcontext context_;
  std::unique_ptr<Queue> source_;  ///< Nodes may refer to the memory of its cuBLAS handle.
  CUgraphExec instance_ = nullptr;
  std::mutex mutex_;  ///< The driver does not guard a graph against threads.
};

}  // namespace crosswarp::backend::cuda
