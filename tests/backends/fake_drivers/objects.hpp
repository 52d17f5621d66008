// The bookkeeping that both fake drivers share.
#pragma once

#include "tests/backends/fake_drivers/control.hpp"

namespace crosswarp::tests::fake {

struct Object {
  std::string kind;
  std::string bytes;  ///< Memory's contents, or a program's text. Its start is the handle.
  int references = 1;
  void* owner = nullptr;  ///< A stream's context, or the queue of an event that is not flushed.
  bool is_capturing = false;
};

FakeDrivers& control();
/// What the test wants the call to fail with, or zero.
int status_for(std::string_view call);
void require(bool condition, std::string_view rule);

void* create(std::string_view kind, std::string bytes = "");
/// Notes a misuse, and gives a dummy, unless the handle is alive.
Object& object_of(const void* handle);
void release(const void* handle);
void for_each_object(const std::function<void(Object&)>& visit);

template <typename Handle>
Handle create_as(std::string_view kind, std::string bytes = "") {
  return static_cast<Handle>(create(kind, std::move(bytes)));
}

}  // namespace crosswarp::tests::fake
