// Code for any shape knows nothing of how a warp's addresses relate, and is several times slower.
// So a guess is worth its compile time.
#include "core/bundle/common_blocks.hpp"

#include <crosswarp/error.hpp>

#include <string>

#include "core/compiler_client.hpp"

namespace crosswarp::core::bundle {
namespace {

/// The IR is opaque here, but PTX is quick to make, and names the indices that are read.
int dimensions_read(const SourceKernel& kernel) {
  try {
    const std::string ptx =
        build({.ir = kernel.program->ir,
               .symbol = kernel.signature.symbol,
               .target = {.kind = protocol::TargetKind::ptx, .architecture = "sm_70"}})
            .code;
    if (ptx.find("%tid.z") != std::string::npos) return 3;
    return ptx.find("%tid.y") != std::string::npos ? 2 : 1;
  } catch (const CompileError&) {
    // If the CPU cannot build it either, that will be the error to report.
    return 1;
  }
}

}  // namespace

std::vector<Dim3> common_blocks(const SourceKernel& kernel) {
  std::vector<Dim3> blocks;
  switch (dimensions_read(kernel)) {
    case 1: blocks = {64, 128, 256, 512, 1024}; break;
    case 2: blocks = {{8, 8}, {16, 16}, {32, 8}, {32, 32}, 256}; break;
    default: blocks = {{8, 8, 4}, {8, 8, 8}, {16, 16}, 256}; break;
  }
  const std::uint32_t most = kernel.signature.max_threads;
  if (most != 0 && most <= 1024) blocks.emplace_back(most);
  return blocks;
}

}  // namespace crosswarp::core::bundle
