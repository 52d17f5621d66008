// Loading libraries with dlopen.
#include "core/shared_library.hpp"

#include <dlfcn.h>

#include <crosswarp/error.hpp>

namespace crosswarp::core {

SharedLibrary::SharedLibrary(std::string_view title, std::initializer_list<const char*> files)
    : title_(title) {
  std::string first_reason;
  for (const char* file : files) {
    handle_ = dlopen(file, RTLD_NOW | RTLD_LOCAL);
    if (handle_ != nullptr) return;
    const char* reason = dlerror();
    if (first_reason.empty() && reason != nullptr) first_reason = reason;
  }
  throw Error(ErrorCode::unsupported, "cannot load " + title_ + ": " + first_reason);
}

void* SharedLibrary::find(const char* symbol) const { return dlsym(handle_, symbol); }

void* SharedLibrary::require(const char* symbol) const {
  if (void* address = find(symbol)) return address;
  throw Error(ErrorCode::unsupported, title_ + " is too old: it lacks " + symbol);
}

}  // namespace crosswarp::core
