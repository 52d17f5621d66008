// Lets a sample find its kernel file from any working folder.
#pragma once

#include <filesystem>
#include <string>

/// The path of `name` in the folder of the running program.
inline std::string beside_program(const std::string& name) {
  return std::filesystem::read_symlink("/proc/self/exe").replace_filename(name);
}
