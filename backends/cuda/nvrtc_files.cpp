// Follows a source's includes, and reads NVRTC's log.
#include "backends/cuda/nvrtc_files.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <climits>
#include <cstdlib>

#include "core/files.hpp"

namespace crosswarp::backend::cuda {

DeviceFiles::DeviceFiles(const protocol::ParseRequest& request,
                         bool (*serves_devices)(std::string_view))
    : request_(request), serves_devices_(serves_devices) {
  add(request.name, request.source);
  std::string defines;
  for (const auto& [name, value] : request.defines) {
    defines.append("#define ").append(name).append(" ").append(value).append("\n");
  }
  SourceText(defines).add_device_macros(device_words_);
  for (std::size_t known = 0; known != device_words_.size();) {
    known = device_words_.size();
    for (const auto& [path, file] : files_) file.add_device_macros(device_words_);
  }
}

/// Adds the user's file that an include means, and gives its path. Empty if there is none.
std::string DeviceFiles::find(const SourceText::Include& include, const std::string& includer) {
  if (const auto found = request_.headers.find(include.name); found != request_.headers.end()) {
    add(found->first, found->second);
    return found->first;
  }
  std::vector<std::string> folders = request_.include_dirs;
  if (include.quoted) folders.insert(folders.begin(), core::folder_of(includer));
  for (const std::string& folder : folders) {
    const std::string path = (include.name.starts_with('/') ? "" : folder + "/") + include.name;
    std::array<char, PATH_MAX> resolved{};
    const std::optional<std::string> text = core::read_file(path);
    if (!text || realpath(path.c_str(), resolved.data()) == nullptr) continue;
    add(resolved.data(), *text);
    return resolved.data();
  }
  return "";
}

/// Each include comes to name its file by the whole path, under which NVRTC finds it in memory.
void DeviceFiles::add(const std::string& path, const std::string& text) {
  const auto [entry, is_new] = files_.try_emplace(path, text);
  if (!is_new) return;
  SourceText& file = entry->second;
  std::string edited;
  std::size_t copied = 0;
  for (const SourceText::Include& include : file.includes()) {
    const std::string found = find(include, path);
    if (found.empty() && serves_devices_(include.name)) continue;
    edited.append(file.text(), copied, include.begin - copied);
    copied = include.end;
    if (!found.empty()) {
      if (file.is_in_device_code(include, device_words_)) fragments_.insert(found);
      edited.append("#include \"").append(found).append("\"");
    } else if (std::ranges::count(left_out_, include.name) == 0) {
      left_out_.push_back(include.name);
    }
  }
  file = SourceText(edited.append(file.text(), copied));
}

protocol::ParseRequest DeviceFiles::request() const {
  protocol::ParseRequest edited = request_;
  for (const auto& [path, file] : files_) {
    (path == edited.name ? edited.source : edited.headers[path]) = file.text();
  }
  return edited;
}

bool DeviceFiles::have_kernels() const {
  return std::ranges::any_of(files_, [](const auto& file) {
    return file.second.text().find("__global__") != std::string::npos;
  });
}

bool DeviceFiles::remove_host_code(std::string_view log) {
  bool removed = false;
  // An error's line starts "path(12): error".
  for (std::size_t at = 0; (at = log.find("): error", at)) != std::string_view::npos; ++at) {
    const std::size_t start = log.rfind('\n', at) + 1;
    const std::string_view place = log.substr(start, at - start);
    const std::size_t opening = place.rfind('(');
    const auto file = files_.find(place.substr(0, opening));
    std::size_t line = 0;
    std::from_chars(place.begin() + (opening + 1), place.end(), line);
    if (file != files_.end() && line != 0 && !fragments_.contains(file->first)) {
      removed |= file->second.remove_host_code(line, device_words_);
    }
  }
  return removed;
}

}  // namespace crosswarp::backend::cuda
