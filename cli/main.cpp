// The `crosswarp` command: turns the command line into one subcommand's options, and runs it.

#include <CLI/CLI.hpp>
#include <algorithm>
#include <charconv>
#include <cmath>
#include <crosswarp/configure.hpp>
#include <string_view>

#include "cli/commands.hpp"
#include "cli/report.hpp"

namespace crosswarp::cli {
namespace {

using Words = std::vector<std::string>;

// CLI11's own conversion reads 010 as octal, and wraps -1 around.
template <typename Number>
std::optional<Number> parse_number(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

[[noreturn]] void reject(const std::string& what, const std::string& form,
                         const std::string& text) {
  throw UsageError(what + " takes " + form + ", but got '" + text + "'");
}

Dim3 parse_extent(const std::string& option, const std::string& text) {
  std::array<std::uint32_t, 3> extent = {1, 1, 1};
  std::size_t start = 0;
  for (std::uint32_t& size : extent) {
    const std::size_t end = text.find(',', start);
    const auto number = parse_number<std::uint32_t>(text.substr(start, end - start));
    if (!number) break;
    size = *number;
    if (end == std::string::npos) return {extent[0], extent[1], extent[2]};
    start = end + 1;
  }
  reject(option, "X[,Y[,Z]], whole numbers below 2^32", text);
}

std::map<std::string, std::string> parse_pairs(const std::string& what, const std::string& form,
                                               const Words& words) {
  std::map<std::string, std::string> pairs;
  for (const std::string& word : words) {
    const std::size_t equals = word.find('=');
    if (equals == 0 || equals >= word.size() - 1) reject(what, form, word);
    const auto [pair, is_new] = pairs.emplace(word.substr(0, equals), word.substr(equals + 1));
    if (!is_new) {
      throw UsageError(pair->first + " is given twice: " + pair->first + "=" + pair->second +
                       " and " + word);
    }
  }
  return pairs;
}

template <typename Destination>
CLI::Option* add_extent(CLI::App& app, const std::string& name, Destination& extent,
                        const std::string& help) {
  const auto set = [name, &extent](const std::string& text) { extent = parse_extent(name, text); };
  return app.add_option_function<std::string>(name, set, help)->type_name("X[,Y[,Z]]");
}

template <typename Destination>
CLI::Option* add_count(CLI::App& app, const std::string& name, Destination& count,
                       const std::string& help) {
  const auto set = [name, &count](const std::string& text) {
    const auto number = parse_number<std::uint64_t>(text);
    if (!number) reject(name, "a whole number", text);
    count = *number;
  };
  return app.add_option_function<std::string>(name, set, help)->type_name("N");
}

CLI::Option* add_words(CLI::App& app, const std::string& name,
                       const std::function<void(const Words&)>& set, const std::string& help) {
  return app.add_option_function<Words>(name, set, help);
}

/// An option that may be repeated, and takes one word each time.
CLI::Option* add_repeated(CLI::App& app, const std::string& name,
                          const std::function<void(const Words&)>& set, const std::string& help) {
  return add_words(app, name, set, help)->allow_extra_args(false);
}

void add_device(CLI::App& app, std::string& device) {
  app.add_option("--device", device, "Such as cuda, opencl:amd or cpu; or all")->type_name("SPEC");
}

void add_json(CLI::App& app, bool& json) {
  app.add_flag("--json", json, "End standard output with one JSON object");
}

void add_compile_options(CLI::App& app, CompileOptions& options) {
  const auto define = [&options](const Words& words) {
    for (const std::string& word : words) {
      const std::size_t equals = word.find('=');
      if (word.empty() || equals == 0) reject("-D", "NAME or NAME=VALUE", word);
      options.defines[word.substr(0, equals)] =
          equals == std::string::npos ? "1" : word.substr(equals + 1);
    }
  };
  add_repeated(app, "-D", define, "Define a macro")->type_name("NAME[=VALUE]");
  const auto include = [&options](const Words& words) { options.include_dirs = words; };
  add_repeated(app, "-I", include, "Look for headers in this folder")->type_name("DIR");
  app.add_flag("--debug", options.debug, "Keep lines and variables for a debugger");
  app.add_flag("--fast-math", options.fast_math, "Allow approximate division, roots and math");
}

void add_source(CLI::App& app, SourceFile& source) {
  app.add_option("FILE", source.path, "CUDA C++, or OpenCL C if it ends in .cl")->required();
  add_compile_options(app, source.options);
}

void add_kernel(CLI::App& app, std::string& kernel) {
  app.add_option("KERNEL", kernel, "A name, or an instance such as 'sum<float, 256>'")->required();
}

void declare(CLI::App& app, DevicesCommand& command) { add_json(app, command.json); }

void declare(CLI::App& app, RunCommand& command) {
  add_source(app, command.source);
  add_kernel(app, command.kernel);
  const auto bind = [&command](const Words& words) {
    command.values = parse_pairs("a kernel", "arguments as NAME=VALUE", words);
  };
  add_words(app, "ARGUMENTS", bind, "NAME=VALUE for each parameter, and for any variable");
  add_extent(app, "--grid", command.grid, "Blocks in the grid")->required();
  add_extent(app, "--block", command.block, "Threads in a block")->required();
  add_count(app, "--shared", command.shared_bytes, "Dynamic shared memory")->type_name("BYTES");
  add_device(app, command.device);
  const auto save = [&command](const Words& words) {
    command.saves = parse_pairs("--save", "NAME=OUT.npy", words);
  };
  add_repeated(app, "--save", save, "Write an array as the first launch left it")
      ->type_name("NAME=OUT.npy");
  add_count(app, "--repeat", command.repeat, "Time this many more launches");
  const auto tolerate = [&command](const std::string& text) {
    command.tolerance = parse_number<double>(text);
    if (!command.tolerance || !std::isfinite(*command.tolerance) || *command.tolerance < 0) {
      reject("--tolerance", "a number from 0 up, such as 1e-5", text);
    }
  };
  app.add_option_function<std::string>("--tolerance", tolerate,
                                       "How far floats may differ, relatively, between devices")
      ->type_name("X");
  add_json(app, command.json);
  app.footer(
      "VALUE is a number, a list such as 1,2,3,4, a .npy file, zeros:N, iota:N, random:N,\n"
      "local:N for a __local pointer, or null.");
}

void declare(CLI::App& app, CompileCommand& command) {
  add_source(app, command.source);
  app.add_option("KERNEL", command.target.kernel,
                 "Without it, every kernel that is not a template");
  app.add_option("--target", command.target.name, "The kind of code to make")
      ->required()
      ->check(CLI::IsMember({"cpu", "ptx", "opencl", "opencl-amd", "opencl-nvidia"}));
  add_extent(app, "--block", command.target.block, "The block shape to specialise on");
  app.add_option("--arch", command.target.architecture, "Such as sm_90 or x86-64-v3");
  app.add_option("-o,--output", command.output, "Write here, not to standard output")
      ->type_name("OUT");
  add_json(app, command.json);
}

void declare(CLI::App& app, BundleCommand& command) {
  BundleOptions& options = command.options;
  app.add_option("FILE", command.paths, "CUDA C++, or OpenCL C if it ends in .cl");
  app.add_option("-o,--output", command.output, "The bundle, or C++ that embeds it if OUT is *.cpp")
      ->type_name("OUT")
      ->required();
  add_compile_options(app, options.compile);
  const auto add_list = [&app](const std::string& name, Words& list, const std::string& help) {
    add_repeated(app, name, [&list](const Words& words) { list = words; }, help)->type_name("NAME");
  };
  add_list("--instance", options.instances, "Add an instance, such as 'sum<float, 256>'");
  add_list("--target", options.targets, "Such as cpu, ptx, opencl or sm_80; without it, all");
  add_list("--library", options.library, "Such as sort, gemm:f16, default, all or none");
  const auto specialise = [&options](const Words& words) {
    for (const std::string& word : words) {
      const std::size_t equals = word.rfind('=');
      options.blocks.push_back({parse_extent("--block", word.substr(equals + 1)),
                                equals == std::string::npos ? "" : word.substr(0, equals)});
    }
  };
  add_repeated(app, "--block", specialise, "Make fast CPU code for this shape, not the usual ones")
      ->type_name("[KERNEL=]X[,Y[,Z]]");
  app.add_option("--prefix", options.prefix, "Put this before each program's name");
  app.add_flag_callback(
      "--no-source", [&options] { options.keep_source = false; }, "Leave the source text out");
  const auto limit = [&options](const std::string& text) {
    options.jobs = parse_number<std::uint32_t>(text).value_or(0);
    if (options.jobs == 0) reject("--jobs", "a whole number from 1 up", text);
  };
  app.add_option_function<std::string>("-j,--jobs", limit, "Compilers to run at a time")
      ->type_name("N");
  app.add_option("--depfile", command.depfile, "List the files read, as a rule for make")
      ->type_name("FILE");
  app.add_option("--symbol", command.symbol, "Name the C++'s function, for the linker's -u")
      ->type_name("NAME");
  add_json(app, command.json);
}

void declare(CLI::App& app, InspectCommand& command) {
  app.add_option("BUNDLE", command.path, "A file that crosswarp bundle wrote")->required();
  add_json(app, command.json);
}

void declare(CLI::App& app, BenchCommand& command) {
  app.add_option("OPERATION", command.operations, "Such as gemm or reduce; without it, all");
  add_count(app, "--size", command.size, "A matrix's side, or a reduction's length");
  app.add_option("--dtype", command.dtype, "The element type")->capture_default_str();
  add_device(app, command.device);
  CLI::Option* const plot =
      app.add_option("--plot", command.plot, "Draw a roofline")->type_name("FILE.svg");
  app.add_flag("--no-ceilings", command.without_ceilings, "Do not measure the device's ceilings")
      ->excludes(plot);
  add_json(app, command.json);
}

void declare(CLI::App& app, OccupancyCommand& command) {
  add_source(app, command.source);
  add_kernel(app, command.kernel);
  add_extent(app, "--block", command.block, "Threads in a block; without it, the suggested size");
  add_extent(app, "--grid", command.grid, "Blocks in the grid, to count the idle units");
  add_count(app, "--shared", command.shared_bytes, "Dynamic shared memory")->type_name("BYTES");
  add_device(app, command.device);
  add_json(app, command.json);
}

void declare(CLI::App& app, TuneCommand& command) {
  app.add_option("PROBLEM", command.problems, "Such as gemm or 'gemm f32'; without it, all");
  add_count(app, "--seconds", command.seconds, "The time to spend; 100 by default");
  app.add_flag("--reset", command.reset, "Forget the device's winners instead");
  add_device(app, command.device);
  add_json(app, command.json);
}

void declare(CLI::App& app, CacheCommand& command) {
  const auto choose = [&command](const std::string& action) { command.clear |= action == "clear"; };
  app.add_option_function<std::string>("ACTION", choose, "Without it, show")
      ->check(CLI::IsMember({"show", "clear"}));
  app.add_flag("--clear", command.clear, "The same as the action clear");
  add_json(app, command.json);
}

void declare(CLI::App& app, ConformCommand& command) {
  app.add_option("PART", command.parts, "Such as barriers or gemm; without it, all");
  app.add_option("--device", command.device, "Such as cuda, opencl:amd or cpu")->type_name("SPEC");
  add_count(app, "--seconds", command.seconds, "The most that a part may take; 600 by default");
  app.add_flag("--small", command.small, "Use small sizes");
  add_json(app, command.json);
}

/// Adds a subcommand which, if it is the one chosen, runs at the end of parsing.
template <typename Command>
void add_command(CLI::App& app, const std::string& name, const std::string& help, int& status) {
  const auto command = std::make_shared<Command>();
  CLI::App* const subcommand = app.add_subcommand(name, help);
  declare(*subcommand, *command);
  subcommand->callback([command, &status] { status = execute(*command); });
}

int parse_and_execute(int argc, char** argv) {
  int status = exit_done;
  CLI::App app("Runs CUDA C++ and OpenCL C kernels on CUDA, OpenCL or the CPU.", "crosswarp");
  app.set_version_flag("--version", "crosswarp " + std::string(version()));
  app.require_subcommand(1);
  add_command<DevicesCommand>(app, "devices", "List the devices, and say why any is missing",
                              status);
  add_command<RunCommand>(app, "run", "Run one kernel of a file", status);
  add_command<CompileCommand>(app, "compile", "Show the code made for a target", status);
  add_command<BundleCommand>(app, "bundle", "Compile kernels ahead of time, for every target",
                             status);
  add_command<InspectCommand>(app, "inspect", "Check a bundle, and list what it holds", status);
  add_command<BenchCommand>(app, "bench", "Check and time the library's kernels", status);
  add_command<OccupancyCommand>(app, "occupancy", "Show how much of a device a launch fills",
                                status);
  add_command<TuneCommand>(app, "tune", "Fit the library's kernels to a device", status);
  add_command<CacheCommand>(app, "cache", "Show or clear the cache of compiled kernels", status);
  add_command<ConformCommand>(app, "conform", "Test a device, and print a report for a bug",
                              status);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    const auto chosen = app.get_subcommands();
    if (!chosen.empty()) {
      throw UsageError(error.what() + ("; see crosswarp " + chosen.front()->get_name()) +
                       " --help");
    }
    const std::string commands =
        "a command (devices, run, compile, bundle, inspect, bench, occupancy, tune, cache or "
        "conform)";
    if (argc > 1) reject("crosswarp", commands, argv[1]);
    throw UsageError("name " + commands + "; see crosswarp --help");
  }
  return status;
}

}  // namespace
}  // namespace crosswarp::cli

int main(int argc, char** argv) {
  namespace cli = crosswarp::cli;
  try {
    const int status = cli::parse_and_execute(argc, argv);
    cli::finish_output();
    return status;
  } catch (const std::exception& error) {
    // Read apart from parsing, which may be what failed.
    const bool json = std::find(argv, argv + argc, std::string_view("--json")) != argv + argc;
    return cli::report_failure(error, json);
  }
}
