// `crosswarp bundle`: compiles kernels ahead of time, into a file or into C++ that embeds them.

#include <fmt/core.h>

#include <algorithm>
#include <crosswarp/bundle.hpp>
#include <filesystem>

#include "cli/commands.hpp"
#include "cli/data.hpp"
#include "cli/json_output.hpp"
#include "cli/report.hpp"

namespace crosswarp::cli {
namespace {

/// Compilers read a string many times as fast as a list of numbers.
std::string string_literals(std::string_view bytes) {
  constexpr std::size_t bytes_in_a_line = 256;
  std::string text;
  for (std::size_t start = 0; start < bytes.size(); start += bytes_in_a_line) {
    text += "\n\"";
    for (const unsigned char byte : bytes.substr(start, bytes_in_a_line)) {
      if (byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\' && byte != '?') {
        text += static_cast<char>(byte);
        continue;
      }
      text += '\\';
      for (const int shift : {6, 3, 0}) text += static_cast<char>('0' + (byte >> shift & 7));
    }
    text += '"';
  }
  return text;
}

/// The function runs before the application's own static constructors, which may want a kernel. A
/// named one is weak, since several libraries of one application may embed the same file.
std::string embedding_source(std::string_view bytes, const std::string& symbol) {
  return fmt::format(
      R"(// Written by `crosswarp bundle`. Linking this file adds its kernels to the application.
#include <crosswarp/bundle.hpp>

#pragma GCC diagnostic ignored "-Woverlength-strings"
static const char bundle_bytes[] ={0};

{1} __attribute__((constructor(101))) void {2}();
void {2}() {{
  crosswarp::detail::embed_bundle(bundle_bytes, sizeof bundle_bytes - 1);
}}
)",
      string_literals(bytes),
      symbol.empty() ? "static" : R"(extern "C" __attribute__((weak, visibility("hidden"))))",
      symbol.empty() ? "embed_kernels" : symbol);
}

std::string make_word(const std::string& path) {
  std::string word;
  for (const char letter : path) {
    if (letter == ' ' || letter == '#') word += '\\';
    if (letter == '$') word += '$';
    word += letter;
  }
  return word;
}

std::string make_rule(const std::string& output, const std::vector<std::string>& files) {
  std::string rule = make_word(output) + ":";
  for (const std::string& file : files) rule += " \\\n  " + make_word(file);
  return rule + "\n";
}

bool is_identifier(std::string_view name) {
  const auto is_allowed = [](unsigned char letter) {
    return std::isalnum(letter) || letter == '_';
  };
  return std::ranges::all_of(name, is_allowed) && name.find_first_of("0123456789") != 0;
}

void check_not_among(const std::string& output, const std::vector<std::string>& inputs) {
  for (const std::string& input : inputs) {
    std::error_code absent;
    if (std::filesystem::equivalent(output, input, absent)) {
      throw UsageError("writing " + output + " would replace the source " + input);
    }
  }
}

}  // namespace

int execute(const BundleCommand& command) {
  const bool embeds = command.output.ends_with(".cpp");
  if (command.paths.empty() && command.options.library.empty()) {
    throw UsageError("name a FILE, or with --library the operations to bundle");
  }
  if (!command.symbol.empty() && !(embeds && is_identifier(command.symbol))) {
    throw UsageError("--symbol takes a C identifier, and an output that ends in .cpp");
  }
  check_replaceable(command.output);
  if (!command.depfile.empty()) check_replaceable(command.depfile);

  const auto [bundle, warnings, files] = compile_bundle(command.paths, command.options);
  print_warnings(warnings);
  check_not_among(command.output, files);
  check_not_among(command.depfile, files);

  const std::string_view bytes(reinterpret_cast<const char*>(bundle.bytes().data()),
                               bundle.bytes().size());
  // The rule comes first: a new output beside an old rule would pass for up to date.
  if (!command.depfile.empty()) replace_file(command.depfile, {make_rule(command.output, files)});
  if (embeds) {
    replace_file(command.output, {embedding_source(bytes, command.symbol)});
  } else {
    replace_file(command.output, {bytes});
  }
  if (command.json) print_json({{"bytes", bytes.size()}, {"files", files}});
  return exit_done;
}

}  // namespace crosswarp::cli
