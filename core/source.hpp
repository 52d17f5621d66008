// From the user's source and options to the compiler's requests, with or without a device.
#pragma once

#include <crosswarp/program.hpp>

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/bundle/contents.hpp"
#include "core/compiler_protocol.hpp"

namespace crosswarp::core {

/// These leave the request's target unset. Reading a file may throw Error (file_error).
protocol::ParseRequest request_for_text(std::string_view text, const CompileOptions& options);
protocol::ParseRequest request_for_file(const std::string& path, const CompileOptions& options);

/// A kernel, with the IR that it is in, or else with the code that a bundle has of it.
struct SourceKernel {
  std::shared_ptr<const protocol::ParsedProgram> program;
  protocol::KernelSignature signature;
  const bundle::KernelForms* bundled = nullptr;  ///< The ParsedSource keeps it alive.
};

/// A source that has been parsed for one target.
class ParsedSource {
 public:
  /// `target_title` is named in the errors for what the target cannot do. With `bundled`, the
  /// request, which may have no source, is compiled only for an instance that is not there.
  ParsedSource(protocol::ParseRequest request, std::string target_title,
               std::shared_ptr<const bundle::Module> bundled = nullptr);

  const protocol::ParseRequest& request() const { return request_; }
  const protocol::ParsedProgram& program() const { return *program_; }

  /// Instantiates a template if need be. Throws, listing the kernels, if there is no such kernel.
  SourceKernel find_kernel(std::string_view name) const;
  /// Every kernel that is not a template.
  std::vector<SourceKernel> kernels() const;

  protocol::KernelCode build(const SourceKernel& kernel, std::optional<Dim3> block) const;

 private:
  std::shared_ptr<const protocol::ParsedProgram> parse(const protocol::ParseRequest& request) const;
  SourceKernel instantiate(std::string_view name) const;
  SourceKernel find_bundled(std::string_view name) const;
  [[noreturn]] void rethrow_naming_target(const CompileError& error) const;

  protocol::ParseRequest request_;
  std::string target_title_;
  std::shared_ptr<const bundle::Module> bundled_;
  std::shared_ptr<const protocol::ParsedProgram> program_;
};

/// The things called `name`, or else those that are called so inside a namespace.
template <typename Named>
std::vector<const Named*> look_up(const std::vector<Named>& things, std::string_view name) {
  const std::string qualified = "::" + std::string(name);
  std::vector<const Named*> exact;
  std::vector<const Named*> nested;
  for (const Named& thing : things) {
    if (thing.name == name) exact.push_back(&thing);
    if (thing.name.ends_with(qualified)) nested.push_back(&thing);
  }
  return exact.empty() ? nested : exact;
}

/// The block to build for when the user names none.
Dim3 typical_block(const protocol::KernelSignature& signature, std::uint32_t max_threads);

/// Throws Error (limit_exceeded or invalid_argument) unless the limits and the signature allow it.
void check_block(Dim3 block, const protocol::KernelSignature& signature, const DeviceLimits& limits,
                 std::string_view target_name);

}  // namespace crosswarp::core
