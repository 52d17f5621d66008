// Compiling without a device, to look at the code or to check that it builds.
#pragma once

#include <crosswarp/dim3.hpp>
#include <crosswarp/program.hpp>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace crosswarp::inline v0 {

/// What to compile, and for what.
struct CompileTarget {
  /// "cpu", "ptx", "opencl", "opencl-amd" or "opencl-nvidia".
  std::string name{};
  /// Empty takes every kernel that is not a template.
  std::string kernel{};
  /// The OpenCL targets need a block; without one they take 256 threads, or what the kernel allows.
  std::optional<Dim3> block{};
  /// "sm_90", "x86-64-v3". Empty takes this machine's CPU, or sm_80.
  std::string architecture{};
};

/// One kernel's code for a target.
struct CompiledKernel {
  std::string name;
  std::string code;     ///< PTX, OpenCL C 1.2 or an ELF shared object.
  std::string entry;    ///< The kernel's symbol in the code.
  std::string remarks;  ///< Which slower forms were chosen, and why.
};

/// All that one source gave.
struct Compilation {
  std::vector<CompiledKernel> kernels;
  std::string warnings;
};

/// These throw CompileError for the first kernel that cannot be compiled.
CROSSWARP_API Compilation compile_file(const std::string& path, const CompileTarget& target,
                                       const CompileOptions& options = {});
CROSSWARP_API Compilation compile_source(std::string_view source, const CompileTarget& target,
                                         const CompileOptions& options = {});

}  // namespace crosswarp::inline v0
