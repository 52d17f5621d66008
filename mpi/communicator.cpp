// The operations between ranks. Each first makes sure that the ranks mean the same thing.
#include <crosswarp/mpi.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <exception>
#include <string>
#include <utility>
#include <vector>

#include "mpi/session.hpp"

namespace crosswarp::inline v0::mpi {
namespace {

using mpi_core::check_mpi;
using mpi_core::Group;

/// What a rank is about to do. It travels as bytes.
struct Call {
  enum class Kind : std::uint8_t { barrier, broadcast, all_reduce, message };

  std::string_view name() const {
    constexpr std::string_view names[] = {"barrier", "broadcast", "all_reduce", "send"};
    return names[static_cast<std::size_t>(kind)];
  }

  /// "3 elements of float"
  std::string elements() const {
    return fmt::format("{} elements of {}", bytes / element_size,
                       scalar != Scalar::none ? std::string(name_of(scalar))
                                              : fmt::format("{} bytes", element_size));
  }

  std::string spelling() const {
    if (kind == Kind::barrier) return "barrier";
    if (kind == Kind::broadcast) return fmt::format("broadcast of {} from {}", elements(), root);
    const char* const extreme = reduction == Reduction::min ? "min" : "max";
    return fmt::format("all_reduce ({}) of {}", reduction == Reduction::sum ? "sum" : extreme,
                       elements());
  }

  bool operator==(const Call&) const = default;

  std::uint64_t bytes = 0;
  std::uint64_t element_size = 1;
  std::int32_t root = 0;
  Kind kind = Kind::barrier;
  Scalar scalar = Scalar::none;
  Reduction reduction = Reduction::sum;
  bool failed = false;
};

[[noreturn]] void refuse_call(std::string_view operation, const std::string& reason) {
  throw Error(ErrorCode::invalid_argument, fmt::format("{}: {}", operation, reason));
}

void check_rank(const Group& group, std::string_view operation, int rank) {
  if (rank >= 0 && rank < group.size) return;
  refuse_call(operation, fmt::format("the ranks are 0 to {}, but got {}", group.size - 1, rank));
}

void check_peer(const Group& group, std::string_view operation, int rank, int tag) {
  constexpr int highest_tag = 32767;  // What every MPI has.
  check_rank(group, operation, rank);
  if (rank == group.rank)
    refuse_call(operation, fmt::format("rank {} would wait for itself", rank));
  if (tag < 0 || tag > highest_tag) {
    refuse_call(operation, fmt::format("the tags are 0 to {}, but got {}", highest_tag, tag));
  }
}

/// Runs this rank's `preparation`, and then throws on every rank or on none.
void agree(const Group& group, Call call, const std::function<void()>& preparation) {
  std::exception_ptr failure;
  try {
    preparation();
  } catch (...) {
    failure = std::current_exception();
    call.failed = true;
  }
  std::vector<Call> calls(static_cast<std::size_t>(group.size));
  check_mpi(
      MPI_Allgather(&call, sizeof call, MPI_BYTE, calls.data(), sizeof call, MPI_BYTE, group.ranks),
      call.name());
  if (failure) std::rethrow_exception(failure);
  if (const auto failed = std::ranges::find(calls, true, &Call::failed); failed != calls.end()) {
    refuse_call(call.name(), fmt::format("rank {} could not take part, and has thrown the reason",
                                         failed - calls.begin()));
  }
  const auto other = std::ranges::find_if(calls, [&](const Call& each) { return each != call; });
  if (other == calls.end()) return;
  refuse_call(call.name(), fmt::format("rank {} asks for {}, but rank {} for {}", group.rank,
                                       call.spelling(), other - calls.begin(), other->spelling()));
}

int count_of(std::span<std::byte> piece, std::size_t element_size = 1) {
  return static_cast<int>(piece.size() / element_size);
}

}  // namespace

Communicator::Communicator(std::shared_ptr<Group> group) : group_(std::move(group)) {}

Communicator Communicator::world() {
  mpi_core::start_mpi();
  // Never destroyed, since by then MPI and the devices' drivers may be gone.
  static const auto* const all = new Communicator(std::make_shared<Group>(MPI_COMM_WORLD));
  return *all;
}

Communicator Communicator::borrow(int handle) {
  mpi_core::start_mpi();
  const MPI_Comm original = MPI_Comm_f2c(handle);
  if (original == MPI_Comm{} || original == MPI_COMM_NULL) {
    refuse_call("Communicator::borrow", fmt::format("{} is no communicator", handle));
  }
  return Communicator(std::make_shared<Group>(original));
}

Group& Communicator::group() const {
  if (!group_) throw Error(ErrorCode::invalid_argument, "the communicator was moved from");
  mpi_core::start_mpi();
  return *group_;
}

int Communicator::rank() const { return group().rank; }
int Communicator::size() const { return group().size; }
int Communicator::local_rank() const { return group().local_rank; }

void Communicator::barrier() const {
  agree(group(), {}, [] {});
}

void Communicator::broadcast_bytes(const Queue& queue, const Buffer<std::byte>& bytes,
                                   Element element, int root) const {
  Group& all = group();
  agree(all, {bytes.size(), element.size, root, Call::Kind::broadcast, element.scalar}, [&] {
    check_rank(all, "broadcast", root);
    all.staging.prepare("broadcast", queue, bytes);
  });
  const Buffer<std::byte> none;
  const bool is_root = all.rank == root;
  all.staging.stream(queue, is_root ? bytes : none, is_root ? none : bytes, [&](auto piece) {
    check_mpi(MPI_Bcast(piece.data(), count_of(piece), MPI_BYTE, root, all.ranks), "broadcast");
  });
}

void Communicator::all_reduce_bytes(const Queue& queue, const Buffer<std::byte>& bytes,
                                    Element element, Reduction reduction) const {
  Group& all = group();
  MPI_Op combine = MPI_OP_NULL;
  agree(all, {bytes.size(), element.size, 0, Call::Kind::all_reduce, element.scalar, reduction},
        [&] {
          combine = mpi_core::operator_for(reduction, element.scalar);
          all.staging.prepare("all_reduce", queue, bytes);
        });
  all.staging.stream(queue, bytes, bytes, [&](auto piece) {
    check_mpi(MPI_Allreduce(MPI_IN_PLACE, piece.data(), count_of(piece, element.size),
                            mpi_core::datatype_for(element.scalar), combine, all.ranks),
              "all_reduce");
  });
}

void Communicator::send_bytes(const Queue& queue, const Buffer<const std::byte>& bytes,
                              Element element, int to, int tag) const {
  Group& all = group();
  check_peer(all, "send", to, tag);
  all.staging.prepare("send", queue, bytes);
  const auto send_piece = [&](std::span<std::byte> piece) {
    check_mpi(MPI_Send(piece.data(), count_of(piece), MPI_BYTE, to, tag, all.ranks), "send");
  };
  Call call{bytes.size(), element.size, 0, Call::Kind::message, element.scalar};
  send_piece(std::as_writable_bytes(std::span(&call, 1)));
  all.staging.stream(queue, bytes, {}, send_piece);
}

void Communicator::receive_bytes(const Queue& queue, const Buffer<std::byte>& bytes,
                                 Element element, int from, int tag) const {
  Group& all = group();
  check_peer(all, "receive", from, tag);
  all.staging.prepare("receive", queue, bytes);
  const auto receive_piece = [&](std::span<std::byte> piece) {
    check_mpi(
        MPI_Recv(piece.data(), count_of(piece), MPI_BYTE, from, tag, all.ranks, MPI_STATUS_IGNORE),
        "receive");
  };
  const Call wanted{bytes.size(), element.size, 0, Call::Kind::message, element.scalar};
  Call sent;
  receive_piece(std::as_writable_bytes(std::span(&sent, 1)));
  if (sent == wanted) return all.staging.stream(queue, {}, bytes, receive_piece);

  std::vector<std::byte> dropped(std::min(sent.bytes, mpi_core::piece_bytes));
  for (std::size_t at = 0; at < sent.bytes; at += mpi_core::piece_bytes) receive_piece(dropped);
  refuse_call("receive", fmt::format("rank {} sent {}, but the buffer has {}", from,
                                     sent.elements(), wanted.elements()));
}

}  // namespace crosswarp::inline v0::mpi
