// What OpenCL C has without any include.
#pragma once

#include <opencl-c-base.h>
