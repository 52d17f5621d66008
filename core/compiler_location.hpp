// Finding crosswarp-cc.
#pragma once

#include <string>

namespace crosswarp::core {

struct CompilerProgram {
  std::string path;
  std::string build;  ///< Differs between any two builds.
};

/// Throws Error (compiler_unavailable), naming where it looked.
CompilerProgram find_compiler();

}  // namespace crosswarp::core
