// The subcommands of `crosswarp`, each a function of plain options that gives the exit status.
//
// A subcommand may also throw. `main` then reports the message, as JSON too under --json, and exits
// with `exit_usage` for a UsageError and `exit_failed` for anything else.
#pragma once

#include <crosswarp/bundle.hpp>
#include <crosswarp/compile.hpp>
#include <crosswarp/dim3.hpp>
#include <crosswarp/program.hpp>

#include <cstdint>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace crosswarp::cli {

inline constexpr int exit_done = 0;
inline constexpr int exit_failed = 1;
inline constexpr int exit_usage = 2;

/// A command line that is wrong in itself, whatever the files and devices are.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A kernel file and how to compile it.
struct SourceFile {
  std::string path;
  CompileOptions options;
};

struct DevicesCommand {
  bool json = false;
};

struct RunCommand {
  SourceFile source;
  std::string kernel;
  Dim3 grid;
  Dim3 block;
  std::uint64_t shared_bytes = 0;
  std::string device;                         ///< A selector, "all", or empty for the default.
  std::map<std::string, std::string> values;  ///< VALUE by NAME.
  std::map<std::string, std::string> saves;   ///< Path by NAME.
  std::uint64_t repeat = 0;
  std::optional<double> tolerance;
  bool json = false;
};

struct CompileCommand {
  SourceFile source;
  CompileTarget target;
  std::string output;  ///< Empty for standard output.
  bool json = false;
};

struct BundleCommand {
  std::vector<std::string> paths;
  BundleOptions options;
  std::string output;   ///< C++ that embeds the bundle if it ends in .cpp, and else the bundle.
  std::string depfile;  ///< Empty for none.
  std::string symbol;   ///< Of the function in that C++; empty to keep it local.
  bool json = false;
};

struct InspectCommand {
  std::string path;
  bool json = false;
};

struct BenchCommand {
  std::vector<std::string> operations;  ///< Empty for all.
  std::optional<std::uint64_t> size;
  std::string dtype = "f32";
  std::string device;  ///< A selector, "all", or empty for the default.
  bool without_ceilings = false;
  std::string plot;  ///< The path of the roofline; empty for none.
  bool json = false;
};

struct OccupancyCommand {
  SourceFile source;
  std::string kernel;
  std::optional<Dim3> grid;
  std::optional<Dim3> block;  ///< Without one, the kernel's suggestion.
  std::uint64_t shared_bytes = 0;
  std::string device;
  bool json = false;
};

struct TuneCommand {
  std::vector<std::string> problems;  ///< Empty for all.
  std::uint64_t seconds = 100;        ///< For all devices together.
  bool reset = false;
  std::string device;
  bool json = false;
};

struct CacheCommand {
  bool clear = false;
  bool json = false;
};

struct ConformCommand {
  std::vector<std::string> parts;  ///< Empty for all.
  std::string device;
  std::uint64_t seconds = 600;  ///< For each part.
  bool small = false;
  bool json = false;
};

int execute(const DevicesCommand& command);
int execute(const RunCommand& command);
int execute(const CompileCommand& command);
int execute(const BundleCommand& command);
int execute(const InspectCommand& command);
int execute(const BenchCommand& command);
int execute(const OccupancyCommand& command);
int execute(const TuneCommand& command);
int execute(const CacheCommand& command);
int execute(const ConformCommand& command);

}  // namespace crosswarp::cli
