// The table of NVIDIA's architectures.
#include "compiler/targets/ptx/architecture.hpp"

#include <llvm/ADT/STLExtras.h>

#include "compiler/failure.hpp"

namespace crosswarp::compiler {
namespace {

struct Generation {
  unsigned sm;
  unsigned least_ptx;
};

/// Those that LLVM 19 knows, newest first. A driver compiles their PTX for any later GPU.
constexpr Generation generations[] = {{90, 78}, {89, 78}, {87, 74}, {86, 71}, {80, 70},
                                      {75, 63}, {72, 61}, {70, 60}, {62, 60}, {61, 60},
                                      {60, 60}, {53, 60}, {52, 60}, {50, 60}};
constexpr unsigned ptx_versions[] = {85, 84, 83, 82, 81, 80, 78, 77, 76, 75,
                                     74, 73, 72, 71, 70, 65, 64, 63, 61, 60};

/// Every driver since CUDA 12.0 reads this version.
constexpr unsigned default_ptx_version = 80;

}  // namespace

bool understands_ptx(const protocol::Target& target) {
  return target.kind == protocol::TargetKind::ptx ||
         (target.kind == protocol::TargetKind::opencl &&
          target.flavour == protocol::OpenclFlavour::nvidia);
}

PtxArchitecture ptx_architecture(const protocol::Target& target) {
  llvm::StringRef name = target.architecture;
  if (name.empty()) name = "sm_75";
  unsigned device_sm = 0;
  if (!name.consume_front("sm_") || name.consumeInteger(10, device_sm)) device_sm = 0;

  const unsigned newest = target.ptx_version ? target.ptx_version : default_ptx_version;
  const auto* version =
      llvm::find_if(ptx_versions, [&](unsigned known) { return known <= newest; });
  const auto* generation = llvm::find_if(generations, [&](const Generation& known) {
    return known.sm <= device_sm && known.least_ptx <= newest;
  });
  if (generation == std::end(generations)) {
    throw CompileFailure({protocol::FailureKind::unsupported,
                          "PTX needs an architecture from sm_50 on and PTX 6.0, but got '" +
                              target.architecture + "'"});
  }
  // Code for sm_90a may use instructions that no later GPU has.
  const char* suffix = device_sm == 90 && name == "a" && *version >= 80 ? "a" : "";
  return {device_sm, generation->sm, "sm_" + std::to_string(generation->sm) + suffix,
          "+ptx" + std::to_string(*version)};
}

}  // namespace crosswarp::compiler
