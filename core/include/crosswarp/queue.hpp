// Queues, which run launches and transfers in order.
#pragma once

#include <crosswarp/buffer.hpp>
#include <crosswarp/device.hpp>
#include <crosswarp/event.hpp>
#include <crosswarp/graph.hpp>
#include <crosswarp/kernel.hpp>
#include <crosswarp/launch.hpp>

#include <array>
#include <concepts>
#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

namespace crosswarp::inline v0 {
namespace detail {

template <typename Range>
using RangeElement = std::remove_cvref_t<decltype(*std::data(std::declval<Range&>()))>;

template <typename Range, typename T>
concept RangeOf = std::same_as<RangeElement<Range>, std::remove_const_t<T>>;

template <typename T>
concept Writable = !std::is_const_v<T>;

}  // namespace detail

/// Runs work on a device, in order and asynchronously. Work keeps what it uses alive, and the last
/// handle waits for it. Both sides of a transfer must have the same size.
class CROSSWARP_API Queue {
 public:
  Queue() = default;
  /// A new queue, which is not ordered with the device's others.
  explicit Queue(const Device& device);

  /// Puts work on the application's own CUstream or in-order cl_command_queue, which must outlive
  /// the queue.
  static Queue borrow(const Device& device, void* native);

  /// Checks the arguments against the kernel's signature, copies them, and queues the kernel. The
  /// first launch with a block shape may compile.
  template <typename... Arguments>
    requires(std::constructible_from<Argument, const Arguments&> && ...)
  void launch(const Kernel& kernel, const Launch& shape, const Arguments&... arguments) const {
    const std::array<Argument, sizeof...(Arguments)> list{Argument(arguments)...};
    launch_list(kernel, shape, list);
  }

  /// The same, for a list that is made at run time.
  void launch_list(const Kernel& kernel, const Launch& shape,
                   std::span<const Argument> arguments) const;

  /// Has taken the data of `from`, any contiguous range, when it returns.
  template <detail::Writable T, detail::RangeOf<T> Range>
  void write(const Buffer<T>& to, const Range& from) const {
    write_bytes(to, std::data(from), std::size(from), sizeof(T));
  }

  /// Waits as `finish` does, and has delivered the data when it returns.
  template <typename T, detail::RangeOf<T> Range>
  void read(const Buffer<T>& from, Range&& to) const {
    read_bytes(from, std::data(to), std::size(to), sizeof(T));
  }

  /// A new buffer with a copy of any contiguous range.
  template <typename Range>
  Buffer<detail::RangeElement<const Range>> upload(const Range& from) const {
    Buffer<detail::RangeElement<const Range>> buffer(device(), std::size(from));
    write(buffer, from);
    return buffer;
  }

  /// Waits as `finish` does, and gives a copy of the buffer.
  template <typename T>
  std::vector<std::remove_const_t<T>> download(const Buffer<T>& from) const {
    if constexpr (std::is_same_v<const T, const bool>) {
      const auto bytes = download(from.template as<unsigned char>());
      return {bytes.begin(), bytes.end()};
    } else {
      std::vector<std::remove_const_t<T>> values(from.size());
      read(from, values);
      return values;
    }
  }

  /// These return at once. The host must leave its buffer alone until the queue has passed them.
  template <detail::Writable T>
  void write_async(const Buffer<T>& to, const HostBuffer<T>& from) const {
    write_pinned(to, from, sizeof(T));
  }
  template <typename T>
  void read_async(const Buffer<T>& from, const HostBuffer<std::remove_const_t<T>>& to) const {
    read_pinned(from, to, sizeof(T));
  }

  /// Copies between buffers of any devices, in this queue's order. They must not overlap. Where the
  /// driver cannot reach both, the call itself blocks.
  template <typename From, detail::Writable T>
    requires std::same_as<const From, const T>
  void copy(const Buffer<From>& from, const Buffer<T>& to) const {
    copy_bytes(from, to, sizeof(T));
  }

  /// Queues a copy of `value` to every element.
  template <detail::Writable T>
  void fill(const Buffer<T>& buffer, const std::type_identity_t<T>& value) const {
    fill_bytes(buffer, &value, sizeof(T));
  }

  /// A temporary buffer for this queue's work. Once its handles are gone the queue reuses it at
  /// once, where the memory of any other buffer waits for the device to catch up.
  template <typename T>
  Buffer<T> scratch(std::size_t count) const {
    return Buffer<T>(scratch_bytes(count, sizeof(T)));
  }

  /// Waits for all work, prints what kernels printed, and throws KernelError if one failed.
  void finish() const;

  /// A timed event that follows all work so far.
  Event record() const;
  /// Holds later work back until the event, which may be another device's. Where the drivers
  /// cannot order the two, the call itself blocks.
  void wait(const Event& event) const;

  /// Records what `work` puts on this queue from this thread, and runs none of it. Meanwhile a call
  /// that would wait for the queue throws, and so do `record`, `wait` and `native`.
  [[nodiscard]] Graph capture(const std::function<void()>& work) const;
  /// Queues all the work of a graph, which any queue of this device may have captured.
  void run(const Graph& graph) const;

  Device device() const;
  /// The CUstream or cl_command_queue; null on `cpu`.
  void* native() const;

 private:
  friend core::Access;

  void write_bytes(const AnyBuffer& to, const void* from, std::size_t count,
                   std::size_t element_size) const;
  void read_bytes(const AnyBuffer& from, void* to, std::size_t count,
                  std::size_t element_size) const;
  void write_pinned(const AnyBuffer& to, const detail::AnyHostBuffer& from,
                    std::size_t element_size) const;
  void read_pinned(const AnyBuffer& from, const detail::AnyHostBuffer& to,
                   std::size_t element_size) const;
  void copy_bytes(const AnyBuffer& from, const AnyBuffer& to, std::size_t element_size) const;
  void fill_bytes(const AnyBuffer& buffer, const void* value, std::size_t element_size) const;
  AnyBuffer scratch_bytes(std::size_t count, std::size_t element_size) const;

  std::shared_ptr<core::QueueState> state_;
};

}  // namespace crosswarp::inline v0
