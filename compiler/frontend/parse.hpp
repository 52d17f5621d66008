// The front end: CUDA C++ or OpenCL C to IR for nvptx64, without any file of the system.
#pragma once

#include "core/compiler_protocol.hpp"

namespace crosswarp::compiler {

/// Compiles the device code of a source, and describes it. Throws CompileFailure.
protocol::ParsedProgram parse(const protocol::ParseRequest& request);

}  // namespace crosswarp::compiler
