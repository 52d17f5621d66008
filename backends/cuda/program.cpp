// Loading modules and kernels into a CUDA context.
#include "backends/cuda/program.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>

#include "backends/compiler_log.hpp"

namespace crosswarp::backend::cuda {
namespace {

constexpr std::size_t max_declared_shared_bytes = std::size_t{48} << 10;

bool is_refusal(CUresult result) {
  return result == CUDA_ERROR_INVALID_PTX || result == CUDA_ERROR_UNSUPPORTED_PTX_VERSION ||
         result == CUDA_ERROR_NO_BINARY_FOR_GPU || result == CUDA_ERROR_INVALID_IMAGE;
}

unsigned attribute_of(CUfunction function, CUfunction_attribute attribute) {
  int value = 0;
  check(driver().function_attribute(&value, attribute, function), "read a kernel's limits");
  return static_cast<unsigned>(value);
}

/// crosswarp-cc names the array ENTRY_constants_at_OFFSET.
std::optional<CudaKernel::Constants> find_constants(const Module& module,
                                                    const protocol::KernelCode& code) {
  static std::atomic<std::uint64_t> serials = 0;
  std::string symbol = code.entry + "_constants_at_";
  const std::size_t at = code.uses_variables ? code.code.find(symbol) : std::string::npos;
  if (at == std::string::npos) return std::nullopt;
  CudaKernel::Constants constants{
      .serial = ++serials, .offset = std::strtoull(&code.code[at + symbol.size()], nullptr, 10)};
  symbol += std::to_string(constants.offset);
  const ContextScope scope(module.context());
  check(
      driver().module_variable(&constants.bank, &constants.bytes, module.handle(), symbol.c_str()),
      "find a kernel's constants");
  return constants;
}

}  // namespace

Module::Module(CUcontext context, const std::string& image) : context_(context) {
  std::array<char, 8192> log{};
  std::array options{CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  std::array<void*, options.size()> values{log.data(), reinterpret_cast<void*>(log.size() - 1)};

  const ContextScope scope(context_);
  const CUresult result = making_room([&] {
    return driver().load_module(&module_, image.c_str(), options.size(), options.data(),
                                values.data());
  });
  if (is_refusal(result)) {
    const std::string text = log.data();
    const std::string reason = text.empty() ? describe(result) : first_error_in(text);
    throw CompileError(ErrorCode::compile_failed, "the CUDA driver refused the code: " + reason,
                       text);
  }
  check(result, "load a module");
}

Module::~Module() {
  const ContextScope scope(context_);
  driver().unload_module(module_);
}

CudaKernel::CudaKernel(std::shared_ptr<const Module> owner, const std::string& entry,
                       std::size_t max_shared_bytes)
    : module(std::move(owner)) {
  const ContextScope scope(module->context());
  // The driver may have put off loading the code until now.
  check(making_room(
            [&] { return driver().module_function(&function, module->handle(), entry.c_str()); }),
        "load " + entry);
  max_threads = attribute_of(function, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  registers = attribute_of(function, CU_FUNC_ATTRIBUTE_NUM_REGS);
  static_shared_bytes = attribute_of(function, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
  const std::size_t dynamic = max_shared_bytes - std::min(static_shared_bytes, max_shared_bytes);
  check(driver().set_function_attribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                        static_cast<int>(dynamic)),
        "raise a kernel's shared memory");
}

std::optional<std::uint32_t> CudaKernel::resident_blocks(std::uint32_t threads,
                                                         std::size_t dynamic_shared_bytes) const {
  const ContextScope scope(module->context());
  int blocks = 0;
  check(driver().resident_blocks(&blocks, function, static_cast<int>(threads),
                                 undeclared_shared_bytes + dynamic_shared_bytes),
        "compute a kernel's occupancy");
  return blocks;
}

std::unique_ptr<Kernel> load_kernel(CUcontext context, const protocol::KernelCode& code,
                                    std::size_t max_shared_bytes) {
  auto kernel = std::make_unique<CudaKernel>(std::make_shared<Module>(context, code.code),
                                             code.entry, max_shared_bytes);
  if (code.static_shared_bytes > max_declared_shared_bytes) {
    kernel->undeclared_shared_bytes = code.static_shared_bytes;
  }
  kernel->hidden_arguments = std::size_t{code.uses_variables} + std::size_t{code.uses_messages};
  kernel->constants = find_constants(*kernel->module, code);
  return kernel;
}

}  // namespace crosswarp::backend::cuda
