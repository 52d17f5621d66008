// The OpenCL backend's devices: their options, their contexts and their choice of flavour.
#include <array>
#include <mutex>

#include "backends/device_options.hpp"
#include "backends/opencl/blas.hpp"
#include "backends/opencl/memory.hpp"
#include "backends/opencl/program.hpp"
#include "backends/opencl/queue.hpp"
#include "backends/opencl/self_test.hpp"
#include "core/process.hpp"

namespace crosswarp::backend {
namespace opencl {
namespace {

using protocol::OpenclFlavour;

class OpenclDevice final : public Device {
 public:
  /// Without a context, one is created when it is first needed.
  OpenclDevice(cl_device_id id, Owned<cl_context> context, const Options& options)
      : description_(describe_device(id)),
        own_context_(std::move(context)),
        context_{description_, own_context_.get()} {
    read_options(options);
    info = description_.info;
    capabilities = description_.capabilities;
    limits = description_.limits;
  }

  protocol::Target target() override {
    if (chosen_flavour_) return target_for(*chosen_flavour_);
    for (const OpenclFlavour flavour : description_.flavours) {
      const protocol::Target target = target_for(flavour);
      if (passes_self_test(*this, target, description_.identity)) return target;
    }
    return target_for(OpenclFlavour::local_memory);
  }

  std::unique_ptr<Memory> allocate(std::size_t bytes) override {
    return opencl::allocate(context(), bytes);
  }
  std::unique_ptr<Memory> allocate_pinned(std::size_t bytes) override {
    return opencl::allocate_pinned(context(), bytes);
  }
  std::unique_ptr<Memory> borrow_memory(void* native, std::size_t bytes) override {
    return opencl::borrow_memory(context(), static_cast<cl_mem>(native), bytes);
  }

  std::unique_ptr<Queue> create_queue() override { return opencl::create_queue(context()); }
  std::unique_ptr<Queue> borrow_queue(void* native) override {
    return opencl::borrow_queue(context(), static_cast<cl_command_queue>(native));
  }

  std::unique_ptr<Kernel> load(const Code& code) override { return loader_.load(context(), code); }

  std::string load_blas() override { return opencl::load_blas(); }
  void check_gemm(const Gemm& gemm) override { opencl::check_gemm(gemm); }

  NativeDevice native() override { return {context().handle, description_.id}; }

  Hardware hardware() override {
    return {.clock_mhz = query<cl_uint>(driver().device_info, description_.id,
                                        CL_DEVICE_MAX_CLOCK_FREQUENCY)};
  }

 private:
  void read_options(const Options& options) {
    check_option_names("opencl", options, {"warp", "svm"});
    chosen_flavour_ = option_choice<OpenclFlavour>(options, "warp",
                                                   {{"local_memory", OpenclFlavour::local_memory},
                                                    {"sub_groups", OpenclFlavour::sub_groups},
                                                    {"nvidia", OpenclFlavour::nvidia},
                                                    {"amd", OpenclFlavour::amd}});
    bool& addresses = description_.capabilities.device_addresses;
    const auto shared = option_choice<bool>(options, "svm", {{"on", true}, {"off", false}});
    if (shared == true && !addresses) {
      throw Error(ErrorCode::unsupported, description_.info.name + " has no shared virtual memory");
    }
    addresses = shared.value_or(addresses);
  }

  protocol::Target target_for(OpenclFlavour flavour) const {
    return {.kind = protocol::TargetKind::opencl,
            .architecture = description_.reads_ptx ? info.architecture : "",
            .flavour = flavour,
            .fp64 = capabilities.fp64,
            .int64_atomics = capabilities.int64_atomics,
            .device_addresses = capabilities.device_addresses};
  }

  const Context& context() {
    const std::scoped_lock lock(mutex_);
    cl_int status = CL_SUCCESS;
    if (context_.handle == nullptr) {
      const core::KeptSignalHandlers handlers;  // Intel's runtime for CPUs starts its LLVM here.
      const std::array<cl_context_properties, 3> properties{
          CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(description_.platform), 0};
      context_.handle = driver().create_context(properties.data(), 1, &description_.id, nullptr,
                                                nullptr, &status);
      check(status, "create an OpenCL context");
      own_context_.reset(context_.handle);
    }
    if (context_.service_queue == nullptr) {
      context_.service_queue = driver().create_queue(context_.handle, description_.id, 0, &status);
      check(status, "create a queue");
      own_queue_.reset(context_.service_queue);
    }
    return context_;
  }

  Description description_;
  std::optional<OpenclFlavour> chosen_flavour_;
  std::mutex mutex_;
  Owned<cl_context> own_context_;
  Owned<cl_command_queue> own_queue_;
  Context context_;
  KernelLoader loader_;
};

const std::vector<cl_device_id>& all_devices() {
  // Never destroyed: a static destructor may yet select a device.
  static const auto* const devices = new std::vector(find_devices());
  return *devices;
}

std::size_t count_devices() { return all_devices().size(); }

std::unique_ptr<Device> open_device(std::size_t index, const Options& options) {
  return std::make_unique<OpenclDevice>(all_devices().at(index), nullptr, options);
}

std::unique_ptr<Device> borrow_device(NativeDevice native) {
  if (native.context == nullptr || native.device == nullptr) {
    throw Error(ErrorCode::invalid_argument,
                "an OpenCL device is borrowed with both its cl_context and its cl_device_id");
  }
  const auto context = static_cast<cl_context>(native.context);
  check(driver().retain_context(context), "borrow the OpenCL context");
  return std::make_unique<OpenclDevice>(static_cast<cl_device_id>(native.device),
                                        Owned<cl_context>(context), Options{});
}

}  // namespace
}  // namespace opencl

extern const Backend opencl_backend{.name = "opencl",
                                    .count_devices = opencl::count_devices,
                                    .open = opencl::open_device,
                                    .borrow = opencl::borrow_device};

}  // namespace crosswarp::backend
