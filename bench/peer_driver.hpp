// Calling a driver directly, as a peer, without linking it.
#pragma once

#include <dlfcn.h>

#include <stdexcept>
#include <string>

namespace crosswarp::bench {

template <typename Function>
Function* driver_function(const char* library, const char* name) {
  void* const handle = dlopen(library, RTLD_NOW | RTLD_LOCAL);
  void* const symbol = handle != nullptr ? dlsym(handle, name) : nullptr;
  if (symbol == nullptr) throw std::runtime_error(dlerror());
  return reinterpret_cast<Function*>(symbol);
}

inline void require(int status) {
  if (status != 0) throw std::runtime_error("the peer's driver gave " + std::to_string(status));
}

}  // namespace crosswarp::bench
