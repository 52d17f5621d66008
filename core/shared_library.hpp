// Libraries that are loaded at run time: drivers and the vendors' BLAS.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

namespace crosswarp::core {

/// A loaded library. It is never unloaded, since drivers leave threads and exit handlers behind.
class SharedLibrary {
 public:
  /// Loads the first of `files` that can be loaded. Throws Error (unsupported) with the loader's
  /// reason if none can. `title` names the library in messages: "the CUDA driver".
  SharedLibrary(std::string_view title, std::initializer_list<const char*> files);

  /// Null if the library lacks the symbol.
  void* find(const char* symbol) const;

  /// Sets a function pointer. Throws Error (unsupported) if the library lacks the symbol.
  template <typename Function>
  void bind(Function*& function, const char* symbol) const {
    function = reinterpret_cast<Function*>(require(symbol));
  }

  /// Sets a function pointer, to null if the library lacks the symbol.
  template <typename Function>
  void bind_optional(Function*& function, const char* symbol) const {
    function = reinterpret_cast<Function*>(find(symbol));
  }

 private:
  void* require(const char* symbol) const;

  std::string title_;
  void* handle_ = nullptr;
};

}  // namespace crosswarp::core
