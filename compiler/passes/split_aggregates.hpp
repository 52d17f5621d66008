// Replaces struct and array values with their scalars.
#pragma once

namespace llvm {
class Function;
}  // namespace llvm

namespace crosswarp::compiler {

/// Leaves as aggregates only the results of cmpxchg and of calls, used only by extractvalue.
void split_aggregates(llvm::Function& function);

}  // namespace crosswarp::compiler
