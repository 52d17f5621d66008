// CUB's primitives and CLBlast's sum, through libraries that are loaded if they are there.
#include <dlfcn.h>

#include <cstdint>
#include <stdexcept>
#include <string>

#include "bench/cub_module.hpp"
#include "bench/peer_primitives.hpp"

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

/// The first call, which only warms up, asks for the scratch memory and allocates it.
template <typename T>
cli::ArrayCall<T> cub_call(const Queue& queue, CubOperation operation) {
  auto* const cub = load_function<decltype(crosswarp_cub)>("libcrosswarp-cub.so", "crosswarp_cub");
  const auto ordinal = reinterpret_cast<std::intptr_t>(queue.device().native().device);
  return [=, scratch = Buffer<std::byte>()](const Buffer<T>& in, const Buffer<T>& out) mutable {
    std::size_t bytes = scratch.size();
    const auto call = [&](std::uint64_t address) {
      check_status("CUB", cub(operation, static_cast<int>(ordinal), queue.native(), address, &bytes,
                              in.address(), out.address(), static_cast<int>(in.size())));
    };
    if (scratch.empty()) {
      call(0);
      scratch = Buffer<std::byte>(queue.device(), bytes);
    }
    call(scratch.address());
  };
}

}  // namespace

Sum cub_sum(const Queue& queue) { return cub_call<float>(queue, CubOperation::float_sum); }

cli::ArrayCall<std::int32_t> cub_scan(const Queue& queue) {
  return cub_call<std::int32_t>(queue, CubOperation::int_scan);
}

cli::ArrayCall<std::int32_t> cub_sort(const Queue& queue) {
  return cub_call<std::int32_t>(queue, CubOperation::int_sort);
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
