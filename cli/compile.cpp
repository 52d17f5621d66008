// `crosswarp compile`: the code that a target makes of a file's kernels, as one file.

#include <fmt/format.h>

#include <crosswarp/compile.hpp>
#include <set>

#include "cli/commands.hpp"
#include "cli/data.hpp"
#include "cli/json_output.hpp"
#include "cli/report.hpp"

namespace crosswarp::cli {
namespace {

using Kernels = std::vector<CompiledKernel>;

/// Source that is passed through to an OpenCL driver is the same for all its kernels.
std::string join_opencl(const Kernels& kernels) {
  std::string joined;
  std::set<std::string_view> seen;
  for (const CompiledKernel& kernel : kernels) {
    if (seen.insert(kernel.code).second) joined += (joined.empty() ? "" : "\n") + kernel.code;
  }
  return joined;
}

/// One module, which may state its version, its target and an external variable only once.
std::string join_ptx(const Kernels& kernels) {
  std::string_view version, target, address_size;
  std::string body;
  std::set<std::string_view> seen;
  for (const CompiledKernel& kernel : kernels) {
    for (std::string_view rest = kernel.code; !rest.empty();) {
      const std::string_view line = rest.substr(0, std::min(rest.find('\n'), rest.size() - 1) + 1);
      rest.remove_prefix(line.size());
      // A kernel may need a later version than the others, or sm_90a.
      if (line.starts_with(".version")) {
        version = std::max(version, line);
      } else if (line.starts_with(".target")) {
        target = std::max(target, line);
      } else if (line.starts_with(".address_size")) {
        address_size = line;
      } else if (!line.starts_with(".extern .shared") || seen.insert(line).second) {
        body += line;
      }
    }
  }
  return fmt::format("{}{}{}{}", version, target, address_size, body);
}

/// Shared objects cannot be joined, so several travel in an archive, as `ar` writes one.
std::string join_native(const Kernels& kernels) {
  if (kernels.size() == 1) return kernels.front().code;
  std::string archive = "!<arch>\n";
  for (std::size_t i = 0; i < kernels.size(); ++i) {
    const std::string& code = kernels[i].code;
    archive += fmt::format("{:<16}{:<12}{:<6}{:<6}{:<8}{:<10}`\n{}{}", fmt::format("{}.so/", i + 1),
                           0, 0, 0, 644, code.size(), code, code.size() % 2 ? "\n" : "");
  }
  return archive;
}

std::string join(const Kernels& kernels, const std::string& target) {
  if (target == "cpu") return join_native(kernels);
  return target == "ptx" ? join_ptx(kernels) : join_opencl(kernels);
}

}  // namespace

int execute(const CompileCommand& command) {
  if (!command.output.empty()) check_replaceable(command.output);
  const auto [kernels, warnings] =
      compile_file(command.source.path, command.target, command.source.options);
  print_warnings(warnings);
  if (kernels.empty()) {
    throw Error(ErrorCode::not_found, command.source.path +
                                          " has no kernel, or only templates; name an instance of "
                                          "one, such as 'scale<float>'");
  }

  Json report = {{"kernels", Json::array()}};
  for (const CompiledKernel& kernel : kernels) {
    print_warnings(kernel.remarks);
    report["kernels"].push_back(
        {{"name", kernel.name}, {"entry", kernel.entry}, {"bytes", kernel.code.size()}});
  }
  const std::string code = join(kernels, command.target.name);
  if (!command.output.empty()) {
    replace_file(command.output, {code});
  } else if (command.target.name != "cpu") {
    fmt::print("{}{}", code, code.ends_with('\n') ? "" : "\n");
  } else if (!command.json) {
    for (const CompiledKernel& kernel : kernels) {
      fmt::print("{}: {} bytes of native code, which -o saves\n", kernel.name, kernel.code.size());
    }
  }
  if (command.json) print_json(report);
  return exit_done;
}

}  // namespace crosswarp::cli
