// Compiling one source for one target of a bundle.
#pragma once

#include <crosswarp/bundle.hpp>

#include <map>
#include <set>
#include <string>
#include <vector>

#include "core/bundle/contents.hpp"

namespace crosswarp::core::bundle {

struct ModuleOrder {
  PartKind kind = PartKind::program;
  std::string name;
  protocol::ParseRequest request;
  std::vector<std::string> instances{};  ///< Some may be those of another source.
  std::vector<BundleBlock> blocks{};
  bool keep_source = true;
  bool needs_fp64 = false;  ///< If so, no code is made for a device without it.
};

struct CompiledModule {
  /// The target's, and those for OpenCL devices that lack a feature which that one uses.
  std::vector<Part> parts;
  std::set<std::string> files;
  std::string warnings;
  std::size_t kernel_count = 0;
  std::vector<std::string> kernel_templates;
  std::set<std::string> found;  ///< Of the order's instances, and of the kernels of its blocks.
  /// Why each other instance is not there, if the source has a template or kernel of its name.
  std::map<std::string, CompileError> misses;
};

/// Throws CompileError if the source has an error, or a kernel that the target cannot compile.
CompiledModule compile_module(const ModuleOrder& order);

}  // namespace crosswarp::core::bundle
