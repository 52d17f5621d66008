// The builtins of OpenCL C that come in too many overloads for a header, and not from libclc.
#pragma once

namespace llvm {
class Module;
}  // namespace llvm

namespace crosswarp::compiler {

/// Turns calls of math builtins into the math functions that CUDA C++ calls too, so that a target
/// may choose its own. Expands the conversions that saturate a float or round to one in a
/// direction, which libclc gets wrong for NaN and at the ends of the integers' ranges. Refuses
/// images. It needs the functions of headers/mended_math.h, so it runs before unused ones are
/// dropped.
void replace_opencl_builtins(llvm::Module& module);

}  // namespace crosswarp::compiler
