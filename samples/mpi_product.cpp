// A matrix product and a reduction, spread over MPI ranks. The ranks take the devices in turn.
//
//   mpirun -n 2 mpi_product [DEVICE]...

#include <cmath>
#include <crosswarp/crosswarp.hpp>
#include <crosswarp/mpi.hpp>
#include <cstdio>
#include <vector>

namespace cw = crosswarp;

constexpr std::size_t side = 200;

// Whether C is A * B, and `squares` the sum of its squares, by the host's arithmetic.
bool is_right(const std::vector<float>& a, const std::vector<float>& b, const std::vector<float>& c,
              float squares) {
  double exact_squares = 0;
  for (std::size_t i = 0; i < side; ++i) {
    for (std::size_t j = 0; j < side; ++j) {
      double exact = 0;
      for (std::size_t k = 0; k < side; ++k) exact += double(a[i * side + k]) * b[k * side + j];
      if (!(std::abs(c[i * side + j] - exact) < 1e-3)) return false;
      exact_squares += exact * exact;
    }
  }
  return std::abs(squares / exact_squares - 1) < 1e-5;
}

int main(int argc, char** argv) try {
  const auto world = cw::mpi::Communicator::world();
  const cw::Device device = world.device(argc > 1 ? argv[1 + world.rank() % (argc - 1)] : "");
  const cw::Queue queue(device);

  // Each rank has a band of rows. With its offset, a band gets its part of one random matrix.
  const auto start_of = [&](int rank) { return side * rank / world.size() * side; };
  const std::size_t first = start_of(world.rank()), count = start_of(world.rank() + 1) - first;
  const cw::Buffer<float> a(device, count), b(device, side * side), c(device, count);
  cw::fill_uniform(queue, a, -1, 1, {1, 0, first});
  if (world.rank() == 0) cw::fill_uniform(queue, b, -1, 1, 2);
  world.broadcast(queue, b, 0);

  const std::size_t rows = count / side;
  cw::gemm(queue, cw::Matrix(a, rows, side), cw::Matrix(b, side, side), cw::Matrix(c, rows, side),
           {.provider = cw::Provider::shared});
  const cw::Buffer<float> squares(device, 1);
  cw::sumsq(queue, c, squares);
  world.all_reduce(queue, squares);
  const float total = queue.download(squares)[0];
  std::printf("rank %d, on %s: %zu rows; the squares of all add up to %.1f\n", world.rank(),
              device.id().c_str(), rows, total);
  if (world.rank() != 0) {
    world.send(queue, c, 0);
    return 0;
  }

  const cw::Buffer<float> whole_a(device, side * side), whole_c(device, side * side);
  cw::fill_uniform(queue, whole_a, -1, 1, 1);
  queue.copy(c, whole_c.slice(0, count));
  for (int rank = 1; rank < world.size(); ++rank) {
    world.receive(queue, whole_c.slice(start_of(rank), start_of(rank + 1) - start_of(rank)), rank);
  }
  const bool right =
      is_right(queue.download(whole_a), queue.download(b), queue.download(whole_c), total);
  std::printf("The product and the sum are %s.\n", right ? "right" : "wrong");
  return right ? 0 : 1;
} catch (const cw::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
