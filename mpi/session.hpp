// MPI itself: starting and ending it, its errors, its groups and its types.
#pragma once

#include <mpi.h>

#include <crosswarp/reduce.hpp>
#include <crosswarp/types.hpp>

#include <string_view>

#include "mpi/staging.hpp"

namespace crosswarp::mpi_core {

/// Starts MPI unless it is running. Throws if it has ended.
void start_mpi();

/// Throws Error (driver_failed) unless `status` is MPI's success.
void check_mpi(int status, std::string_view operation);

/// A duplicate of a communicator, which reports errors instead of aborting.
struct Group {
  explicit Group(MPI_Comm original);
  Group(const Group&) = delete;
  Group& operator=(const Group&) = delete;
  ~Group();

  MPI_Comm ranks = MPI_COMM_NULL;
  int rank = 0;
  int size = 1;
  int local_rank = 0;
  Staging staging;
};

/// For a number of 32 or 64 bits.
MPI_Datatype datatype_for(Scalar scalar);
/// Throws unless the reduction is sum, min or max.
MPI_Op operator_for(Reduction reduction, Scalar scalar);

}  // namespace crosswarp::mpi_core
