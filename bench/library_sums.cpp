// CUB's and CLBlast's sums, through libraries that are loaded if they are there.
#include <dlfcn.h>

#include <cstdint>
#include <stdexcept>
#include <string>

#include "bench/cub_sum.hpp"
#include "bench/peer_sums.hpp"

namespace crosswarp::bench {
namespace {

template <typename Function>
Function* load_function(const char* library, const char* name) {
  void* const handle = dlopen(library, RTLD_NOW | RTLD_LOCAL);
  void* const symbol = handle != nullptr ? dlsym(handle, name) : nullptr;
  if (symbol == nullptr) throw std::runtime_error(dlerror());
  return reinterpret_cast<Function*>(symbol);
}

void check_status(const char* function, int status) {
  if (status != 0)
    throw Error(ErrorCode::driver_failed, function + (" gave " + std::to_string(status)));
}

}  // namespace

Sum cub_sum(const Queue& queue) {
  auto* const sum =
      load_function<decltype(crosswarp_cub_sum)>("libcrosswarp-cub-sum.so", "crosswarp_cub_sum");
  const Buffer<std::byte> scratch(queue.device(), std::size_t{1} << 20);
  const auto ordinal = reinterpret_cast<std::intptr_t>(queue.device().native().device);
  return [=](const Buffer<float>& in, const Buffer<float>& out) {
    check_status("cub::DeviceReduce::Sum",
                 sum(static_cast<int>(ordinal), queue.native(), scratch.address(), scratch.size(),
                     in.address(), out.address(), static_cast<int>(in.size())));
  };
}

Sum clblast_sum(const Queue& queue) {
  using Ssum = int(std::size_t count, void* out, std::size_t out_offset, void* in,
                   std::size_t in_offset, std::size_t in_step, void** queue, void** event);
  auto* const sum = load_function<Ssum>("libclblast.so.1", "CLBlastSsum");
  return [=](const Buffer<float>& in, const Buffer<float>& out) {
    void* native_queue = queue.native();
    check_status("CLBlastSsum",
                 sum(in.size(), out.native(), out.native_offset() / sizeof(float), in.native(),
                     in.native_offset() / sizeof(float), 1, &native_queue, nullptr));
  };
}

}  // namespace crosswarp::bench
