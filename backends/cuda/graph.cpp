// Capturing, instantiating and launching a CUDA graph.
#include "backends/cuda/graph.hpp"

namespace crosswarp::backend::cuda {
namespace {

struct DestroyGraph {
  void operator()(CUgraph graph) const { driver().destroy_graph(graph); }
};
using OwnedGraph = std::unique_ptr<CUgraph_st, DestroyGraph>;

OwnedGraph capture_graph(Queue& queue, const std::function<void(Queue&)>& commands) {
  auto* const stream = static_cast<CUstream>(queue.native());
  // Any other mode would forbid cuBLAS, or the application's threads, to allocate meanwhile.
  check(driver().begin_capture(stream, CU_STREAM_CAPTURE_MODE_RELAXED), "capture a graph");
  CUgraph graph = nullptr;
  try {
    commands(queue);
  } catch (...) {
    if (driver().end_capture(stream, &graph) == CUDA_SUCCESS) driver().destroy_graph(graph);
    throw;
  }
  check(driver().end_capture(stream, &graph), "capture a graph");
  return OwnedGraph(graph);
}

}  // namespace

CudaGraph::CudaGraph(CUcontext context, std::unique_ptr<Queue> source,
                     const std::function<void(Queue&)>& commands)
    : context_(context), source_(std::move(source)) {
  const ContextScope scope(context_);
  const OwnedGraph graph = capture_graph(*source_, commands);
  check(making_room([&] { return driver().instantiate_graph(&instance_, graph.get(), 0); }),
        "instantiate a graph");
  native = instance_;
}

CudaGraph::~CudaGraph() {
  const ContextScope scope(context_);
  driver().destroy_graph_instance(instance_);
}

void CudaGraph::launch(CUstream stream) {
  const std::scoped_lock lock(mutex_);
  check(making_room([&] { return driver().launch_graph(instance_, stream); }), "run the graph");
}

}  // namespace crosswarp::backend::cuda
