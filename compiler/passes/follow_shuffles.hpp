// Follows the results of shuffles to their uses, for the checker.
#pragma once

namespace llvm {
class Function;
}

namespace crosswarp::compiler {

/// To read a lane that takes no part is harmless until the value counts. So each value that depends
/// on a shuffle gets a taint (see protocol::Notice), which is reported where it reaches an address,
/// a store that other threads can see, or the branch to one. Memory holds no taints.
///
/// It comes after the optimiser, which has made selects of the small branches that drop a value.
void follow_shuffles(llvm::Function& kernel);

}  // namespace crosswarp::compiler
