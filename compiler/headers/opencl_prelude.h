// What OpenCL C has without any include.
//
// Clang declares every builtin whose name is not declared here. Those come from libclc, except for
// the math and the conversions that passes/opencl_builtins.cpp defines.
#pragma once

#include <opencl-c-base.h>

#include <crosswarp/primitives.h>

#define __CW_BUILTIN static __CW_INLINE __attribute__((overloadable))

#include <crosswarp/opencl/half_storage.h>
#include <crosswarp/opencl/work_items.h>
