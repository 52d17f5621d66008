// Finding the kernels and variables of a source that NVRTC compiles.
//
// The source as it stands is one module. Each instance of a template takes another compilation, and
// so another module with variables of its own, which mirror those of the first to define them.
#include "backends/cuda/vendor_program.hpp"

#include <algorithm>

#include "backends/cuda/memory.hpp"
#include "backends/cuda/nvrtc.hpp"
#include "backends/cuda/program.hpp"
#include "backends/cuda/ptx_symbols.hpp"

namespace crosswarp::backend::cuda {
namespace {

class NvrtcProgram final : public VendorProgram {
 public:
  NvrtcProgram(CUcontext context, protocol::ParseRequest request, NvrtcTarget target,
               std::size_t max_shared_bytes)
      : context_(context),
        request_(std::move(request)),
        target_(target),
        max_shared_bytes_(max_shared_bytes) {
    const NvrtcOutput output = compile_with_nvrtc(request_, target_);
    warnings = output.warnings;
    whole_ = load(output);
    for (const auto& kernel : whole_.kernels) kernel_names.push_back(source_name_of(kernel.symbol));
  }

  std::optional<Entry> kernel(std::string_view name) override {
    if (std::ranges::count(kernel_names, name) > 1) {
      throw Error(ErrorCode::not_found, "several kernels are named " + std::string(name));
    }
    if (const auto found = std::ranges::find(kernel_names, name); found != kernel_names.end()) {
      return entry_of(whole_, whole_.kernels[found - kernel_names.begin()], name);
    }
    if (name.find('<') == std::string_view::npos) return std::nullopt;

    request_.instance = name;
    const NvrtcOutput output = compile_with_nvrtc(request_, target_);
    const Loaded instance = load(output);
    const auto found =
        std::ranges::find(instance.kernels, output.instance_symbol, &PtxSymbols::Kernel::symbol);
    if (found == instance.kernels.end()) return std::nullopt;
    return entry_of(instance, *found, name);
  }

  std::optional<Variable> variable(std::string_view name) override {
    const auto found = homes_.find(name);
    if (found == homes_.end()) return std::nullopt;
    return Variable{refer_to(found->second.address), found->second.bytes};
  }

 private:
  struct Loaded {
    std::shared_ptr<const Module> module;
    std::vector<PtxSymbols::Kernel> kernels;
    std::vector<CudaKernel::Mirror> mirrors;
  };
  struct Home {
    std::shared_ptr<const Module> module;
    CUdeviceptr address = 0;
    std::size_t bytes = 0;
  };

  Loaded load(const NvrtcOutput& output) {
    PtxSymbols symbols = read_ptx_symbols(output.ptx);
    Loaded loaded{
        std::make_shared<Module>(context_, output.cubin.empty() ? output.ptx : output.cubin),
        std::move(symbols.kernels)};

    const ContextScope scope(context_);
    for (const auto& [symbol, writable] : symbols.variables) {
      Home own{loaded.module};
      const CUresult result = driver().module_variable(&own.address, &own.bytes,
                                                       loaded.module->handle(), symbol.c_str());
      // The assembler drops private variables that nothing uses.
      if (result == CUDA_ERROR_NOT_FOUND) continue;
      check(result, "find a variable");
      const Home& home = homes_.try_emplace(source_name_of(symbol), own).first->second;
      // Headers define constants by the thousand, which the code names nowhere else.
      if (home.module != own.module && home.bytes == own.bytes &&
          output.ptx.find(symbol) != output.ptx.rfind(symbol)) {
        loaded.mirrors.push_back({home.address, own.address, own.bytes, writable});
      }
    }
    return loaded;
  }

  Entry entry_of(const Loaded& loaded, const PtxSymbols::Kernel& found, std::string_view name) {
    protocol::KernelSignature signature{.name = std::string(name), .symbol = found.symbol};
    for (const std::size_t bytes : found.parameter_bytes) {
      signature.parameters.push_back({.type = {.size = bytes}});
    }
    auto kernel = std::make_unique<CudaKernel>(loaded.module, found.symbol, max_shared_bytes_);
    kernel->mirrors = loaded.mirrors;
    return {std::move(signature), std::move(kernel)};
  }

  CUcontext context_;
  protocol::ParseRequest request_;
  NvrtcTarget target_;
  std::size_t max_shared_bytes_;
  std::map<std::string, Home, std::less<>> homes_;
  Loaded whole_;
};

}  // namespace

std::unique_ptr<VendorProgram> compile_vendor_program(CUcontext context,
                                                      const protocol::ParseRequest& request,
                                                      unsigned compute_capability,
                                                      std::size_t max_shared_bytes) {
  return std::make_unique<NvrtcProgram>(
      context, request, NvrtcTarget{driver_version(), compute_capability}, max_shared_bytes);
}

}  // namespace crosswarp::backend::cuda
