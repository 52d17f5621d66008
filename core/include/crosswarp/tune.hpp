// Searching for the fastest form of a kernel on a device, and remembering it.
#pragma once

#include <crosswarp/program.hpp>
#include <crosswarp/queue.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace crosswarp::inline v0 {

/// One point of a search.
struct CROSSWARP_API Variant {
  /// A define's value as a whole number. Throws if there is no such define, or it is no number.
  std::int64_t number(const std::string& define) const;

  Dim3 block{};
  std::map<std::string, std::string> defines{};
};

/// Is told the share of a search that is done, from 0 to 1, and what is tried next.
using TuneProgress = std::function<void(double done, std::string_view next)>;

/// What `tune` searches.
struct TuneOptions {
  /// Every block is tried with every combination of the defines' values.
  std::vector<Dim3> blocks{256, 128, 64, 32, 512, 1024};
  std::map<std::string, std::vector<std::string>> defines{};
  /// How far floats may differ between variants, relatively. By default 1e-4 for `float`.
  std::optional<double> tolerance{};
  /// Tells apart uses of one kernel that should each have a winner, such as "small" and "large".
  std::string key{};
  bool force = false;  ///< Searches even if a winner is remembered.
  TuneProgress progress{};
};

/// How one candidate fared.
struct TuneTrial {
  std::string name;         ///< "block 256, UNROLL=4".
  double milliseconds = 0;  ///< Zero if it was rejected.
  std::string rejection;    ///< Why: an error, or the first element that differs. Else empty.
};

/// The winner, ready for `queue.launch(tuned.kernel, tuned.launch, ...)`.
struct Tuned {
  Variant variant;
  Program program;
  Kernel kernel;
  Launch launch;
  bool remembered = false;  ///< If so, there was no search and there are no trials.
  std::vector<TuneTrial> trials;
};

/// Gives a variant's launch. An empty grid leaves the variant out.
using LaunchOfVariant = std::function<Launch(const Variant&)>;

namespace detail {

/// `buffers` has an entry for each argument, which is empty unless the argument is a buffer.
CROSSWARP_API Tuned tune(const Queue& queue, const Program& program, std::string_view kernel,
                         const TuneOptions& options, const LaunchOfVariant& launch_of,
                         std::span<const Argument> arguments, std::span<const AnyBuffer> buffers);

template <typename T>
AnyBuffer buffer_in(const T& argument) {
  if constexpr (std::is_base_of_v<AnyBuffer, T>) {
    return argument;
  } else {
    return {};
  }
}

}  // namespace detail

/// Runs each variant of a program's kernel on these arguments, and gives the fastest of those that
/// compute what the first does. The first has the first block, and of each define the program's own
/// value if that is listed, else the first. Buffers, arrays and variables stay as they were.
///
/// The winner is remembered for this device, source and search, across processes. A later call only
/// checks it against the first variant, on its own arguments, and searches again if the two differ.
///
/// Throws if no variant runs, or if the first changes nothing that could be compared.
template <typename... Arguments>
  requires(std::constructible_from<Argument, const Arguments&> && ...)
Tuned tune(const Queue& queue, const Program& program, std::string_view kernel,
           const TuneOptions& options, const LaunchOfVariant& launch_of,
           const Arguments&... arguments) {
  const std::array<Argument, sizeof...(Arguments)> list{Argument(arguments)...};
  const std::array<AnyBuffer, sizeof...(Arguments)> buffers{detail::buffer_in(arguments)...};
  return detail::tune(queue, program, kernel, options, launch_of, list, buffers);
}

/// What `tune_library` searches.
struct LibraryTuneOptions {
  /// The starts of the problems' names, such as "gemm". Empty takes all.
  std::vector<std::string> problems{};
  double seconds = 100;  ///< No candidate is started that is likely to end later.
  TuneProgress progress{};
};

/// How one of the library's problems was decided.
struct TunedProblem {
  std::string problem;            ///< "gemm f32".
  std::string winner;             ///< Empty if the contest was cut short, and the default stays.
  std::vector<TuneTrial> trials;  ///< The default comes first.
};

/// What `tune_library` found.
struct LibraryTuning {
  std::vector<TunedProblem> problems;
  std::string file;  ///< Where the winners are. Empty if they last only as long as the process.
};

/// Tunes the library's own kernels for a device. Later calls, of any process, use the winners.
CROSSWARP_API LibraryTuning tune_library(const Device& device,
                                         const LibraryTuneOptions& options = {});

/// Forgets every winner of a device, the application's and the library's.
CROSSWARP_API void forget_tuning(const Device& device);

}  // namespace crosswarp::inline v0
