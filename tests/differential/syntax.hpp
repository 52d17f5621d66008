// A generated kernel as a tree, and its source text.
//
// The tree is built so that it stays free of races and undefined behaviour when a statement is
// deleted, an expression is replaced by a constant or an operand, or a simpler pattern is taken.
#pragma once

#include <crosswarp/dim3.hpp>

#include <cstdint>
#include <string>
#include <vector>

namespace crosswarp::differential {

/// A `word` is an unsigned int, and a `wide` an unsigned long long.
enum class Sort : std::uint8_t { word, wide, condition, statement, sequence };

struct Node {
  Sort sort = Sort::sequence;
  std::string pattern;  ///< Source text, with $0 to $9 for the children. A sequence has none.
  std::vector<Node> children;
  std::vector<std::string> simpler;  ///< Patterns that may stand for this one.
};

struct KernelTree {
  std::string name;
  Dim3 grid;
  Dim3 block;
  Node body;
};

/// A kernel of the form `name(in, out, board, cells, seed, top)`, and its launch.
struct TestKernel {
  std::string name;
  Dim3 grid;
  Dim3 block;
  std::string source;
};

// The sizes, in words, of what a kernel may touch. `board` has a word for each thread.
inline constexpr std::size_t input_words = 1 << 15;
inline constexpr std::size_t output_rows = 16;  ///< Of a word for each thread.
inline constexpr std::size_t cell_words = 48;
inline constexpr std::size_t dynamic_bytes_per_thread = 8;
/// The argument `top`, with which an index wraps around.
inline constexpr unsigned near_the_top = -20u;

/// The kernel's text, with only the declarations that its body uses.
TestKernel print(const KernelTree& tree);

/// Recovers the name and the launch from printed text, which may have been edited since.
TestKernel read_printed(const std::string& source);

}  // namespace crosswarp::differential
