// One run of Clang over a source, and all that it found.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/compiler_protocol.hpp"

namespace crosswarp::compiler {

/// Text that Clang reads in place of a file's own, by path.
using FileTexts = std::map<std::string, std::string>;

/// What could be done about an error.
enum class Remedy : std::uint8_t {
  none,
  respelt,        ///< Translation::edited_files says the same in words that Clang takes.
  edited,         ///< Translation::edited_files has a version without it.
  sacrificed,     ///< The same, at the cost of device code that may need a missing header.
  drop_instance,  ///< It lies in the name of the requested kernel.
};

struct SourceError {
  std::string message;  ///< One line, which starts with file and line.
  std::string log;      ///< As Clang prints it, with its notes.
  std::string token;    ///< The word that it points at.
  Remedy remedy = Remedy::none;
  /// The identifiers of the host declaration that the remedy removed.
  std::vector<std::string> removed_names;
  bool may_be_device_code = false;  ///< It was a function for both the host and the device.
  bool is_conflict = false;    ///< It gave a second meaning to the name of a type or a variable.
  std::string removed_kernel;  ///< With its namespaces, if the declaration defined a kernel.
};

struct Translation {
  protocol::ParsedProgram program;  ///< Without IR if there are errors.
  /// The kernel that the instance expression refers to, as a symbol.
  std::optional<std::string> instance_symbol;
  std::vector<SourceError> errors;
  std::vector<std::string> missing_headers;  ///< But for those that only a host can use.
  FileTexts edited_files;
};

/// The path under which Clang sees the request's source.
std::string main_path(const protocol::ParseRequest& request);

/// Runs Clang once. `instance` is an expression that names a kernel, or is empty.
Translation translate(const protocol::ParseRequest& request, const FileTexts& edited_files,
                      const std::string& instance);

}  // namespace crosswarp::compiler
