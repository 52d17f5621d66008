// crosswarp::mpi, on two ranks or more. Every rank runs every test.
#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>
#include <mpi.h>

#include <crosswarp/mpi.hpp>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <limits>
#include <sstream>
#include <vector>

#include "tests/expect_error.hpp"

namespace crosswarp::mpi {
namespace {

/// Those of CROSSWARP_TEST_DEVICES in turn. Without it, the best device and `cpu`.
Device device_for(const Communicator& world) {
  const char* const list = std::getenv("CROSSWARP_TEST_DEVICES");
  std::istringstream text(list != nullptr && *list != '\0' ? list : ",cpu");
  std::vector<std::string> specs;
  for (std::string spec; std::getline(text, spec, ',');) specs.push_back(spec);
  return world.device(specs[static_cast<std::size_t>(world.rank()) % specs.size()]);
}

struct Rank {
  /// Elements that tell which rank made them.
  static std::vector<int> pattern(std::size_t count, int maker) {
    std::vector<int> values(count);
    for (std::size_t i = 0; i < count; ++i) values[i] = static_cast<int>(i * 7) + maker;
    return values;
  }

  const Communicator world = Communicator::world();
  const int rank = world.rank();
  const int size = world.size();
  const Queue queue{device_for(world)};
};

// None, one piece of the staging, and enough to reuse both of its slots.
constexpr std::size_t counts[] = {0, 5, 1'700'001};

TEST_CASE_FIXTURE(Rank, "a broadcast gives every rank the root's elements, and only the slice") {
  for (const std::size_t count : counts) {
    for (const int root : {0, size - 1}) {
      const Buffer<int> buffer = queue.upload(pattern(count + 2, rank));
      world.broadcast(queue, buffer.slice(1, count), root);
      std::vector<int> wanted = pattern(count + 2, root);
      wanted.front() += rank - root;
      wanted.back() += rank - root;
      CHECK(queue.download(buffer) == wanted);
    }
  }
}

TEST_CASE_FIXTURE(Rank, "all_reduce adds what the queues had yet to write") {
  for (const std::size_t count : counts) {
    const Buffer<int> buffer(queue.device(), count);
    queue.copy(queue.upload(pattern(count, rank)), buffer);
    world.all_reduce(queue, buffer);
    std::vector<int> wanted = pattern(count, 0);
    for (int& value : wanted) value = value * size + size * (size - 1) / 2;
    CHECK(queue.download(buffer) == wanted);
  }
}

TEST_CASE_FIXTURE(Rank, "all_reduce orders NaNs and zeros alike, whichever rank has them") {
  constexpr double nan = std::numeric_limits<double>::quiet_NaN();
  const bool first = rank == 0;
  const std::vector<double> mine{rank + 0.5, first ? nan : 1, first ? 1 : nan, first ? -0.0 : 0.0,
                                 first ? 0.0 : -0.0};
  for (const Reduction reduction : {Reduction::min, Reduction::max}) {
    const Buffer<double> buffer = queue.upload(mine);
    world.all_reduce(queue, buffer, reduction);
    const std::vector<double> got = queue.download(buffer);
    const bool least = reduction == Reduction::min;
    CHECK(got[0] == (least ? 0.5 : size - 0.5));
    CHECK((std::isnan(got[1]) && std::isnan(got[2])));
    CHECK((std::signbit(got[3]) == least && std::signbit(got[4]) == least));
  }
  const auto wide = queue.upload(std::vector{std::int64_t{rank - 1} * (1LL << 40)});
  world.all_reduce(queue, wide, Reduction::min);
  CHECK(queue.download(wide)[0] == -(1LL << 40));
}

TEST_CASE_FIXTURE(Rank, "a message goes round the ranks") {
  for (const std::size_t count : counts) {
    const Buffer<const int> out = queue.upload(pattern(count, rank));
    const Buffer<int> in(queue.device(), count);
    const int before = (rank + size - 1) % size;
    if (rank != 0) world.receive(queue, in, before, 3);
    world.send(queue, out, (rank + 1) % size, 3);
    if (rank == 0) world.receive(queue, in, before, 3);
    CHECK(queue.download(in) == pattern(count, before));
  }
}

TEST_CASE_FIXTURE(Rank, "a message of another size is dropped, and the next one arrives") {
  const Buffer<int> buffer = queue.upload(pattern(4, rank));
  if (rank == 0) {
    world.send(queue, queue.upload(pattern(counts[2], 0)), 1);
    world.send(queue, buffer.as<float>(), 1);
    world.send(queue, buffer, 1);
  } else if (rank == 1) {
    for (const char* const sent : {"sent 1700001 elements of int", "sent 4 elements of float"}) {
      tests::expect_error(ErrorCode::invalid_argument, {sent, "has 4 elements of int"},
                          [&] { world.receive(queue, buffer, 0); });
    }
    CHECK(queue.download(buffer) == pattern(4, 1));
    world.receive(queue, buffer, 0);
    CHECK(queue.download(buffer) == pattern(4, 0));
  }
}

TEST_CASE_FIXTURE(Rank, "where ranks disagree or one fails, all throw and none hangs") {
  const Buffer<int> buffer = queue.upload(pattern(4, rank));
  const bool odd_one = rank == 1;
  const auto refused = [](const std::string& phrase, const std::function<void()>& call) {
    tests::expect_error(ErrorCode::invalid_argument, {phrase}, call);
  };
  refused("of 3 elements", [&] { world.all_reduce(queue, buffer.slice(0, odd_one ? 3 : 4)); });
  refused("from 1", [&] { world.broadcast(queue, buffer, odd_one ? 1 : 0); });
  refused("barrier", [&] { odd_one ? world.barrier() : world.all_reduce(queue, buffer); });
  const Buffer<int> elsewhere(Device::select("cpu/threads=3"), 4);
  refused(odd_one ? "the buffer is on cpu" : "rank 1 could not",
          [&] { world.all_reduce(queue, odd_one ? elsewhere : buffer); });
  refused("sum, min or max", [&] { world.all_reduce(queue, buffer, Reduction::argmin); });
  refused("the ranks are 0 to", [&] { world.broadcast(queue, buffer, size); });
  refused("wait for itself", [&] { world.send(queue, buffer, rank); });
  refused("tags", [&] { world.receive(queue, buffer, (rank + 1) % size, -1); });
  refused("part of a graph",
          [&] { (void)queue.capture([&] { world.all_reduce(queue, buffer); }); });
  CHECK(queue.download(buffer) == pattern(4, rank));
  world.barrier();
}

TEST_CASE_FIXTURE(Rank, "a borrowed communicator has only its own ranks") {
  CHECK(world.local_rank() == rank);
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &half);
  const Communicator alike = Communicator::borrow(MPI_Comm_c2f(half));
  MPI_Comm_free(&half);
  const Buffer<int> count = queue.upload(std::vector{1});
  alike.all_reduce(queue, count);
  CHECK(alike.rank() == rank / 2);
  CHECK(queue.download(count)[0] == (size + 1 - rank % 2) / 2);
  tests::expect_error(ErrorCode::invalid_argument, {"no communicator"},
                      [] { Communicator::borrow(MPI_Comm_c2f(MPI_COMM_NULL)); });
}

}  // namespace
}  // namespace crosswarp::mpi

int main(int argc, char** argv) try {
  const auto world = crosswarp::mpi::Communicator::world();
  // One rank leaves while the others wait for it, which must end the job.
  if (argc == 2 && std::string_view(argv[1]) == "--give-up") {
    if (world.rank() == 1) return 7;
    world.barrier();
    return 0;
  }
  if (world.size() < 2) throw std::runtime_error("start two ranks or more, with mpirun");
  const crosswarp::Device device = crosswarp::mpi::device_for(world);
  std::printf("rank %d of %d: %s (%s)\n", world.rank(), world.size(), device.id().c_str(),
              device.name().c_str());
  return doctest::Context(argc, argv).run();
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
