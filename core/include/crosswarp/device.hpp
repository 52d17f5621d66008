// Devices: finding them, and what they are and can do.
#pragma once

#include <crosswarp/dim3.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace crosswarp::inline v0 {

/// What kind of processor a device is, whichever backend reaches it.
enum class DeviceKind : std::uint8_t { cpu, gpu, other };
/// Who made it.
enum class Vendor : std::uint8_t { other, nvidia, amd, intel };

/// How a device runs the 32 threads of a warp.
enum class WarpMode : std::uint8_t {
  hardware,          ///< Shuffles and votes are instructions.
  local_memory,      ///< They go through local memory, with barriers.
  host_vectors,      ///< A warp is a vector, held in registers of DeviceInfo::vector_bytes.
  thread_at_a_time,  ///< Threads take turns on a core.
};

/// What a device is.
struct DeviceInfo {
  std::string id;       ///< "cuda:0", "cpu:0/threads=4". Device::select takes it.
  std::string backend;  ///< "cuda", "opencl", "cpu" or "check".
  std::string name;
  DeviceKind kind = DeviceKind::other;
  Vendor vendor = Vendor::other;
  std::string vendor_name;
  std::string platform;             ///< The OpenCL platform; empty elsewhere.
  std::string driver;               ///< The driver's version.
  std::string architecture;         ///< "sm_90", "gfx1100", "x86-64-v4"; empty if unknown.
  std::uint32_t compute_units = 1;  ///< Multiprocessors, or worker threads.
  std::uint32_t vector_bytes = 0;   ///< A vector register of a CPU; zero on a GPU.
  std::size_t memory_bytes = 0;
  std::string tuning;  ///< The value of the option `tuning`; empty if the spec has none.
};

/// What a device can do. Ask this, and not which backend it is.
struct Capabilities {
  bool fp64 = false;
  bool int64_atomics = false;
  /// Whether Buffer::address gives pointers that kernels can follow.
  bool device_addresses = false;
  /// Whether float division and square root are correctly rounded.
  bool correctly_rounded_division = false;
  bool float_denormals = false;
  /// Whether a block that has started keeps running while others wait for it.
  bool independent_blocks = false;
  /// Whether buffers are ordinary host memory, so that `native()` is a pointer that the host can
  /// use.
  bool host_memory = false;
};

/// The most that a launch or an allocation may ask of a device.
struct DeviceLimits {
  std::uint32_t max_threads = 0;  ///< In one block.
  Dim3 max_block;
  Dim3 max_grid;
  std::size_t max_shared_bytes = 0;  ///< Static and dynamic together, in one block.
  std::size_t max_allocation_bytes = 0;
};

/// What a device is made of, and the rates that follow. Zero stands for what is not known.
struct Hardware {
  std::uint32_t clock_mhz = 0;  ///< The highest.
  std::uint32_t cores = 0;      ///< The f32 lanes of all compute units.
  std::uint32_t tensor_cores = 0;
  /// Operations a second at that clock, where a multiply-add is two.
  double peak_f32 = 0;
  double peak_f64 = 0;
  double peak_tensor_f16 = 0;
  double peak_bandwidth = 0;  ///< Bytes a second.
};

/// What a device's memory pool holds.
struct MemoryUse {
  std::size_t live_bytes = 0;    ///< In buffers that a handle or unfinished work refers to.
  std::size_t pooled_bytes = 0;  ///< Kept for the next allocations.
};

/// The driver's own objects: CUcontext and CUdevice, or cl_context and cl_device_id.
struct NativeDevice {
  void* context = nullptr;
  void* device = nullptr;
};

/// A processor and its memory. A device stays open until the process ends, and selecting it again
/// with the same options gives the same one.
class CROSSWARP_API Device {
 public:
  /// The device that `spec` names: "cuda", "cuda:1", "opencl:amd", "cpu/threads=4", "gpu", or a
  /// list in order of preference. An empty `spec` means the configured one, else CROSSWARP_DEVICE,
  /// else CUDA, an OpenCL GPU or the CPU. Throws, saying what is on offer, if none matches.
  static Device select(std::string_view spec = {});

  /// A device on the application's own OpenCL context, whose memory and queues can then be
  /// borrowed. The context is retained for good. CUDA needs none: it uses the primary context.
  static Device borrow(std::string_view backend, NativeDevice native);

  /// These cost nothing, and their references last as long as the process.
  const DeviceInfo& info() const;
  const std::string& id() const { return info().id; }
  const std::string& name() const { return info().name; }
  const Capabilities& capabilities() const;
  const DeviceLimits& limits() const;
  /// Asks the driver or the operating system, which may take milliseconds.
  Hardware hardware() const;
  /// May run a self-test of the driver, the first time.
  WarpMode warp_mode() const;

  /// What the buffers of this process hold, and not what the driver has free.
  MemoryUse memory_use() const;
  /// Gives the pool's unused memory back to the driver.
  void trim_memory() const;

  /// The device keeps them. Both are null on `cpu`.
  NativeDevice native() const;

  friend bool operator==(const Device&, const Device&) = default;

 private:
  friend core::Access;
  explicit Device(core::DeviceState* state) : state_(state) {}

  core::DeviceState* state_;
};

/// Every device of every backend that is present: CUDA's, then OpenCL's, then the CPU.
CROSSWARP_API std::vector<Device> devices();

/// A backend that offers no device.
struct UnavailableBackend {
  std::string backend;
  std::string reason;
};

/// The backends that offer no device here, each with the reason.
CROSSWARP_API std::vector<UnavailableBackend> unavailable_backends();

}  // namespace crosswarp::inline v0
