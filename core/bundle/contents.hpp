// What a bundle holds. format.hpp turns it into bytes and back.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/compiler_protocol.hpp"

namespace crosswarp::core::bundle {

using Shape = std::array<std::uint32_t, 3>;

/// A kernel's code for one block shape, or for any.
struct Form {
  std::optional<Shape> block;
  protocol::KernelCode code;
};

struct KernelForms {
  protocol::KernelSignature signature;
  /// How its author asked for it, if it is an instance of a template or one of some overloads.
  std::vector<std::string> spellings;
  bool is_listed = false;  ///< Whether the source has it without being asked.
  std::vector<Form> forms;
  std::string refusal;  ///< Why it has no forms.
};

/// One source, compiled for one target.
struct Module {
  std::string name;
  bool fast_math = false;
  bool debug = false;
  std::vector<KernelForms> kernels;
  std::vector<std::string> kernel_templates;
  std::vector<protocol::Variable> variables;
  std::string standalone_source;
};

enum class PartKind : std::uint8_t {
  source,     ///< A program's protocol::ParseRequest, with every header that it reads.
  program,    ///< A Module, like the next two.
  library,    ///< Named after the one instance that it has.
  self_test,  ///< Of an OpenCL flavour.
};

/// Stays compressed until a device needs it.
struct Part {
  PartKind kind = PartKind::program;
  std::string name;
  protocol::Target target;  ///< The least that a device must offer.
  std::string packed;       ///< One Zstandard frame.
};

struct Contents {
  std::string release;
  /// Of the source of the library's kernels, which suit only the launchers of the same source.
  std::string library_digest;
  std::vector<std::string> library;  ///< "gemm:f32"
  std::vector<Part> parts;
};

}  // namespace crosswarp::core::bundle
