// Compiling sources, and kernels of the library, for all the targets of a bundle.
#pragma once

#include <crosswarp/bundle.hpp>

#include <string>
#include <vector>

#include "core/compiler_protocol.hpp"

namespace crosswarp::core::bundle {

/// An instance of one of the library's kernels, for the target that the request names.
struct LibraryKernel {
  protocol::ParseRequest request;
  Dim3 block;
  bool needs_fp64 = false;
};

struct Library {
  std::string digest;
  std::vector<std::string> names;
  std::vector<LibraryKernel> kernels;
};

/// As compile_bundle, once `options.library` has become a list of kernels.
BundleCompilation write_bundle(const std::vector<std::string>& paths, const BundleOptions& options,
                               const Library& library);

/// The OpenCL backend defines this, as it does the test.
protocol::KernelCode compile_self_test(const protocol::Target& target);

}  // namespace crosswarp::core::bundle
