// Finding the declarations in PTX, and the source's names for them.
#include "backends/cuda/ptx_symbols.hpp"

#include <cxxabi.h>

#include <cstdlib>
#include <memory>
#include <sstream>

namespace crosswarp::backend::cuda {
namespace {

/// A line such as `.visible .const .align 4 .b8 table[64] = {...};`.
struct Declaration {
  std::string directive;  ///< ".entry", ".param", ".global", ".const", or another.
  std::string symbol;
  std::size_t bytes = 0;
};

Declaration read_declaration(const std::string& line) {
  Declaration declaration;
  std::istringstream words(line);
  for (std::string word; words >> word;) {
    if (word == ".visible" || word == ".weak") continue;
    if (declaration.directive.empty()) {
      declaration.directive = word;
    } else if (word == ".align") {
      words >> word;
    } else if (word.starts_with('.')) {
      // Of the modifiers only a type, such as .u64 or .b8, has a number.
      if (const std::size_t bits = word.find_first_of("123456789"); bits == 2) {
        declaration.bytes = std::stoul(word.substr(bits)) / 8;
      }
    } else {
      const std::size_t end = word.find_first_of("[(,;");
      declaration.symbol = word.substr(0, end);
      if (end != std::string::npos && word[end] == '[') {
        declaration.bytes *= std::strtoul(&word[end + 1], nullptr, 10);
      }
      break;
    }
  }
  return declaration;
}

/// String literals and the math library's tables, whose names mean nothing outside the module.
bool is_compilers_own(std::string_view symbol) {
  return symbol.starts_with('$') || symbol.starts_with("__");
}

/// Where the last `letter` lies that no brackets enclose.
std::size_t last_outside_brackets(std::string_view text, char letter) {
  std::size_t found = std::string_view::npos;
  int depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (depth == 0 && text[at] == letter) found = at;
    if (text[at] == '(' || text[at] == '<') ++depth;
    if (text[at] == ')' || text[at] == '>') --depth;
  }
  return found;
}

}  // namespace

PtxSymbols read_ptx_symbols(const std::string& ptx) {
  PtxSymbols symbols;
  bool in_parameter_list = false;
  std::istringstream lines(ptx);
  for (std::string line; std::getline(lines, line);) {
    Declaration found = read_declaration(line);
    if (found.directive == ".param" && in_parameter_list) {
      symbols.kernels.back().parameter_bytes.push_back(found.bytes);
      continue;
    }
    in_parameter_list = found.directive == ".entry";
    const bool writable = found.directive == ".global";
    if (in_parameter_list) {
      symbols.kernels.push_back({std::move(found.symbol)});
    } else if ((writable || found.directive == ".const") && !is_compilers_own(found.symbol)) {
      symbols.variables.push_back({std::move(found.symbol), writable});
    }
  }
  return symbols;
}

std::string source_name_of(const std::string& symbol) {
  // The demangler would read a plain name such as "f" as a type.
  if (!symbol.starts_with("_Z")) return symbol;
  const std::unique_ptr<char, void (*)(void*)> demangled(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
  if (!demangled) return symbol;

  std::string name = demangled.get();
  // NVRTC puts the static variables of a namespace inside one that it makes up.
  for (const std::string_view scope : {"(anonymous namespace)::", "_INTERNAL_"}) {
    for (std::size_t at = name.find(scope); at != std::string::npos; at = name.find(scope)) {
      name.erase(at, name.find("::", at) + 2 - at);
    }
  }
  name = name.substr(0, last_outside_brackets(name, '('));
  return name.starts_with("void ") ? name.substr(5) : name;
}

}  // namespace crosswarp::backend::cuda
