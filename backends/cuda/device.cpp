// The CUDA backend's devices: finding and describing them.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <mutex>

#include "backends/cuda/blas.hpp"
#include "backends/cuda/memory.hpp"
#include "backends/cuda/program.hpp"
#include "backends/cuda/queue.hpp"
#include "backends/cuda/vendor_program.hpp"
#include "backends/device_options.hpp"

namespace crosswarp::backend {
namespace cuda {
namespace {

/// A version of PTX that the driver reads. Up to CUDA 12.5 the two rose in step; crosswarp-cc
/// writes nothing newer than that.
std::uint32_t ptx_version_of(int cuda_version) {
  return 80 + std::min((cuda_version - 12000) / 10, 5);
}

class CudaDevice final : public Device {
 public:
  CudaDevice(std::size_t index, const Options& options) {
    check_option_names("cuda", options, {"compiler"});
    prefers_vendor_compiler =
        option_choice<bool>(options, "compiler", {{"crosswarp", false}, {"nvrtc", true}})
            .value_or(false);
    check(driver().device_at(&device_, static_cast<int>(index)), "open the device");
    read_info();
    read_limits();
    capabilities = {.fp64 = true,
                    .int64_atomics = true,
                    .device_addresses = true,
                    .correctly_rounded_division = true,
                    .float_denormals = true,
                    .independent_blocks = true};
  }

  protocol::Target target() override {
    return {.kind = protocol::TargetKind::ptx,
            .architecture = info.architecture,
            .ptx_version = ptx_version_of(driver_version())};
  }

  std::unique_ptr<Memory> allocate(std::size_t bytes) override {
    return cuda::allocate(context(), bytes);
  }
  std::unique_ptr<Memory> allocate_pinned(std::size_t bytes) override {
    return cuda::allocate_pinned(context(), bytes);
  }
  std::unique_ptr<Memory> borrow_memory(void* native, std::size_t bytes) override {
    return cuda::borrow_memory(context(), native, bytes);
  }

  std::unique_ptr<Queue> create_queue() override { return cuda::create_queue(context()); }
  std::unique_ptr<Queue> borrow_queue(void* native) override {
    return cuda::borrow_queue(context(), static_cast<CUstream>(native));
  }

  std::unique_ptr<Kernel> load(const Code& code) override {
    return load_kernel(context(), code.compiled, limits.max_shared_bytes);
  }

  std::string load_blas() override { return cuda::load_blas(); }
  void check_gemm(const Gemm& gemm) override { cuda::check_gemm(gemm); }

  std::unique_ptr<Graph> make_graph(const std::function<void(Queue&)>& commands,
                                    bool uses_blas) override {
    return cuda::make_graph(context(), commands, uses_blas);
  }

  /// All GPUs share one address space, and the driver finds the best way between two of them.
  bool reaches(const Device& other) const override {
    return dynamic_cast<const CudaDevice*>(&other) != nullptr;
  }

  std::unique_ptr<VendorProgram> vendor_compile(const protocol::ParseRequest& request) override {
    return compile_vendor_program(context(), request, compute_capability(),
                                  limits.max_shared_bytes);
  }

  NativeDevice native() override {
    return {context(), reinterpret_cast<void*>(static_cast<std::intptr_t>(device_))};
  }

  Hardware hardware() override {
    // Both clocks are in kHz, and memory moves its width in bits twice a clock.
    const double transfers = 2e3 * attribute(CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE);
    return {
        .clock_mhz = attribute(CU_DEVICE_ATTRIBUTE_CLOCK_RATE) / 1000,
        .peak_bandwidth = transfers * attribute(CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH) / 8};
  }

 private:
  unsigned attribute(CUdevice_attribute name) const {
    int value = 0;
    check(driver().device_attribute(&value, name, device_), "describe the device");
    return static_cast<unsigned>(value);
  }

  unsigned compute_capability() const {
    return 10 * attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
           attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  }

  void read_info() {
    std::array<char, 256> name{};
    check(driver().device_name(name.data(), name.size() - 1, device_), "describe the device");
    check(driver().device_memory(&info.memory_bytes, device_), "describe the device");
    const int version = driver_version();
    info.name = name.data();
    info.kind = DeviceKind::gpu;
    info.vendor = Vendor::nvidia;
    info.vendor_name = "NVIDIA";
    info.driver = fmt::format("CUDA {}.{}", version / 1000, version % 1000 / 10);
    info.architecture = fmt::format("sm_{}", compute_capability());
    info.compute_units = attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  }

  void read_limits() {
    limits.max_threads = attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
    limits.max_block = {attribute(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X),
                        attribute(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y),
                        attribute(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z)};
    limits.max_grid = {attribute(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X),
                       attribute(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y),
                       attribute(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z)};
    limits.max_shared_bytes = attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
    limits.max_allocation_bytes = info.memory_bytes;
    unit = {
        .threads = attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR),
        .blocks = attribute(CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR),
        .registers = attribute(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR),
        .shared_bytes = attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR),
        .reserved_shared_bytes = attribute(CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK)};
  }

  /// The primary context, which the CUDA runtime uses too. It takes a few hundred megabytes and a
  /// good part of a second, so a device that is only listed has none.
  CUcontext context() {
    const std::scoped_lock lock(mutex_);
    if (context_ == nullptr) {
      check(making_room([&] { return driver().retain_primary_context(&context_, device_); }),
            "create the GPU's context");
    }
    return context_;
  }

  CUdevice device_ = 0;
  std::mutex mutex_;
  CUcontext context_ = nullptr;
};

std::size_t count_devices() {
  int count = 0;
  const CUresult result = driver().init(0);
  if (result != CUDA_ERROR_NO_DEVICE) {
    check(result, "start the CUDA driver");
    check(driver().device_count(&count), "count the CUDA devices");
  }
  if (count == 0) throw Error(ErrorCode::device_not_found, "the CUDA driver finds no device");
  return static_cast<std::size_t>(count);
}

std::unique_ptr<Device> open_device(std::size_t index, const Options& options) {
  return std::make_unique<CudaDevice>(index, options);
}

}  // namespace
}  // namespace cuda

extern const Backend cuda_backend{
    .name = "cuda", .count_devices = cuda::count_devices, .open = cuda::open_device};

}  // namespace crosswarp::backend
