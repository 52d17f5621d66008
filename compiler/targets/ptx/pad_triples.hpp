// Pads the vectors of three elements in a module's tables.
#pragma once

namespace llvm {
class Module;
}

namespace crosswarp::compiler {

/// Gives each vector of three in an initialiser the fourth element that it has room for. LLVM's
/// PTX printer leaves that room out, which would move all that follows.
void pad_triples(llvm::Module& module);

}  // namespace crosswarp::compiler
