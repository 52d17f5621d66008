// Replaces parts of a kernel with simpler ones for as long as it still fails.
#include "tests/differential/reducer.hpp"

#include <set>
#include <utility>

namespace crosswarp::differential {
namespace {

bool is_expression(const Node& node) { return node.sort < Sort::statement; }

/// What may stand for `node`, the simplest first.
std::vector<Node> replacements(const Node& node) {
  std::vector<Node> found;
  if (node.sort == Sort::condition) found = {{node.sort, "true"}, {node.sort, "false"}};
  if (node.sort == Sort::word) found = {{node.sort, "1u"}};
  if (node.sort == Sort::wide) found = {{node.sort, "1ull"}};
  if (is_expression(node)) {
    for (const Node& constant : found) {
      if (constant.pattern == node.pattern) return {};
    }
    for (const Node& child : node.children) {
      if (child.sort == node.sort) found.push_back(child);
    }
  }
  if (node.sort == Sort::statement) found = {{node.sort}};
  for (const std::string& pattern : node.simpler)
    found.push_back({node.sort, pattern, node.children});
  return found;
}

class Reducer {
 public:
  Reducer(KernelTree tree, const std::function<bool(const TestKernel&)>& fails)
      : tree_(std::move(tree)), fails_(fails), source_(print(tree_).source) {}

  KernelTree run() {
    for (std::string before; before != source_;) {
      before = source_;
      for (const bool expressions : {false, true}) simplify(tree_.body, expressions);
      attempt(tree_.grid, Dim3(1));
    }
    return tree_;
  }

 private:
  template <typename Part>
  bool attempt(Part& part, Part replacement) {
    std::swap(part, replacement);
    const TestKernel kernel = print(tree_);
    // A part that no longer appears in the text costs no trial.
    if (kernel.source == source_ || (tried_.insert(kernel.source).second && fails_(kernel))) {
      source_ = kernel.source;
      return true;
    }
    std::swap(part, replacement);
    return false;
  }

  void simplify(Node& node, bool expressions) {
    if (is_expression(node) == expressions) {
      for (Node& replacement : replacements(node)) {
        if (attempt(node, std::move(replacement))) break;
      }
    }
    for (Node& child : node.children) simplify(child, expressions);
  }

  KernelTree tree_;
  const std::function<bool(const TestKernel&)>& fails_;
  std::string source_;
  std::set<std::string> tried_;
};

}  // namespace

KernelTree reduce(KernelTree tree, const std::function<bool(const TestKernel&)>& fails) {
  return Reducer(std::move(tree), fails).run();
}

}  // namespace crosswarp::differential
