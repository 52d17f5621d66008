// Brings control flow into the form that the divergence analysis reads.
#pragma once

namespace llvm {
class Function;
}

namespace crosswarp::compiler {

/// Leaves `function` reducible, with at most one return and only two-way branches. Each loop has a
/// preheader, one latch and exit blocks of its own, and its values leave it through phis (LCSSA).
void normalise_loops(llvm::Function& function);

}  // namespace crosswarp::compiler
