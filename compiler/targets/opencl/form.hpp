// Chooses how the threads of a block meet, so that no `barrier()` is ever divergent.
#pragma once

#include <cstdint>
#include <string>

#include "core/compiler_protocol.hpp"

namespace llvm {
class Function;
}

namespace crosswarp::compiler::opencl {

enum class Form : std::uint8_t { direct, predicated, stepped };

struct ChosenForm {
  Form form = Form::direct;
  std::string reason;  ///< What ruled out a faster form.
};

/// Brings `kernel` into the fastest form that is right for it. A meeting is a barrier, or a warp
/// operation that the flavour can only do with the whole block.
ChosenForm apply_form(llvm::Function& kernel, protocol::OpenclFlavour flavour);

}  // namespace crosswarp::compiler::opencl
