// Starts and ends MPI, and maps Crosswarp's types and reductions to its own.
#include "mpi/session.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cmath>
#include <cstdlib>
#include <mutex>

namespace crosswarp::mpi_core {
namespace {

bool has_ended() {
  int ended = 0;
  MPI_Finalized(&ended);
  return ended != 0;
}

/// MPI_Finalize waits for the other ranks, which may be waiting for one that has given up.
void end_after_success(int status, void* starter) {
  if (status == 0 && getpid() == *static_cast<pid_t*>(starter) && !has_ended()) MPI_Finalize();
}

/// MPI_MIN and MPI_MAX let the order of the ranks decide about NaNs and zeros.
template <typename Float, bool Greatest>
void keep_extremes(void* given, void* kept, int* count, MPI_Datatype*) {
  for (int i = 0; i < *count; ++i) {
    const Float x = static_cast<const Float*>(given)[i];
    Float& best = static_cast<Float*>(kept)[i];
    const bool wins = x == best ? std::signbit(x) != Greatest : Greatest ? x > best : x < best;
    if (wins || std::isnan(x)) best = x;
  }
}

template <typename Float, bool Greatest>
MPI_Op extreme_operator() {
  static const MPI_Op made = [] {
    MPI_Op created = MPI_OP_NULL;
    check_mpi(MPI_Op_create(keep_extremes<Float, Greatest>, 1, &created), "all_reduce");
    return created;
  }();
  return made;
}

template <bool Greatest>
MPI_Op extreme_operator(Scalar scalar) {
  if (scalar == Scalar::f32) return extreme_operator<float, Greatest>();
  if (scalar == Scalar::f64) return extreme_operator<double, Greatest>();
  return Greatest ? MPI_MAX : MPI_MIN;
}

}  // namespace

void start_mpi() {
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  if (has_ended()) throw Error(ErrorCode::invalid_argument, "MPI has been finalised");
  int running = 0;
  MPI_Initialized(&running);
  if (running != 0) return;
  int level = 0;
  check_mpi(MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &level), "starting MPI");
  static pid_t starter = getpid();
  on_exit(end_after_success, &starter);
}

void check_mpi(int status, std::string_view operation) {
  if (status == MPI_SUCCESS) return;
  char text[MPI_MAX_ERROR_STRING] = "";
  int length = 0;
  MPI_Error_string(status, text, &length);
  throw Error(ErrorCode::driver_failed, fmt::format("{}: {}", operation, text));
}

Group::Group(MPI_Comm original) {
  constexpr std::string_view operation = "making a communicator";
  check_mpi(MPI_Comm_dup(original, &ranks), operation);
  MPI_Comm_set_errhandler(ranks, MPI_ERRORS_RETURN);
  MPI_Comm_rank(ranks, &rank);
  MPI_Comm_size(ranks, &size);
  MPI_Comm machine = MPI_COMM_NULL;
  check_mpi(MPI_Comm_split_type(ranks, MPI_COMM_TYPE_SHARED, rank, MPI_INFO_NULL, &machine),
            operation);
  MPI_Comm_rank(machine, &local_rank);
  MPI_Comm_free(&machine);
}

Group::~Group() {
  if (!has_ended()) MPI_Comm_free(&ranks);
}

MPI_Datatype datatype_for(Scalar scalar) {
  switch (scalar) {
    case Scalar::i32: return MPI_INT32_T;
    case Scalar::u32: return MPI_UINT32_T;
    case Scalar::i64: return MPI_INT64_T;
    case Scalar::u64: return MPI_UINT64_T;
    case Scalar::f32: return MPI_FLOAT;
    case Scalar::f64: return MPI_DOUBLE;
    default: return MPI_DATATYPE_NULL;
  }
}

MPI_Op operator_for(Reduction reduction, Scalar scalar) {
  if (reduction == Reduction::sum) return MPI_SUM;
  if (reduction == Reduction::min) return extreme_operator<false>(scalar);
  if (reduction == Reduction::max) return extreme_operator<true>(scalar);
  throw Error(ErrorCode::invalid_argument, "all_reduce: the reduction must be sum, min or max");
}

}  // namespace crosswarp::mpi_core
