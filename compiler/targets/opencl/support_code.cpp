// Picks, from the files in support/, the definitions that a kernel uses.
#include "compiler/targets/opencl/support_code.hpp"

#include <llvm/ADT/StringExtras.h>

#include <array>

#include "embedded/opencl_support.hpp"

namespace crosswarp::compiler::opencl {
namespace {

/// In the order of protocol::OpenclFlavour.
constexpr std::array flavour_files{"local_memory.cl", "sub_groups.cl", "nvidia.cl", "amd.cl"};
constexpr std::array common_files{"amd_matrices.cl", "block.cl", "memory.cl", "numbers.cl",
                                  "steps.cl"};
constexpr llvm::StringLiteral any_space = "SPACE";

bool continues_name(char letter) { return llvm::isAlnum(letter) || letter == '_'; }

/// The names that start with `cw_`, outside comments.
llvm::SmallVector<llvm::StringRef> names_in(llvm::StringRef code) {
  llvm::SmallVector<llvm::StringRef> names;
  while (!code.empty()) {
    const llvm::StringRef word = code.take_while(continues_name);
    if (word.starts_with("cw_")) names.push_back(word);
    code = code.starts_with("//") ? code.split('\n').second
                                  : code.drop_front(std::max<std::size_t>(word.size(), 1));
  }
  return names;
}

}  // namespace

std::string guarded(llvm::StringRef name, llvm::StringRef definition) {
  const std::string guard = "HAS_" + name.upper();
  return "#ifndef " + guard + "\n#define " + guard + "\n" + definition.str() + "\n#endif\n\n";
}

SupportCode::SupportCode(protocol::OpenclFlavour flavour) {
  const auto read = [&](const char* file) {
    for (const llvm::StringRef paragraph :
         llvm::split(embedded::opencl_support().at(file), "\n\n")) {
      const llvm::SmallVector<llvm::StringRef> names = names_in(paragraph);
      if (!names.empty()) definitions_.try_emplace(names.front(), paragraph.trim());
    }
  };
  read(flavour_files.at(static_cast<std::size_t>(flavour)));
  for (const char* file : common_files) read(file);
}

std::string SupportCode::definition_of(llvm::StringRef name) const {
  if (definitions_.contains(name)) return definitions_.lookup(name).str();
  const auto [stem, space] = name.rsplit('_');
  return llvm::join(llvm::split(definitions_.lookup((stem + "_" + any_space).str()), any_space),
                    space);
}

void SupportCode::collect(llvm::StringRef code, llvm::StringSet<>& seen,
                          std::string& definitions) const {
  for (const llvm::StringRef name : names_in(code)) {
    if (!seen.insert(name).second) continue;
    const std::string definition = definition_of(name);
    if (definition.empty()) continue;
    collect(definition, seen, definitions);
    definitions += guarded(name, definition);
  }
}

std::string SupportCode::needed_by(llvm::StringRef code) const {
  llvm::StringSet<> seen;
  std::string definitions;
  collect(code, seen, definitions);
  return definitions;
}

}  // namespace crosswarp::compiler::opencl
