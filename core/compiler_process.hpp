// Running crosswarp-cc.
#pragma once

#include <string_view>

#include "core/compiler_location.hpp"
#include "core/compiler_protocol.hpp"

namespace crosswarp::core {

/// Sends an encoded request. A crash, or a reply that cannot be read, comes back as a Failure.
/// Throws Error (limit_exceeded), naming `subject`, if it takes too much time or memory.
protocol::Reply run_compiler(const CompilerProgram& compiler, std::string_view request,
                             std::string_view subject);

}  // namespace crosswarp::core
