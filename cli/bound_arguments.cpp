// Checks the names against a kernel's parameters and variables, and uploads their values.
#include "cli/bound_arguments.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "cli/numbers.hpp"
#include "cli/values.hpp"

namespace crosswarp::cli {
namespace {

using Names = std::vector<std::string>;

std::span<const std::byte> bytes_of(const std::string& text) {
  return std::as_bytes(std::span(text));
}

std::string read_bytes(const Queue& queue, const Buffer<std::byte>& buffer) {
  std::string bytes(buffer.size(), '\0');
  queue.read(buffer, std::as_writable_bytes(std::span(bytes)));
  return bytes;
}

std::vector<bool> changes(std::string_view before, std::string_view after, std::size_t size) {
  std::vector<bool> changed(before == after ? 0 : after.size() / size);
  for (std::size_t i = 0; i < changed.size(); ++i) {
    changed[i] = before.substr(i * size, size) != after.substr(i * size, size);
  }
  return changed;
}

bool contains(const Names& names, const std::string& name) {
  return std::ranges::find(names, name) != names.end();
}

/// A parameter that has no name in the source goes by its position: arg1, arg2.
Names parameter_names(const Kernel& kernel) {
  Names names;
  for (const Parameter& parameter : kernel.parameters()) {
    names.push_back(parameter.name.empty() ? fmt::format("arg{}", names.size() + 1)
                                           : parameter.name);
  }
  return names;
}

std::string offer(const Kernel& kernel, const Names& variables) {
  Names declarations = parameter_names(kernel);
  for (std::size_t i = 0; i < declarations.size(); ++i) {
    declarations[i] = kernel.parameters()[i].spelling + " " + declarations[i];
  }
  std::string text = fmt::format("it takes ({})", fmt::join(declarations, ", "));
  if (!variables.empty()) text += fmt::format("; the variables are {}", fmt::join(variables, ", "));
  return text;
}

void check_names(const RunCommand& command, const Program& program, const Kernel& kernel) {
  const Names parameters = parameter_names(kernel);
  Names variables;
  for (const Variable& variable : program.variables()) variables.push_back(variable.name);
  const auto reject = [&](std::string_view fault, const Names& names) {
    if (names.empty()) return;
    throw Error(ErrorCode::invalid_argument,
                fmt::format("{}: {} {}; {}", kernel.name(), fault, fmt::join(names, ", "),
                            offer(kernel, variables)));
  };

  Names unknown;
  for (const auto& [name, text] : command.values) {
    if (!contains(parameters, name) && !contains(variables, name)) unknown.push_back(name);
  }
  reject("there is no parameter or variable called", unknown);
  Names missing;
  for (const std::string& name : parameters) {
    if (!command.values.contains(name)) missing.push_back(name);
  }
  reject("no value is given for", missing);
}

/// Calls `work`, and starts the message of any failure with `subject`.
template <typename Work>
auto concerning(const std::string& subject, const Work& work) {
  try {
    return work();
  } catch (const Error& error) {
    throw Error(error.code(), subject + ": " + error.what());
  } catch (const std::runtime_error& error) {
    throw Error(ErrorCode::invalid_argument, subject + ": " + error.what());
  }
}

TextureOptions texture_layout(const std::vector<std::uint64_t>& shape) {
  if (shape.size() == 1) return {.width = shape[0]};
  return {.width = shape[1],
          .height = shape[0],
          .channels = shape.size() == 3 ? static_cast<unsigned>(shape[2]) : 1};
}

}  // namespace

BoundArguments::BoundArguments(const RunCommand& command, const Program& program,
                               const Kernel& kernel, const Queue& queue)
    : queue_(queue) {
  check_names(command, program, kernel);
  const Names names = parameter_names(kernel);
  for (std::size_t i = 0; i < names.size(); ++i) {
    const Parameter& parameter = kernel.parameters()[i];
    const std::string subject = fmt::format("{}: argument {} ({}) is {}", kernel.name(), i + 1,
                                            names[i], parameter.spelling);
    arguments_.push_back(concerning(
        subject, [&] { return bind(parameter, names[i], command.values.at(names[i])); }));
  }
  for (const Variable& variable : program.variables()) {
    if (contains(names, variable.name)) continue;  // As in C++, the parameter hides it.
    concerning(fmt::format("the variable {} is {}", variable.name, variable.type.name),
               [&] { bind(program, variable, command); });
  }

  Names arrays;
  for (const Array& array : arrays_) arrays.push_back(array.name);
  for (const auto& [name, path] : command.saves) {
    if (contains(arrays, name)) continue;
    throw Error(ErrorCode::invalid_argument,
                fmt::format("{}: there is no array called {} to save; {}{}", kernel.name(), name,
                            arrays.empty() ? "it has none" : "it has ", fmt::join(arrays, ", ")));
  }
}

Argument BoundArguments::bind(const Parameter& parameter, const std::string& name,
                              const std::string& text) {
  Value value = parameter_value(parameter, name, text, queue_.device().limits());
  switch (value.kind) {
    case Value::Kind::null: return nullptr;
    case Value::Kind::local:
      return LocalMemory{value.local_count, std::max<std::size_t>(parameter.type.size, 1)};
    case Value::Kind::bytes: {
      const std::string& object = objects_.emplace_back(std::move(value.data.bytes));
      return Argument::bytes(object.data(), object.size());
    }
    case Value::Kind::texture:
      return textures_.emplace_back(queue_.upload(bytes_of(value.data.bytes)),
                                    *scalar_of(value.data.dtype), texture_layout(value.data.shape));
    case Value::Kind::array: break;
  }
  const Buffer<std::byte> buffer = queue_.upload(bytes_of(value.data.bytes));
  const Scalar scalar = parameter.type.scalar != Scalar::none
                            ? parameter.type.scalar
                            : scalar_of(value.data.dtype).value_or(Scalar::none);
  arrays_.push_back({name, scalar, std::move(value.data), buffer});
  return buffer;
}

void BoundArguments::bind(const Program& program, const Variable& variable,
                          const RunCommand& command) {
  const auto buffer = program.variable<std::byte>(variable.name);
  const Scalar scalar = variable.type.scalar;
  HostArray whole{dtype_of(scalar), {buffer.size() / size_of(scalar)}};
  if (const auto text = command.values.find(variable.name); text != command.values.end()) {
    const HostArray given = variable_value(variable, text->second);
    queue_.write(buffer.slice(0, given.bytes.size()), bytes_of(given.bytes));
    if (given.bytes.size() == buffer.size()) whole = {given.dtype, given.shape};
  }
  whole.bytes = read_bytes(queue_, buffer);
  arrays_.push_back({variable.name, scalar, std::move(whole), buffer});
}

std::vector<Result> BoundArguments::download() const {
  queue_.finish();
  std::vector<Result> results;
  for (const Array& array : arrays_) {
    HostArray after{array.before.dtype, array.before.shape, read_bytes(queue_, array.buffer)};
    std::vector<bool> changed = changes(array.before.bytes, after.bytes, size_of(array.scalar));
    results.push_back({array.name, array.scalar, std::move(after), std::move(changed)});
  }
  return results;
}

}  // namespace crosswarp::cli
