// The way from the public handles to what lies behind them, and back.
#pragma once

#include <crosswarp/buffer.hpp>
#include <crosswarp/launch.hpp>

#include <memory>
#include <utility>

namespace crosswarp::core {

struct Access {
  static DeviceState& state(const Device& device) { return *device.state_; }
  static Device handle(DeviceState& state) { return Device(&state); }

  /// Throws if the handle was default-constructed or moved from.
  template <typename Handle>
  static auto& state(const Handle& handle, const char* noun) {
    if (!handle.state_) refuse_empty(noun);
    return *handle.state_;
  }

  template <typename Handle>
  static const auto& owner(const Handle& handle) {
    return handle.state_;
  }

  template <typename Handle, typename State>
  static Handle handle(std::shared_ptr<State> state) {
    Handle handle;
    handle.state_ = std::move(state);
    return handle;
  }

  /// Null for a default-constructed buffer.
  static Allocation* allocation(const AnyBuffer& buffer) { return buffer.allocation_.get(); }
  static AnyBuffer buffer(std::shared_ptr<Allocation> allocation, std::size_t bytes) {
    AnyBuffer buffer;
    buffer.allocation_ = std::move(allocation);
    buffer.bytes_ = bytes;
    return buffer;
  }
  template <typename T>
  static Buffer<T> typed(const AnyBuffer& buffer) {
    return Buffer<T>(buffer);
  }
  static AnyBuffer slice(const AnyBuffer& buffer, std::size_t offset, std::size_t bytes) {
    return buffer.sliced(offset, bytes, 1);
  }

  static Allocation* allocation(const detail::AnyHostBuffer& buffer) {
    return buffer.allocation_.get();
  }
  static void* data(const detail::AnyHostBuffer& buffer) { return buffer.data_; }

  using ArgumentKind = Argument::Kind;
  using ArgumentFields = Argument::Fields;
  static const ArgumentFields& fields(const Argument& argument) { return argument.fields_; }

 private:
  [[noreturn]] static void refuse_empty(const std::string& noun) {
    throw Error(ErrorCode::invalid_argument,
                "the " + noun + " is empty: it was default-constructed or moved from");
  }
};

}  // namespace crosswarp::core
