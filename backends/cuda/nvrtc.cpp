// Loading NVRTC, and giving it the options and headers that ordinary sources expect.
#include "backends/cuda/nvrtc.hpp"

#include <dlfcn.h>
#include <fmt/core.h>
#include <nvrtc.h>

#include <algorithm>
#include <array>
#include <crosswarp/error.hpp>
#include <memory>

#include "backends/compiler_log.hpp"
#include "backends/cuda/driver.hpp"
#include "backends/cuda/nvrtc_files.hpp"
#include "backends/function_table.hpp"
#include "core/wording.hpp"
#include "embedded/nvrtc_headers.hpp"

namespace crosswarp::backend::cuda {
namespace {

#define CROSSWARP_NVRTC_FUNCTIONS(X)               \
  X(error_text, nvrtcGetErrorString)               \
  X(architecture_count, nvrtcGetNumSupportedArchs) \
  X(architectures, nvrtcGetSupportedArchs)         \
  X(create, nvrtcCreateProgram)                    \
  X(destroy, nvrtcDestroyProgram)                  \
  X(add_name, nvrtcAddNameExpression)              \
  X(compile, nvrtcCompileProgram)                  \
  X(lowered_name, nvrtcGetLoweredName)             \
  X(log_size, nvrtcGetProgramLogSize)              \
  X(log, nvrtcGetProgramLog)                       \
  X(ptx_size, nvrtcGetPTXSize)                     \
  X(ptx, nvrtcGetPTX)                              \
  X(cubin_size, nvrtcGetCUBINSize)                 \
  X(cubin, nvrtcGetCUBIN)

struct Nvrtc {
  explicit Nvrtc(int cuda_version) {
    const auto library = load_toolkit_library("NVRTC", "libnvrtc", cuda_version);
    CROSSWARP_NVRTC_FUNCTIONS(CROSSWARP_BIND_FUNCTION)
  }
  CROSSWARP_NVRTC_FUNCTIONS(CROSSWARP_DECLARE_FUNCTION)

  void check(nvrtcResult result) const {
    if (result == NVRTC_SUCCESS) return;
    throw Error(ErrorCode::driver_failed, fmt::format("NVRTC failed: {}", error_text(result)));
  }

  std::string bytes_of(nvrtcProgram program, auto size_of, auto copy) const {
    std::size_t size = 0;
    check(size_of(program, &size));
    std::string bytes(size, '\0');
    if (size != 0) check(copy(program, bytes.data()));
    return bytes;
  }

  std::string text_of(nvrtcProgram program, auto size_of, auto copy) const {
    std::string text = bytes_of(program, size_of, copy);
    if (text.ends_with('\0')) text.pop_back();
    return text;
  }
};

/// NVRTC has no standard library, so one of two small headers answers to each of these names.
constexpr std::array c_headers{
    "assert.h", "float.h", "limits.h", "math.h",         "stddef.h",
    "stdint.h", "stdio.h", "stdlib.h", "string.h",       "cassert",
    "cfloat",   "climits", "cstddef",  "cstdint",        "cstdio",
    "cstdlib",  "cstring", "cuda.h",   "cuda_runtime.h", "device_launch_parameters.h"};
constexpr std::array cpp_headers{"array", "cmath", "limits", "type_traits", "utility"};
/// How the names of the toolkit's headers for device code start.
constexpr std::array toolkit_headers{"cooperative_groups",
                                     "cub/",
                                     "cuComplex.h",
                                     "cuda/",
                                     "cuda_awbarrier",
                                     "cuda_bf16.h",
                                     "cuda_fp",
                                     "cuda_pipeline",
                                     "curand_kernel.h",
                                     "math_constants.h",
                                     "mma.h",
                                     "nv/"};

bool serves_devices(std::string_view header) {
  const auto is_start = [&](const char* start) { return header.starts_with(start); };
  return std::ranges::count(c_headers, header) != 0 ||
         std::ranges::count(cpp_headers, header) != 0 ||
         std::ranges::any_of(toolkit_headers, is_start);
}

std::map<std::string, const char*> headers_for(const protocol::ParseRequest& request) {
  std::map<std::string, const char*> headers;
  const auto& embedded = embedded::nvrtc_headers();
  for (const char* name : c_headers) headers[name] = embedded.at("c_library.h").data();
  for (const char* name : cpp_headers) headers[name] = embedded.at("cpp_library.h").data();
  for (const auto& [name, text] : request.headers) headers[name] = text.c_str();
  return headers;
}

std::string folder_of(const std::string& path) {
  const std::size_t slash = path.rfind('/');
  return slash == std::string::npos ? "." : path.substr(0, slash + 1);
}

/// Machine code if NVRTC knows the GPU, and else the newest PTX that the driver can translate.
std::string architecture_option(const Nvrtc& nvrtc, unsigned compute_capability) {
  int count = 0;
  nvrtc.check(nvrtc.architecture_count(&count));
  std::vector<int> known(count);
  nvrtc.check(nvrtc.architectures(known.data()));
  unsigned best = 0;
  for (const unsigned architecture : known) {
    if (architecture <= compute_capability) best = std::max(best, architecture);
  }
  if (best == 0) {
    throw Error(ErrorCode::unsupported,
                fmt::format("the installed NVRTC no longer supports sm_{}", compute_capability));
  }
  return fmt::format("--gpu-architecture={}_{}", best == compute_capability ? "sm" : "compute",
                     best);
}

std::vector<std::string> options_for(const Nvrtc& nvrtc, const protocol::ParseRequest& request,
                                     unsigned compute_capability) {
  std::vector<std::string> options{architecture_option(nvrtc, compute_capability), "--std=c++20",
                                   "--device-as-default-execution-space", "-D__CROSSWARP__=1"};
  // Warning 47 is a macro's second definition: libcu++ repeats some of c_library.h's.
  options.emplace_back("--diag-suppress=47");
  if (request.fast_math) options.emplace_back("--use_fast_math");
  if (request.debug) options.emplace_back("--generate-line-info");
  for (const auto& [name, value] : request.defines) {
    options.push_back(fmt::format("-D{}={}", name, value));
  }
  options.push_back("-I" + folder_of(request.name));
  for (const std::string& folder : request.include_dirs) options.push_back("-I" + folder);

  // The toolkit's headers must be those of this very NVRTC.
  if (Dl_info library{}; dladdr(reinterpret_cast<void*>(nvrtc.compile), &library) != 0) {
    const std::string headers = folder_of(library.dli_fname) + "../include";
    options.push_back("-I" + headers);
    options.push_back("-I" + headers + "/cccl");
  }
  return options;
}

NvrtcOutput compile_once(const protocol::ParseRequest& request, NvrtcTarget target) {
  static const Nvrtc nvrtc(target.cuda_version);

  const auto headers = headers_for(request);
  std::vector<const char*> names, texts, words;
  for (const auto& [name, text] : headers) {
    names.push_back(name.c_str());
    texts.push_back(text);
  }
  const auto options = options_for(nvrtc, request, target.compute_capability);
  for (const std::string& option : options) words.push_back(option.c_str());

  nvrtcProgram program = nullptr;
  nvrtc.check(nvrtc.create(&program, request.source.c_str(), request.name.c_str(),
                           static_cast<int>(names.size()), texts.data(), names.data()));
  const std::unique_ptr<nvrtcProgram, decltype(nvrtc.destroy)> owner(&program, nvrtc.destroy);
  if (!request.instance.empty()) nvrtc.check(nvrtc.add_name(program, request.instance.c_str()));

  const nvrtcResult result = nvrtc.compile(program, static_cast<int>(words.size()), words.data());
  std::string log = nvrtc.text_of(program, nvrtc.log_size, nvrtc.log);
  if (result != NVRTC_SUCCESS && !log.empty()) {
    throw CompileError(ErrorCode::compile_failed, first_error_in(log), log);
  }
  nvrtc.check(result);

  const char* symbol = "";
  if (!request.instance.empty()) {
    nvrtc.check(nvrtc.lowered_name(program, request.instance.c_str(), &symbol));
  }
  return {.ptx = nvrtc.text_of(program, nvrtc.ptx_size, nvrtc.ptx),
          .cubin = nvrtc.bytes_of(program, nvrtc.cubin_size, nvrtc.cubin),
          .instance_symbol = symbol,
          .warnings = std::move(log)};
}

}  // namespace

NvrtcOutput compile_with_nvrtc(const protocol::ParseRequest& request, NvrtcTarget target) {
  try {
    return compile_once(request, target);
  } catch (const CompileError&) {
    DeviceFiles files(request, serves_devices);
    for (;;) {
      try {
        NvrtcOutput output = compile_once(files.request(), target);
        if (files.have_kernels()) return output;
        break;
      } catch (const CompileError& error) {
        if (files.remove_host_code(error.log())) continue;
        const auto& left_out = files.headers_left_out();
        if (left_out.empty()) throw;
        throw CompileError(
            error.code(),
            fmt::format("{} (headers left out: {})", error.what(), core::spell_list(left_out)),
            error.log());
      }
    }
    // With no kernel left, what looked like host code was more likely a misspelt kernel.
    throw;
  }
}

}  // namespace crosswarp::backend::cuda
