// The command line of crosswarp-cc, for those who work on the compiler.
#pragma once

#include <string>
#include <vector>

namespace crosswarp::compiler {

/// Prints one stage of a file's kernels, and gives the exit status.
int run_command_line(const std::vector<std::string>& arguments);

}  // namespace crosswarp::compiler
