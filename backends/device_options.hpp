// Reading the options that follow a device's name.
#pragma once

#include <initializer_list>
#include <optional>
#include <string_view>
#include <utility>

#include "core/backend.hpp"

namespace crosswarp::backend {

/// Throws, listing `known`, if there is any other option.
void check_option_names(std::string_view backend, const Options& options,
                        std::initializer_list<std::string_view> known);

[[noreturn]] void reject_option_value(std::string_view name, std::string_view value,
                                      const std::vector<std::string_view>& choices);

/// What an option's word stands for; nothing if the option is absent. Throws for any other word.
template <typename T>
std::optional<T> option_choice(const Options& options, std::string_view name,
                               std::initializer_list<std::pair<std::string_view, T>> choices) {
  const auto given = options.find(name);
  if (given == options.end()) return std::nullopt;
  std::vector<std::string_view> words;
  for (const auto& [word, value] : choices) {
    if (word == given->second) return value;
    words.push_back(word);
  }
  reject_option_value(name, given->second, words);
}

}  // namespace crosswarp::backend
