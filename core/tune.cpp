// cw::tune: the variants of an application's kernel as the entrants of a contest.
#include <crosswarp/tune.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <exception>

#include "core/access.hpp"
#include "core/array_state.hpp"
#include "core/contest.hpp"
#include "core/hash.hpp"
#include "core/program_state.hpp"
#include "core/tuning_store.hpp"
#include "core/wording.hpp"

namespace crosswarp {
namespace core {
namespace {

using Defines = std::map<std::string, std::string>;

constexpr std::size_t most_variants = 10'000;

[[noreturn]] void refuse(const std::string& reason) {
  throw Error(ErrorCode::invalid_argument, "tune: " + reason);
}

void check_options(const TuneOptions& options) {
  if (options.blocks.empty()) refuse("there is no block to try");
  if (options.tolerance && !(std::isfinite(*options.tolerance) && *options.tolerance >= 0)) {
    refuse(fmt::format("the tolerance is a number from 0 up, but got {}", *options.tolerance));
  }
  std::size_t count = options.blocks.size();
  for (const auto& [name, values] : options.defines) {
    if (values.empty()) refuse(fmt::format("the define {} has no value to try", name));
    count *= values.size();
    if (count > most_variants) refuse(fmt::format("there are over {} variants", most_variants));
  }
}

std::vector<Defines> combinations(const TuneOptions& options, const Defines& own) {
  std::vector<Defines> all(1);
  for (auto [name, values] : options.defines) {
    if (const auto given = own.find(name); given != own.end()) {
      const auto listed = std::ranges::find(values, given->second);
      if (listed != values.end()) std::rotate(values.begin(), listed, listed + 1);
    }
    std::vector<Defines> longer;
    for (const Defines& shorter : all) {
      for (const std::string& value : values) longer.emplace_back(shorter)[name] = value;
    }
    all = std::move(longer);
  }
  return all;
}

struct Candidate {
  std::string name;
  Variant variant;
  Launch launch;
};

std::vector<Candidate> list_candidates(const TuneOptions& options, const Defines& own,
                                       const LaunchOfVariant& launch_of) {
  std::vector<Candidate> candidates;
  for (const Defines& defines : combinations(options, own)) {
    const auto first = static_cast<std::ptrdiff_t>(candidates.size());
    for (const Dim3 block : options.blocks) {
      const Launch launch = launch_of({block, defines});
      // Where the defines decide the block, the list of blocks only repeats one launch.
      const auto repeats = [&](const Candidate& other) {
        return other.launch.block == launch.block && other.launch.grid == launch.grid &&
               other.launch.shared_bytes == launch.shared_bytes;
      };
      if (launch.grid.volume() == 0) continue;
      if (std::any_of(candidates.begin() + first, candidates.end(), repeats)) continue;
      std::string name = "block " + spell_shape(launch.block);
      for (const auto& [define, value] : defines) name += fmt::format(", {}={}", define, value);
      candidates.push_back({name, {launch.block, defines}, launch});
    }
  }
  if (candidates.empty()) refuse("every variant's grid is empty");
  return candidates;
}

const ParsedSource* parsed_source(const ProgramState& program) {
  if (program.source) return &*program.source;
  return program.outline ? &*program.outline : nullptr;
}

std::span<const protocol::Variable> variables_of(const ProgramState& program) {
  const ParsedSource* const source = parsed_source(program);
  return source != nullptr ? std::span(source->program().variables)
                           : std::span<const protocol::Variable>();
}

Buffer<std::byte> bytes_of(const AnyBuffer& buffer) { return Access::typed<std::byte>(buffer); }

class Search {
 public:
  Search(const Queue& queue, const Program& program, std::string_view kernel,
         const TuneOptions& options, std::vector<Candidate> candidates,
         std::span<const Argument> arguments, std::span<const AnyBuffer> buffers)
      : queue_(queue),
        base_(Access::state(program, "program")),
        kernel_(kernel),
        options_(options),
        candidates_(std::move(candidates)),
        arguments_(arguments),
        programs_{{base_.request.defines, program}},
        contest_(queue, list_outputs(program, buffers), options.tolerance) {}

  Tuned run() {
    try {
      const std::size_t reference = find_reference();
      const std::string problem = problem_name();
      if (const auto winner = recall(problem)) return conclude(*winner, true);
      const std::size_t winner = search(reference);
      store_choice(queue_.device(), problem, stored_name(winner));
      return conclude(winner, false);
    } catch (...) {
      restore_quietly();
      throw;
    }
  }

 private:
  /// The arguments that are not const, the buffers of `uses`, and then the variables.
  std::vector<Output> list_outputs(const Program& program, std::span<const AnyBuffer> buffers) {
    std::vector<Output> outputs;
    const std::vector<Parameter> parameters = first_parameters();
    for (std::size_t i = 0; i < std::min(parameters.size(), buffers.size()); ++i) {
      const Parameter& parameter = parameters[i];
      if (parameter.read_only) continue;
      const Buffer<std::byte> bytes = memory_of(arguments_[i], buffers[i]);
      if (bytes.empty()) continue;
      const Scalar given = Access::fields(arguments_[i]).scalar;
      outputs.push_back(
          {parameter.name.empty() ? fmt::format("argument {}", i + 1) : parameter.name, bytes,
           parameter.type.scalar != Scalar::none ? parameter.type.scalar : given});
    }
    for (const AnyBuffer& buffer : candidates_.front().launch.uses) {
      outputs.push_back({"a buffer of uses", bytes_of(buffer)});
    }
    for (const Output& output : outputs) shared_outputs_.push_back(output.bytes);
    // Asking for a variable of OpenCL C, which is constant, would end its passing through.
    if (base_.request.dialect == protocol::Dialect::opencl && base_.may_pass_through())
      return outputs;
    for (const protocol::Variable& variable : variables_of(base_)) {
      const Buffer<std::byte> bytes = counterpart(program, variable);
      if (bytes.empty()) continue;
      variables_.push_back(&variable);
      outputs.push_back({variable.name, bytes, public_type(variable.type).scalar});
    }
    return outputs;
  }

  /// What a kernel writes through an argument: the buffer, or an array's copy on this device.
  Buffer<std::byte> memory_of(const Argument& argument, const AnyBuffer& buffer) const {
    const Access::ArgumentFields& fields = Access::fields(argument);
    if (fields.kind != Access::ArgumentKind::array) return bytes_of(buffer);
    auto* const array = static_cast<ArrayState*>(const_cast<void*>(fields.object));
    return array->acquire(queue_, Intent::modify);
  }

  /// Of the first variant that compiles, since the name may use the defines.
  std::vector<Parameter> first_parameters() {
    std::exception_ptr first_failure;
    for (const Candidate& candidate : candidates_) {
      try {
        return program_of(candidate).kernel(kernel_).parameters();
      } catch (const CompileError& error) {
        if (error.code() == ErrorCode::not_found) throw;
        if (!first_failure) first_failure = std::current_exception();
      }
    }
    std::rethrow_exception(first_failure);
  }

  /// A variant's copy of one of the program's variables. Empty if the defines make it another.
  static Buffer<std::byte> counterpart(const Program& program, const protocol::Variable& wanted) {
    const auto is_same = [&](const protocol::Variable& variable) {
      return variable.name == wanted.name && variable.type.size == wanted.type.size &&
             variable.initial_bytes == wanted.initial_bytes;
    };
    const auto variables = variables_of(Access::state(program, "program"));
    if (wanted.name.empty() || std::ranges::count_if(variables, is_same) != 1) return {};
    try {
      return program.variable<std::byte>(wanted.name);
    } catch (const Error& error) {
      // The vendor's compiler drops what nothing uses.
      if (error.code() != ErrorCode::not_found) throw;
      return {};
    }
  }

  const Program& program_of(const Candidate& candidate) {
    protocol::ParseRequest request = base_.request;
    for (const auto& [name, value] : candidate.variant.defines) request.defines[name] = value;
    if (const auto found = programs_.find(request.defines); found != programs_.end()) {
      return found->second;
    }
    const auto program =
        Access::handle<Program>(ProgramState::create(base_.device, request, base_.compiler));
    return programs_.emplace(request.defines, program).first->second;
  }

  std::vector<Buffer<std::byte>> outputs_of(const Program& program) const {
    std::vector<Buffer<std::byte>> outputs = shared_outputs_;
    for (const auto* variable : variables_) outputs.push_back(counterpart(program, *variable));
    return outputs;
  }

  Entrant entrant(std::size_t place) {
    const Candidate& candidate = candidates_[place];
    const Program& program = program_of(candidate);
    return {[this, &candidate, kernel = program.kernel(kernel_)] {
              queue_.launch_list(kernel, candidate.launch, arguments_);
            },
            outputs_of(program)};
  }

  /// Why a candidate is out; empty if it is not.
  std::string rejection(std::size_t place) {
    try {
      return contest_.check(entrant(place));
    } catch (const Error& error) {
      if (!is_entrants_own(error)) throw;
      if (!first_failure_) first_failure_ = std::current_exception();
      return error.what();
    }
  }

  /// The first candidate that this device can run.
  std::size_t find_reference() {
    for (std::size_t place = 0; place < candidates_.size(); ++place) {
      if (std::string reason = rejection(place); !reason.empty()) {
        contest_.reject(candidates_[place].name, std::move(reason));
        continue;
      }
      if (contest_.make_reference_visible(entrant(place))) return place;
      refuse(
          fmt::format("{} changes no buffer and no variable, so its variants cannot be checked; "
                      "give it outputs that do not hold its results yet",
                      kernel_));
    }
    std::rethrow_exception(first_failure_);
  }

  std::string problem_name() const {
    std::string key = protocol::encode(base_.request) + options_.key + '\0';
    if (const ParsedSource* const source = parsed_source(base_)) {
      for (const auto& file : source->program().dependencies) {
        key += fmt::format("{} {}\n", file.path, file.hash.value_or(0));
      }
    }
    for (const Dim3 block : options_.blocks) key += spell_shape(block) + '\0';
    for (const auto& [name, values] : options_.defines) key += name + '\0' + spell_list(values);
    return on_one_line(fmt::format("{} {}", kernel_, digest_of(key)));
  }

  std::string stored_name(std::size_t place) const { return on_one_line(candidates_[place].name); }

  static std::string on_one_line(std::string text) {
    std::ranges::replace_if(
        text, [](char letter) { return letter == '\t' || letter == '\n'; }, ' ');
    return text;
  }

  /// The stored winner, if it is right for these arguments too.
  std::optional<std::size_t> recall(const std::string& problem) {
    if (options_.force) return std::nullopt;
    refresh_tuning(queue_.device());
    const std::string name = tuned_choice(queue_.device(), problem);
    for (std::size_t place = 0; place < candidates_.size(); ++place) {
      if (stored_name(place) == name && rejection(place).empty()) return place;
    }
    return std::nullopt;
  }

  std::size_t search(std::size_t reference) {
    for (std::size_t place = reference; place < candidates_.size(); ++place) {
      const std::string& name = candidates_[place].name;
      if (options_.progress) {
        options_.progress(static_cast<double>(place) / static_cast<double>(candidates_.size()),
                          name);
      }
      if (std::string reason = place == reference ? "" : rejection(place); !reason.empty()) {
        contest_.reject(name, std::move(reason));
      } else {
        contest_.add(name, entrant(place));
      }
    }
    const std::size_t winner = contest_.decide().value_or(reference);
    if (options_.progress) options_.progress(1, "");
    return winner;
  }

  void restore(const Program& program) const { contest_.restore({{}, outputs_of(program)}); }
  const Program& base_program() const { return programs_.at(base_.request.defines); }

  /// The error that ends the search is the one to report.
  void restore_quietly() const {
    try {
      restore(base_program());
    } catch (const Error&) {
      return;
    }
  }

  Tuned conclude(std::size_t winner, bool remembered) {
    const Candidate& candidate = candidates_[winner];
    const Program& program = program_of(candidate);
    restore(base_program());
    restore(program);
    queue_.finish();
    return {
        candidate.variant, program,    program.kernel(kernel_),
        candidate.launch,  remembered, remembered ? std::vector<TuneTrial>() : contest_.trials()};
  }

  const Queue& queue_;
  const ProgramState& base_;
  std::string_view kernel_;
  const TuneOptions& options_;
  std::vector<Candidate> candidates_;
  std::span<const Argument> arguments_;
  std::map<Defines, Program> programs_;
  std::vector<Buffer<std::byte>> shared_outputs_;  // Those that all variants have in common.
  std::vector<const protocol::Variable*> variables_;
  std::exception_ptr first_failure_;
  Contest contest_;
};

}  // namespace
}  // namespace core

std::int64_t Variant::number(const std::string& define) const {
  const auto found = defines.find(define);
  if (found == defines.end()) core::refuse(fmt::format("the variant has no define {}", define));
  const std::string& text = found->second;
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) {
    core::refuse(fmt::format("the define {} is '{}', which is not a whole number", define, text));
  }
  return value;
}

Tuned detail::tune(const Queue& queue, const Program& program, std::string_view kernel,
                   const TuneOptions& options, const LaunchOfVariant& launch_of,
                   std::span<const Argument> arguments, std::span<const AnyBuffer> buffers) {
  core::check_options(options);
  if (!launch_of) core::refuse("there is no function that gives a variant's launch");
  const core::Defines& own = core::Access::state(program, "program").request.defines;
  return core::Search(queue, program, kernel, options,
                      core::list_candidates(options, own, launch_of), arguments, buffers)
      .run();
}

}  // namespace crosswarp
