// Loading a shared object from memory, which needs no folder that is writable and executable.
#include "backends/cpu/program.hpp"

#include <dlfcn.h>

#include <atomic>
#include <filesystem>
#include <string>

#include "core/files.hpp"

namespace crosswarp::backend::cpu {
namespace {

/// dlopen answers a path that it has seen with the library that it loaded then, and descriptors are
/// reused. So each path spells out a new number, in components that change nothing.
std::string unique_path(const core::File& file) {
  static std::atomic<std::uint64_t> last = 0;
  // A debugger opens the path too, and its own descriptors are others.
  std::error_code ignored;
  const std::string process = std::filesystem::read_symlink("/proc/self", ignored);
  std::string path = "/proc/" + (process.empty() ? "self" : process) + "/fd/";
  for (std::uint64_t bits = ++last; bits != 0; bits /= 2) path += bits % 2 == 0 ? "./" : ".//";
  return path + std::to_string(file.descriptor());
}

[[noreturn]] void refuse(const std::string& entry, const char* reason) {
  throw CompileError(ErrorCode::driver_failed, "cannot load the code of " + entry + ": " + reason,
                     "");
}

}  // namespace

NativeKernel::NativeKernel(const protocol::KernelCode& code) : arena_bytes(code.arena_bytes) {
  max_threads = max_block_threads;
  const core::File file = core::File::in_memory("crosswarp-kernel", code.code);
  library_ = dlopen(unique_path(file).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library_ == nullptr) refuse(code.entry, dlerror());
  entry = reinterpret_cast<protocol::CpuEntry>(dlsym(library_, code.entry.c_str()));
  if (entry == nullptr) {
    dlclose(library_);
    refuse(code.entry, "it has no such function");
  }
}

NativeKernel::~NativeKernel() { dlclose(library_); }

}  // namespace crosswarp::backend::cpu
