// Scratch folders and child processes, through LLVM's support library.
#include "tests/compiler/tools.hpp"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Program.h>

#include <fstream>
#include <system_error>

namespace crosswarp::tests {
namespace {

std::vector<std::string> missing;

void require(std::error_code error) {
  if (error) throw std::system_error(error);
}

}  // namespace

ScratchFolder::ScratchFolder() {
  llvm::SmallString<128> folder;
  require(llvm::sys::fs::createUniqueDirectory("crosswarp-test", folder));
  root = folder.str();
}

ScratchFolder::~ScratchFolder() { static_cast<void>(llvm::sys::fs::remove_directories(root)); }

std::string ScratchFolder::path(std::string_view name) const {
  return root + "/" + std::string(name);
}

std::string ScratchFolder::write(std::string_view name, std::string_view contents) const {
  std::string file = path(name);
  require(llvm::sys::fs::create_directories(llvm::sys::path::parent_path(file)));
  std::ofstream(file, std::ios::binary) << contents;
  return file;
}

std::optional<std::string> find_tool(const std::string& name) {
  if (auto found = llvm::sys::findProgramByName(name)) return *found;
  if (auto found = llvm::sys::findProgramByName(name, {"/usr/local/cuda/bin"})) return *found;
  missing.push_back(name);
  return std::nullopt;
}

std::optional<std::string> find_folder(const std::string& package,
                                       const std::vector<std::string>& places) {
  for (const std::string& place : places) {
    if (llvm::sys::fs::is_directory(place)) return place;
  }
  missing.push_back(package);
  return std::nullopt;
}

const std::vector<std::string>& missing_tools() { return missing; }

ToolResult run_tool(const std::string& program, const std::vector<std::string>& arguments) {
  const ScratchFolder folder;
  const std::string log = folder.write("log", "");
  std::vector<llvm::StringRef> words{program};
  words.insert(words.end(), arguments.begin(), arguments.end());
  const int status =
      llvm::sys::ExecuteAndWait(program, words, std::nullopt, {std::nullopt, log, log});
  const auto output = llvm::MemoryBuffer::getFile(log);
  require(output.getError());
  return {status, (*output)->getBuffer().str()};
}

}  // namespace crosswarp::tests
