// A bundle that is open: finding the parts that serve a device.
#pragma once

#include <crosswarp/bundle.hpp>

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/bundle/contents.hpp"

namespace crosswarp::core {

/// Never changes, so threads share it freely.
class BundleState {
 public:
  /// Checks the bytes. `title` names them in errors.
  BundleState(std::string bytes, std::string title);
  BundleState(const BundleState&) = delete;
  BundleState& operator=(const BundleState&) = delete;

  const std::string& bytes() const { return bytes_; }
  const std::string& title() const { return title_; }
  const bundle::Contents& contents() const { return contents_; }

  std::vector<std::string> program_names() const;
  std::vector<const bundle::Part*> parts(bundle::PartKind kind, std::string_view name) const;
  /// The one of those that makes the most of a device; null if none serves it.
  const bundle::Part* best_part(bundle::PartKind kind, std::string_view name,
                                const protocol::Target& device) const;
  /// All but `library_is_current`, which only kernels/ can tell.
  BundleInfo info() const;

 private:
  std::string bytes_;
  std::string title_;
  bundle::Contents contents_;
  std::multimap<std::string_view, const bundle::Part*> parts_by_name_;
};

}  // namespace crosswarp::core
