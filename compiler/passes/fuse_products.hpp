// Decides once, for all targets, which multiplications and additions round together.
#pragma once

namespace llvm {
class Function;
}  // namespace llvm

namespace crosswarp::compiler {

/// Where both may be contracted, makes `llvm.fmuladd` of a product and the one sum that uses it,
/// and then takes the permission from all that is left. It runs right after inlining, so that it
/// sees through overloaded operators, and before anything that depends on the target or the block.
void fuse_products(llvm::Function& kernel);

}  // namespace crosswarp::compiler
