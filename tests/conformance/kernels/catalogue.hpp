// The device sources of the conformance suite, and every kernel that can be built from them.
//
// Each .cu and .cl file of this folder compiles without options. Lines of these forms tell what its
// list of kernels does not:
//
//   // Instance: reduce<float, 256>     a template's instance that a test uses
//   // Block: transpose 16,16           a block to build a kernel or an instance for
//   // Refused: uses_malloc             a kernel that some target is meant to refuse
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace crosswarp::conformance {

struct KernelFile {
  using Block = std::array<std::uint32_t, 3>;

  /// The blocks that the file names for `kernel`, or else one of 64 threads.
  std::vector<Block> blocks_of(const std::string& kernel) const;

  std::string name;  ///< "indexing.cu"
  std::string_view source;
  std::vector<std::string> instances;
  std::multimap<std::string, Block> blocks;
  std::set<std::string> refused;
};

/// Every .cu and .cl file.
const std::vector<KernelFile>& kernel_files();

/// The .cuh and .h files, by the name that includes them.
const std::map<std::string, std::string>& kernel_headers();

}  // namespace crosswarp::conformance
