// Links and loads crosswarp::mpi. With any argument, it would also start MPI.
#include <crosswarp/mpi.hpp>

int main(int argc, char**) { return argc > 1 ? crosswarp::mpi::Communicator::world().rank() : 0; }
