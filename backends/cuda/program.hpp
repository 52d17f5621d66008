// Modules that the CUDA driver has loaded, and their kernels.
#pragma once

#include "backends/cuda/driver.hpp"
#include "core/backend.hpp"

namespace crosswarp::backend::cuda {

class Module : public Object {
 public:
  /// Loads PTX or a cubin. The driver keeps a disk cache of the PTX that it has compiled. Throws
  /// CompileError if it refuses the code.
  Module(CUcontext context, const std::string& image);
  ~Module() override;

  CUcontext context() const { return context_; }
  CUmodule handle() const { return module_; }

 private:
  CUcontext context_;
  CUmodule module_ = nullptr;
};

struct CudaKernel final : Kernel {
  /// Opts into `max_shared_bytes`, which costs nothing in launches that use less.
  CudaKernel(std::shared_ptr<const Module> owner, const std::string& entry,
             std::size_t max_shared_bytes);

  std::optional<std::uint32_t> resident_blocks(std::uint32_t threads,
                                               std::size_t dynamic_shared_bytes) const override;

  /// A module's own copy of a variable whose home is in another module.
  struct Mirror {
    CUdeviceptr home;
    CUdeviceptr copy;
    std::size_t bytes;
    bool writable;
  };

  /// A stretch of the program's variables that the kernel reads from its constant bank.
  struct Constants {
    std::uint64_t serial = 0;  ///< Unlike any other kernel's.
    std::size_t offset = 0;
    CUdeviceptr bank = 0;
    std::size_t bytes = 0;
  };

  std::shared_ptr<const Module> module;
  CUfunction function = nullptr;
  /// Static shared memory that was too large to declare, and precedes the dynamic memory.
  std::size_t undeclared_shared_bytes = 0;
  /// Copied in before a launch, and back after it.
  std::vector<Mirror> mirrors;
  std::size_t hidden_arguments = 0;  ///< The variables and the message buffer, as far as used.
  std::optional<Constants> constants;
};

/// Loads PTX from crosswarp-cc.
std::unique_ptr<Kernel> load_kernel(CUcontext context, const protocol::KernelCode& code,
                                    std::size_t max_shared_bytes);

}  // namespace crosswarp::backend::cuda
