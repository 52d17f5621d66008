// Shrinks a failing kernel to one that a person can read.
#pragma once

#include <functional>

#include "tests/differential/syntax.hpp"

namespace crosswarp::differential {

/// Simplifies the tree, statements first, for as long as some simplification still fails.
KernelTree reduce(KernelTree tree, const std::function<bool(const TestKernel&)>& fails);

}  // namespace crosswarp::differential
