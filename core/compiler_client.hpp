// The two steps of compilation, answered from the cache or else by crosswarp-cc.
#pragma once

#include "core/compiler_protocol.hpp"

namespace crosswarp::core {

/// These throw CompileError for a protocol::Failure or a crash, and Error if there is no compiler.
protocol::ParsedProgram parse(const protocol::ParseRequest& request);
protocol::KernelCode build(const protocol::BuildRequest& request);

}  // namespace crosswarp::core
