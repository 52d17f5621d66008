// Buffers between the ranks of an MPI job, which may each use another backend. Link crosswarp::mpi.
#pragma once

#include <crosswarp/buffer.hpp>
#include <crosswarp/queue.hpp>
#include <crosswarp/reduce.hpp>
#include <crosswarp/types.hpp>

#include <cstddef>
#include <memory>
#include <string_view>
#include <type_traits>

namespace crosswarp::mpi_core {
struct Group;
}

namespace crosswarp::inline v0::mpi {

/// A group of ranks, whose messages never meet the application's own. One thread at a time may use
/// MPI. A call on a buffer waits for the queue's earlier work, and is complete when it returns.
///
/// Every rank must call `barrier`, `broadcast` and `all_reduce` in the same order. If their sizes,
/// types, roots or reductions differ, or one rank's queue has failed, all ranks throw, no buffer
/// has changed, and the group is still usable.
class CROSSWARP_API Communicator {
 public:
  /// All ranks of the job; every rank must ask for it. Unless the application has started MPI, this
  /// does, and ends it when the process exits with status 0. With any other, mpirun stops the job.
  static Communicator world();
  /// The ranks of the application's own communicator, as `MPI_Comm_c2f` gives it. All must call it.
  static Communicator borrow(int handle);

  /// This process's place in the group, from 0.
  int rank() const;
  /// The number of ranks.
  int size() const;
  /// The rank among those on this machine.
  int local_rank() const;

  /// What Device::select gives, but the ranks of a machine take turns over its GPUs of that model,
  /// unless `spec`, or the configured device in its place, has a number.
  Device device(std::string_view spec = {}) const;

  /// Returns once every rank has called it. It waits for no queue.
  void barrier() const;

  /// Gives every rank the root's elements.
  template <detail::Writable T>
  void broadcast(const Queue& queue, const Buffer<T>& buffer, int root = 0) const {
    broadcast_bytes(queue, buffer.template as<std::byte>(), {scalar_of<T>(), sizeof(T)}, root);
  }

  /// Replaces each element with its sum, min or max over all ranks. As in cw::min, a NaN is both
  /// the least and the greatest, and -0 is less than +0.
  template <detail::Writable T>
    requires(std::is_arithmetic_v<T> && (sizeof(T) == 4 || sizeof(T) == 8))
  void all_reduce(const Queue& queue, const Buffer<T>& buffer,
                  Reduction reduction = Reduction::sum) const {
    all_reduce_bytes(queue, buffer.template as<std::byte>(), {scalar_of<T>(), sizeof(T)},
                     reduction);
  }

  /// May block until the other rank receives, so two ranks must not both send first.
  template <typename T>
  void send(const Queue& queue, const Buffer<T>& buffer, int to, int tag = 0) const {
    send_bytes(queue, buffer.template as<std::byte>(), {scalar_of<T>(), sizeof(T)}, to, tag);
  }

  /// Takes that rank's next message with the tag. If its size or type is another, this drops it and
  /// throws, with the buffer unchanged.
  template <detail::Writable T>
  void receive(const Queue& queue, const Buffer<T>& buffer, int from, int tag = 0) const {
    receive_bytes(queue, buffer.template as<std::byte>(), {scalar_of<T>(), sizeof(T)}, from, tag);
  }

 private:
  struct Element {
    Scalar scalar;
    std::size_t size;
  };

  explicit Communicator(std::shared_ptr<mpi_core::Group> group);
  mpi_core::Group& group() const;
  void broadcast_bytes(const Queue& queue, const Buffer<std::byte>& bytes, Element element,
                       int root) const;
  void all_reduce_bytes(const Queue& queue, const Buffer<std::byte>& bytes, Element element,
                        Reduction reduction) const;
  void send_bytes(const Queue& queue, const Buffer<const std::byte>& bytes, Element element, int to,
                  int tag) const;
  void receive_bytes(const Queue& queue, const Buffer<std::byte>& bytes, Element element, int from,
                     int tag) const;

  std::shared_ptr<mpi_core::Group> group_;
};

}  // namespace crosswarp::inline v0::mpi
