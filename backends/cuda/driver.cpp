// Loading the CUDA driver, and turning its results into errors.
#include "backends/cuda/driver.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <crosswarp/error.hpp>

namespace crosswarp::backend::cuda {
namespace {

Driver load_driver() {
  const core::SharedLibrary library("the CUDA driver", {"libcuda.so.1"});
  PFN_cuGetProcAddress_v12000 look_up = nullptr;
  library.bind_optional(look_up, "cuGetProcAddress_v2");
  if (look_up == nullptr) {
    throw Error(ErrorCode::unsupported, "the CUDA driver is too old: 525 or newer is needed");
  }
  const auto find = [&](const char* name, int version) {
    void* address = nullptr;
    const CUresult result =
        look_up(name, &address, version, CU_GET_PROC_ADDRESS_LEGACY_STREAM, nullptr);
    if (result == CUDA_ERROR_STUB_LIBRARY) {
      throw Error(ErrorCode::unsupported, "libcuda.so.1 is the toolkit's stub, not a driver");
    }
    // A missing function counts as a success.
    if (result != CUDA_SUCCESS || address == nullptr) {
      throw Error(ErrorCode::unsupported, fmt::format("the CUDA driver lacks {}", name));
    }
    return address;
  };

  Driver loaded{};
#define CROSSWARP_LOAD(member, name, version) \
  loaded.member = reinterpret_cast<decltype(loaded.member)>(find("cu" #name, version));
  CROSSWARP_CUDA_FUNCTIONS(CROSSWARP_LOAD)
#undef CROSSWARP_LOAD
  return loaded;
}

/// Whether the context is beyond use after this result. Older headers lack some of the names.
bool is_fatal(CUresult result) {
  constexpr std::array fatal{226, 700, 702, 710, 714, 715, 716, 717, 718, 719, 721, 810, 911};
  return std::ranges::find(fatal, static_cast<int>(result)) != fatal.end();
}

ErrorCode code_of(CUresult result) {
  switch (result) {
    case CUDA_ERROR_OUT_OF_MEMORY: return ErrorCode::out_of_memory;
    case CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES: return ErrorCode::limit_exceeded;
    default: return ErrorCode::driver_failed;
  }
}

}  // namespace

const Driver& driver() {
  static const Driver loaded = load_driver();
  return loaded;
}

int driver_version() {
  int version = 0;
  check(driver().driver_version(&version), "read the driver's version");
  return version;
}

core::SharedLibrary load_toolkit_library(std::string_view title, const std::string& stem,
                                         int cuda_version) {
  const std::string newest = fmt::format("{}.so.{}", stem, cuda_version >= 13000 ? 13 : 12);
  const std::string oldest = stem + ".so.12";
  // NVIDIA's run-file installer does not tell the loader about its folder.
  const std::string folder = "/usr/local/cuda/lib64/";
  return {title,
          {newest.c_str(), (folder + newest).c_str(), oldest.c_str(), (folder + oldest).c_str()}};
}

std::string describe(CUresult result) {
  const char* name = nullptr;
  const char* text = nullptr;
  driver().error_name(result, &name);
  driver().error_text(result, &text);
  if (name == nullptr || text == nullptr) {
    return fmt::format("CUDA error {}", static_cast<int>(result));
  }
  return fmt::format("{} ({})", name, text);
}

void throw_failure(CUresult result, std::string_view action) {
  if (is_fatal(result)) {
    throw KernelError(fmt::format("the GPU faulted with {}, and is unusable until the process ends",
                                  describe(result)),
                      false);
  }
  throw Error(code_of(result), fmt::format("cannot {}: {}", action, describe(result)));
}

}  // namespace crosswarp::backend::cuda
