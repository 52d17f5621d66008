// A small kernel that is launched through the CUDA driver by hand, as the peer of launches and
// graphs.
#pragma once

#include <crosswarp/compile.hpp>
#include <crosswarp/queue.hpp>

#include <functional>
#include <string_view>

#include "bench/peer_driver.hpp"

namespace crosswarp::bench {

inline constexpr std::string_view small_saxpy =
    "__global__ void saxpy(int n, float a, const float* x, float* y) {"
    "  if (threadIdx.x < n) y[threadIdx.x] += a * x[threadIdx.x]; }";

/// The PTX that Crosswarp makes of `small_saxpy`, on the stream of a queue.
class CudaSaxpy {
 public:
  explicit CudaSaxpy(const Queue& queue)
      : context_(queue.device().native().context), stream_(queue.native()) {
    const CompiledKernel code =
        compile_source(small_saxpy,
                       {.name = "ptx", .architecture = queue.device().info().architecture})
            .kernels.at(0);
    in_context([&] {
      void* module = nullptr;
      require(cuda<int(void**, const void*)>("cuModuleLoadData")(&module, code.code.c_str()));
      require(cuda<int(void**, void*, const char*)>("cuModuleGetFunction")(&function_, module,
                                                                           code.entry.c_str()));
    });
  }

  /// All the calls below need this around them. It leaves no context bound.
  void in_context(const std::function<void()>& calls) const {
    require(bind_(context_));
    calls();
    require(bind_(nullptr));
  }

  /// Adds x to y, `times` over, with one block.
  void launch(int times, const Buffer<float>& x, const Buffer<float>& y) const {
    auto n = static_cast<unsigned>(y.size());
    float a = 1;
    std::uint64_t addresses[] = {x.address(), y.address()};
    void* arguments[] = {&n, &a, &addresses[0], &addresses[1]};
    for (int i = 0; i < times; ++i) {
      require(launch_(function_, 1, 1, 1, n, 1, 1, 0, stream_, arguments, nullptr));
    }
  }

  /// The CUgraphExec of such launches, which lasts as long as the process.
  void* capture(int times, const Buffer<float>& x, const Buffer<float>& y) const {
    void* graph = nullptr;
    void* instance = nullptr;
    require(cuda<int(void*, int)>("cuStreamBeginCapture_v2")(stream_, 0));
    launch(times, x, y);
    require(cuda<int(void*, void**)>("cuStreamEndCapture")(stream_, &graph));
    require(cuda<int(void**, void*, unsigned long long)>("cuGraphInstantiateWithFlags")(&instance,
                                                                                        graph, 0));
    return instance;
  }

  void run(void* graph) const { require(run_(graph, stream_)); }
  void finish() const { require(finish_(stream_)); }

 private:
  template <typename Function>
  static Function* cuda(const char* name) {
    return driver_function<Function>("libcuda.so.1", name);
  }

  using LaunchKernel = int(void*, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                           unsigned, void*, void**, void**);
  LaunchKernel* launch_ = cuda<LaunchKernel>("cuLaunchKernel");
  int (*bind_)(void*) = cuda<int(void*)>("cuCtxSetCurrent");
  int (*run_)(void*, void*) = cuda<int(void*, void*)>("cuGraphLaunch");
  int (*finish_)(void*) = cuda<int(void*)>("cuStreamSynchronize");
  void* context_;
  void* stream_;
  void* function_ = nullptr;
};

}  // namespace crosswarp::bench
