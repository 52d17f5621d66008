// Reads the annotations of the embedded kernel files.
#include "tests/conformance/kernels/catalogue.hpp"

#include <cstdio>
#include <sstream>
#include <stdexcept>

#include "embedded/conformance_kernels.hpp"

namespace crosswarp::conformance {
namespace {

bool is_header(std::string_view name) { return name.ends_with(".cuh") || name.ends_with(".h"); }

/// Removes `prefix` from `line`, if it is there.
bool take(std::string& line, std::string_view prefix) {
  if (!line.starts_with(prefix)) return false;
  line.erase(0, prefix.size());
  return true;
}

void add_block(KernelFile& file, const std::string& text) {
  const std::size_t space = text.rfind(' ');
  KernelFile::Block block = {1, 1, 1};
  if (space == std::string::npos ||
      std::sscanf(&text[space], "%u,%u,%u", &block[0], &block[1], &block[2]) < 1) {
    throw std::logic_error(file.name + ": expected 'Block: KERNEL X[,Y[,Z]]', but got " + text);
  }
  file.blocks.emplace(text.substr(0, space), block);
}

KernelFile describe(std::string_view name, std::string_view source) {
  KernelFile file{std::string(name), source};
  std::istringstream lines{std::string(source)};
  for (std::string line; std::getline(lines, line);) {
    if (take(line, "// Instance: ")) {
      file.instances.push_back(line);
    } else if (take(line, "// Block: ")) {
      add_block(file, line);
    } else if (take(line, "// Refused: ")) {
      file.refused.insert(line);
    }
  }
  return file;
}

}  // namespace

std::vector<KernelFile::Block> KernelFile::blocks_of(const std::string& kernel) const {
  std::vector<Block> found;
  for (const auto& [owner, block] : blocks) {
    if (owner == kernel) found.push_back(block);
  }
  if (found.empty()) found.push_back({64, 1, 1});
  return found;
}

const std::vector<KernelFile>& kernel_files() {
  static const auto files = [] {
    std::vector<KernelFile> found;
    for (const auto& [name, text] : embedded::conformance_kernels()) {
      if (!is_header(name)) found.push_back(describe(name, text));
    }
    return found;
  }();
  return files;
}

const std::map<std::string, std::string>& kernel_headers() {
  static const auto headers = [] {
    std::map<std::string, std::string> found;
    for (const auto& [name, text] : embedded::conformance_kernels()) {
      if (is_header(name)) found.emplace(name, text);
    }
    return found;
  }();
  return headers;
}

}  // namespace crosswarp::conformance
