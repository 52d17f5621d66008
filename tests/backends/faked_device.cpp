// Loading the fake drivers, and handing out their devices.
#include "tests/backends/faked_device.hpp"

#include <dlfcn.h>

#include "tests/own_cache.hpp"

namespace crosswarp::tests {

FakeDrivers& fake_drivers() {
  static FakeDrivers* const drivers = [] {
    // Its soname is that of CUDA's driver, and the process's own OpenCL is always preferred.
    const std::string path = executable_folder() + "../tests/backends/fake_drivers.so";
    void* const library = dlopen(path.c_str(), RTLD_NOW | RTLD_GLOBAL);
    REQUIRE_MESSAGE(library != nullptr, std::string(dlerror()));
    // What the fake drivers say of a kernel must not reach the cache on disk.
    configure({.cache_dir = ""});
    return reinterpret_cast<decltype(&crosswarp_fake_drivers)>(
        dlsym(library, "crosswarp_fake_drivers"))();
  }();
  return *drivers;
}

Faked::~Faked() {
  drivers.on_call = nullptr;
  for (const std::string& rule : std::exchange(drivers.misuses, {})) FAIL_CHECK(rule);
}

Device Faked::fresh_device(std::string_view family) {
  static std::map<std::string, unsigned> used;
  const std::string backend(family.substr(0, family.find('/')));
  return Device::select(backend + ":" + FakeDrivers::name_of(used[backend]++) +
                        std::string(family.substr(backend.size())));
}

void Faked::fail(std::string_view call, int status) const {
  drivers.on_call = [failing = std::string(call), status](std::string_view made) {
    return made == failing ? status : 0;
  };
}

}  // namespace crosswarp::tests
