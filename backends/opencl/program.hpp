// Programs that an OpenCL driver has built, and their kernels.
#pragma once

#include <mutex>

#include "backends/opencl/description.hpp"

namespace crosswarp::backend::opencl {

inline constexpr std::string_view binary_cache_kind = "opencl";

/// All that the driver's binary of `code` depends on.
std::string cache_key(const Description& device, const Code& code);

using SharedProgram = std::shared_ptr<std::remove_pointer_t<cl_program>>;

class OpenclKernel final : public Kernel {
 public:
  OpenclKernel(const Context& context, SharedProgram program, const Code& code);

  /// Sets the arguments and queues the kernel. Gives the status of that last step.
  cl_int enqueue(cl_command_queue queue, const Launch& launch);

 private:
  /// The kernel of one build of the code.
  struct Variant {
    SharedProgram program;
    Owned<cl_kernel> kernel;
    /// For launches with `uses`, since a kernel's list of those can be replaced but not emptied.
    Owned<cl_kernel> reaching_kernel;
  };

  Owned<cl_kernel> create(const Variant& variant) const;
  std::size_t array_bytes_for(const Launch& launch) const;
  Variant& variant_with_array(std::size_t bytes);
  Variant& variant_in_pieces(Dim3 grid);
  cl_kernel reaching(Variant& variant, std::span<Memory* const> uses) const;
  void set_arguments(cl_kernel kernel, const Launch& launch, bool has_array) const;

  Context context_;
  protocol::KernelCode code_;  ///< Without its text, unless another variant may be needed.
  std::string options_;
  bool passed_through_;

  std::mutex mutex_;  ///< A cl_kernel holds its arguments until it is queued.
  Variant plain_;
  /// Builds whose dynamic shared memory is an array, by its size.
  std::map<std::size_t, Variant> with_array_;
  /// The build for the last grid that was too long to queue at once.
  Variant in_pieces_;
  Dim3 grid_in_pieces_;
};

/// Builds one device's kernels. Kernels with the same source share a program.
class KernelLoader {
 public:
  /// Throws CompileError if the driver refuses the code.
  std::unique_ptr<Kernel> load(const Context& context, const Code& code);

 private:
  std::mutex mutex_;
  std::map<std::string, SharedProgram::weak_type> programs_;  ///< By cache key.
};

}  // namespace crosswarp::backend::opencl
