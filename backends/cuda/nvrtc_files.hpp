// A source and the user's headers that it includes, as NVRTC may see them.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "backends/cuda/nvrtc_text.hpp"
#include "core/compiler_protocol.hpp"

namespace crosswarp::backend::cuda {

/// Lets NVRTC compile a whole .cu file: the host's headers are left out, and each host declaration
/// that NVRTC objects to is removed. Device code that needed one then fails in plain sight.
class DeviceFiles {
 public:
  /// `serves_devices` tells which headers, other than the user's, stay included.
  DeviceFiles(const protocol::ParseRequest& request, bool (*serves_devices)(std::string_view));

  /// The request with the files as they now are, all in memory.
  protocol::ParseRequest request() const;
  const std::vector<std::string>& headers_left_out() const { return left_out_; }
  bool have_kernels() const;

  /// Removes the host code that has errors in NVRTC's log, and says whether there was any.
  bool remove_host_code(std::string_view log);

 private:
  std::string find(const SourceText::Include& include, const std::string& includer);
  void add(const std::string& path, const std::string& text);

  const protocol::ParseRequest& request_;
  bool (*serves_devices_)(std::string_view);
  std::map<std::string, SourceText, std::less<>> files_;
  std::set<std::string> fragments_;  ///< Files that are included in the middle of device code.
  std::vector<std::string> left_out_;
  DeviceWords device_words_{"__global__", "__device__", "__constant__", "__shared__",
                            "__managed__"};
};

}  // namespace crosswarp::backend::cuda
