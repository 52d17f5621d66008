// Counts the fake drivers' objects, and notices a handle that is used after its release.
#include "tests/backends/fake_drivers/objects.hpp"

#include <memory>

namespace crosswarp::tests {
namespace fake {
namespace {

/// Like the devices that own some of them, they outlive the static destructors.
std::map<const void*, std::unique_ptr<Object>>& objects() {
  static auto* const all = new std::map<const void*, std::unique_ptr<Object>>;
  return *all;
}

}  // namespace

FakeDrivers& control() {
  static auto* const drivers = new FakeDrivers;
  return *drivers;
}

int status_for(std::string_view call) { return control().on_call ? control().on_call(call) : 0; }

void require(bool condition, std::string_view rule) {
  if (!condition) control().misuses.emplace_back(rule);
}

void* create(std::string_view kind, std::string bytes) {
  ++control().live[std::string(kind)];
  control().live_bytes += bytes.size();
  auto object = std::make_unique<Object>(Object{std::string(kind), std::move(bytes)});
  void* const handle = object->bytes.data();
  objects()[handle] = std::move(object);
  return handle;
}

Object& object_of(const void* handle) {
  static Object dummy;
  const auto found = objects().find(handle);
  require(found != objects().end(), "a handle must be alive");
  return found != objects().end() ? *found->second : dummy;
}

void release(const void* handle) {
  Object& object = object_of(handle);
  if (--object.references != 0) return;
  --control().live[object.kind];
  control().live_bytes -= object.bytes.size();
  objects().erase(handle);
}

void for_each_object(const std::function<void(Object&)>& visit) {
  for (const auto& [handle, object] : objects()) visit(*object);
}

}  // namespace fake

FakeDrivers* crosswarp_fake_drivers() { return &fake::control(); }

}  // namespace crosswarp::tests
