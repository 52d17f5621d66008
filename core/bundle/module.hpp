// Finding a kernel, and its code for a block, in what was compiled ahead of time.
#pragma once

#include <crosswarp/dim3.hpp>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/bundle/contents.hpp"

namespace crosswarp::core::bundle {

/// What parsing the source gave, but for the IR.
protocol::ParsedProgram outline_of(const Module& module);

/// Goes by the kernel's own name or by how its author asked for it, whatever the spaces. Null if
/// there is none, or more than one.
const KernelForms* find_kernel(const Module& module, std::string_view name);
/// Says what the module has instead, or how to add it.
std::string explain_missing_kernel(const Module& module, std::string_view name);

/// The shapes that have code of their own.
std::vector<Dim3> shapes_of(const KernelForms& kernel);

/// The block's own code, or else that for any block. Throws if the target refused the kernel.
protocol::KernelCode code_for(const KernelForms& kernel, protocol::TargetKind kind,
                              std::optional<Dim3> block);

}  // namespace crosswarp::core::bundle
