// What the shared kernels need of core, beyond the public interface.
#pragma once

#include <crosswarp/buffer.hpp>
#include <crosswarp/device.hpp>
#include <crosswarp/kernel.hpp>
#include <crosswarp/queue.hpp>

#include <functional>
#include <string>
#include <string_view>

#include "core/backend.hpp"

namespace crosswarp::core {

/// The device's kernel for `key`. The first call makes it, and it then lives as long as the device.
/// `make` runs with no lock held, so threads that start together may each run it.
const Kernel& library_kernel(const Device& device, std::string_view key,
                             const std::function<Kernel()>& make);

/// Whether two buffers lie in one allocation, where `native_offset()` tells their places.
bool share_allocation(const AnyBuffer& first, const AnyBuffer& second);

/// The largest power of two, up to 256, that divides the address of the buffer's start.
std::size_t alignment_of(const AnyBuffer& buffer);

/// If this thread is capturing `queue`, gives true, and has every run of the graph begin with a
/// call of `prelude` on the queue that runs it.
bool before_each_run(const Queue& queue, std::function<void(const Queue&)> prelude);

struct VendorBlas {
  std::string name;    ///< "cuBLAS"; empty if it is absent.
  std::string reason;  ///< Why it is absent.
};

/// Loads the device's BLAS, the first time.
const VendorBlas& vendor_blas(const Device& device);

/// Queues a product in the vendor's BLAS. The places in `gemm` are filled in from the buffers,
/// which the caller has checked to be large enough. Throws Error (unsupported) if it is absent.
void vendor_gemm(const Queue& queue, backend::Gemm gemm, const AnyBuffer& a, const AnyBuffer& b,
                 const AnyBuffer& c);

}  // namespace crosswarp::core
