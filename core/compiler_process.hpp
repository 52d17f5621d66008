// Finding and running crosswarp-cc.
#pragma once

#include <string>
#include <string_view>

#include "core/compiler_protocol.hpp"

namespace crosswarp::core {

struct CompilerProgram {
  std::string path;
  std::string build;  ///< Differs between any two builds.
};

/// Throws Error (compiler_unavailable), naming where it looked.
CompilerProgram find_compiler();

/// Sends an encoded request. A crash, or a reply that cannot be read, comes back as a Failure.
/// Throws Error (limit_exceeded), naming `subject`, if it takes too much time or memory.
protocol::Reply run_compiler(const CompilerProgram& compiler, std::string_view request,
                             std::string_view subject);

}  // namespace crosswarp::core
