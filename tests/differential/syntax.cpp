// Prints a kernel's tree as source, and reads such a source back.
#include "tests/differential/syntax.hpp"

#include <fmt/core.h>

#include <cctype>
#include <cstdio>
#include <sstream>
#include <stdexcept>

namespace crosswarp::differential {
namespace {

/// What a name needs before a body that uses it, and after. Each may use those above it.
struct Declaration {
  std::string_view name;
  std::string_view before;
  std::string_view after;
};

constexpr Declaration declarations[] = {
    {"t",
     "const unsigned t = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;"},
    {"lane", "const unsigned lane = t % 32;"},
    {"warp", "const unsigned warp = t / 32;"},
    {"block", "const unsigned block = blockIdx.y * gridDim.x + blockIdx.x;"},
    {"id", "const unsigned id = block * threads + t;"},
    {"total", "const unsigned total = gridDim.x * gridDim.y * threads;"},
    {"existing", "const unsigned existing = warp < threads / 32 ? ~0u : (1u << threads % 32) - 1;"},
    {"i0", "unsigned i0 = 0;"},
    {"i1", "int i1 = 0;"},
    {"i2", "unsigned char i2 = 0;"},
    {"i3", "unsigned long long i3 = 0;"},
    {"b0", "unsigned b0 = seed + block;", "out[2 * total + id] = b0;"},
    {"b1", "short b1 = in[block];", "out[3 * total + id] = b1;"},
    {"w0", "unsigned w0 = in[warp + 9 * block];", "out[4 * total + id] = w0;"},
    {"w1", "unsigned char w1 = warp;", "out[5 * total + id] = w1;"},
    {"v0", "unsigned v0 = in[id];", "out[6 * total + id] = v0;"},
    {"v1", "int v1 = t;", "out[7 * total + id] = v1;"},
    {"v2", "unsigned char v2 = id + 200;", "out[8 * total + id] = v2;"},
    {"v3", "short v3 = in[t + 99];", "out[9 * total + id] = v3;"},
    {"v4", "signed char v4 = 7;", "out[10 * total + id] = v4;"},
    {"v5", "unsigned long long v5 = in[id + 5] * 0x100000003ull;",
     "out[11 * total + id] = v5 ^ v5 >> 32;"},
    {"own", "unsigned own[5] = {1, t, 3, seed, 5};",
     "out[12 * total + id] = own[0] + 3 * own[1] + 5 * own[2] + 7 * own[3] + 9 * own[4];"},
    {"tile", "__shared__ unsigned tile[threads];\ntile[t] = id;",
     "out[13 * total + id] = tile[t];"},
    {"shorts", "__shared__ short shorts[threads];\nshorts[threads - 1 - t] = in[id + 1];",
     "out[14 * total + id] = shorts[threads - 1 - t];"},
    {"wides", "extern __shared__ unsigned long long wides[];\nwides[t * 521 % threads] = ~t;",
     "out[15 * total + id] = wides[t * 521 % threads];"},
    {"row", "unsigned* const row = board + block * threads;"},
    {"tally", "__shared__ unsigned tally[threads];\ntally[t] = 0;\n__syncthreads();",
     "__syncthreads();\nout[id] += tally[t];"}};

bool mentions(std::string_view text, std::string_view name) {
  const auto in_name = [&](std::size_t at) { return at < text.size() && std::isalnum(text[at]); };
  for (auto at = text.find(name); at != text.npos; at = text.find(name, at + 1)) {
    if (!in_name(at - 1) && !in_name(at + name.size())) return true;
  }
  return false;
}

void append(std::string& text, const Node& node) {
  if (node.sort == Sort::sequence) {
    for (const Node& statement : node.children) {
      append(text, statement);
      text += '\n';
    }
  }
  for (std::size_t at = 0; at < node.pattern.size(); ++at) {
    if (node.pattern[at] == '$') {
      append(text, node.children.at(node.pattern[++at] - '0'));
    } else {
      text += node.pattern[at];
    }
  }
}

std::string indented(const std::string& text) {
  std::istringstream lines(text);
  std::string result;
  std::size_t depth = 0;
  for (std::string line; std::getline(lines, line);) {
    if (line.empty()) continue;
    depth -= line.starts_with('}');
    result += std::string(2 * depth, ' ') + line + '\n';
    depth += line.ends_with('{');
  }
  return result;
}

}  // namespace

TestKernel print(const KernelTree& tree) {
  std::string body;
  append(body, tree.body);
  for (auto entry = std::rbegin(declarations); entry != std::rend(declarations); ++entry) {
    if (mentions(body, entry->name)) {
      body = fmt::format("{}\n{}\n{}", entry->before, body, entry->after);
    }
  }
  const auto& [name, grid, block, statements] = tree;
  const std::string source = fmt::format(
      "// Launch: {0} grid {1},{2} block {3},{4},{5}\n"
      "__global__ void __launch_bounds__({6}) {0}(const unsigned* in, unsigned* out, "
      "unsigned* board, unsigned* cells, unsigned seed, unsigned top) {{\n"
      "constexpr unsigned threads = {6};\n{7}\n}}\n",
      name, grid.x, grid.y, block.x, block.y, block.z, block.volume(), body);
  return {name, grid, block, indented(source)};
}

TestKernel read_printed(const std::string& source) {
  TestKernel kernel{.source = source};
  char name[64];
  if (std::sscanf(source.c_str(), "// Launch: %63s grid %u,%u block %u,%u,%u", name, &kernel.grid.x,
                  &kernel.grid.y, &kernel.block.x, &kernel.block.y, &kernel.block.z) != 6) {
    throw std::runtime_error("the first line must be '// Launch: NAME grid X,Y block X,Y,Z'");
  }
  kernel.name = name;
  return kernel;
}

}  // namespace crosswarp::differential
