// Keeps a kernel clear of two faults in the way PoCL 5 makes loops of what lies between barriers.
#pragma once

namespace llvm {
class Function;
}

namespace crosswarp::compiler::opencl {

/// For a kernel whose barriers and warp operations are all uniform, and all become barriers.
void guard_regions(llvm::Function& kernel);

}  // namespace crosswarp::compiler::opencl
