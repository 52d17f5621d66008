// The options and the files with which Clang sees a request.
#pragma once

#include <string>
#include <vector>

#include "compiler/frontend/translation.hpp"
#include "core/compiler_protocol.hpp"

namespace clang {
class CompilerInstance;
}

namespace crosswarp::compiler {

/// The folder in which source sees the request's headers in memory.
inline constexpr std::string_view memory_folder = "/crosswarp-headers/";

/// A macro that refuses dynamic parallelism, and is no longer than the shortest launch.
inline constexpr std::string_view launch_marker = "__cw_launch";

/// Edits `files` so that the prelude keeps its own `name` out of the way, and the source may
/// declare another. A type stays in `std`. Returns false if that has been done already.
bool yield_name(FileTexts& files, const std::string& name, bool is_type);

/// Gives `clang`, which has its diagnostics already, an invocation and a file system. `files` must
/// hold the main file, and outlive it.
void set_up_clang(clang::CompilerInstance& clang, const protocol::ParseRequest& request,
                  const FileTexts& files);

}  // namespace crosswarp::compiler
