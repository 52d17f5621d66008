// Points in a queue's work.
#pragma once

#include <crosswarp/export.hpp>

#include <memory>

namespace crosswarp::inline v0 {

/// The moment at which a queue has done all that came before Queue::record.
class CROSSWARP_API Event {
 public:
  Event() = default;

  /// Whether the moment has come. Does not block.
  bool done() const;
  /// Blocks until it has. Prints and throws as Queue::finish does.
  void wait() const;
  /// The device's time from `start`, an event of the same device, to this one. Waits for both.
  double milliseconds_since(const Event& start) const;

 private:
  friend core::Access;

  std::shared_ptr<core::EventState> state_;
};

}  // namespace crosswarp::inline v0
