// `crosswarp inspect`: checks a bundle, and lists what it holds.

#include <fmt/format.h>

#include <crosswarp/bundle.hpp>

#include "cli/commands.hpp"
#include "cli/json_output.hpp"

namespace crosswarp::cli {
namespace {

Json describe_program(const BundledProgram& program) {
  Json kernels = Json::array();
  for (const BundledKernel& kernel : program.kernels) {
    Json blocks = Json::array();
    for (const Dim3 block : kernel.blocks) blocks.push_back({block.x, block.y, block.z});
    kernels.push_back({{"name", kernel.name}, {"blocks", blocks}});
  }
  return {{"name", program.name},
          {"targets", program.targets},
          {"has_source", program.has_source},
          {"kernels", kernels}};
}

void print_program(const BundledProgram& program) {
  fmt::print("\n{}, {} its source\n  for {}\n", program.name,
             program.has_source ? "with" : "without", fmt::join(program.targets, ", "));
  for (const BundledKernel& kernel : program.kernels) {
    fmt::print("  {}", kernel.name);
    for (const Dim3 block : kernel.blocks) fmt::print("  [{},{},{}]", block.x, block.y, block.z);
    fmt::print("\n");
  }
}

}  // namespace

int execute(const InspectCommand& command) {
  const Bundle bundle = Bundle::from_file(command.path);
  const BundleInfo info = bundle.info();
  if (command.json) {
    Json programs = Json::array();
    for (const BundledProgram& program : info.programs) {
      programs.push_back(describe_program(program));
    }
    print_json({{"format_version", info.format_version},
                {"abi_version", info.abi_version},
                {"release", info.release},
                {"bytes", bundle.bytes().size()},
                {"library", info.library},
                {"library_is_current", info.library_is_current},
                {"programs", programs}});
    return exit_done;
  }
  fmt::print("format   {}, ABI {}, from Crosswarp {}\nsize     {} bytes\nlibrary  {}{}\n",
             info.format_version, info.abi_version, info.release, bundle.bytes().size(),
             fmt::join(info.library, ", "), info.library.empty() ? "none" : "");
  if (!info.library_is_current) {
    fmt::print(
        "This release has other kernels for those operations, and passes the bundle's over.\n");
  }
  for (const BundledProgram& program : info.programs) print_program(program);
  return exit_done;
}

}  // namespace crosswarp::cli
