// The targets. Each consumes the kernel's module, and throws CompileFailure for what it cannot do.
#pragma once

#include "compiler/passes/portable_kernel.hpp"
#include "core/compiler_protocol.hpp"

namespace crosswarp::compiler {

protocol::KernelCode build_for_cpu(const PortableKernel& kernel,
                                   const protocol::BuildRequest& request);
protocol::KernelCode build_for_opencl(const PortableKernel& kernel,
                                      const protocol::BuildRequest& request);
protocol::KernelCode build_for_ptx(const PortableKernel& kernel,
                                   const protocol::BuildRequest& request);

}  // namespace crosswarp::compiler
