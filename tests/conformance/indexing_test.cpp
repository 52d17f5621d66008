// Indices in one to three dimensions, with odd blocks, ragged edges and wrap-around.

#include "tests/conformance/harness.hpp"

namespace crosswarp::conformance {
namespace {

template <typename Visit>
void for_each_index(Dim3 extent, const Visit& visit) {
  for (unsigned z = 0; z < extent.z; ++z) {
    for (unsigned y = 0; y < extent.y; ++y) {
      for (unsigned x = 0; x < extent.x; ++x) visit(Dim3(x, y, z));
    }
  }
}

unsigned blocks_for(unsigned count, unsigned block) { return (count + block - 1) / block; }

DEVICE_TEST("every thread sees its own indices and the launch's shape") {
  const Kernel kernel = rig.kernel("indexing.cu", "record_indices");
  const Dim3 grid(3, 2, 2);
  for (const Dim3 block : {Dim3(1), Dim3(33), Dim3(7, 3, 5), Dim3(16, 16), Dim3(1, 2, 37)}) {
    INFO("block ", block.x, ",", block.y, ",", block.z);
    std::vector<unsigned> wanted;
    for_each_index(grid, [&](Dim3 block_index) {
      for_each_index(block, [&](Dim3 thread_index) {
        for (const Dim3 part : {thread_index, block_index, block, grid}) {
          wanted.insert(wanted.end(), {part.x, part.y, part.z});
        }
      });
    });
    const auto records = rig.output<unsigned>(wanted.size());
    rig.launch(kernel, {grid, block}, records);
    rig.expect(records, wanted);
  }
}

DEVICE_TEST("threads past a matrix's ragged edges leave its padding alone") {
  constexpr int rows = 29;
  constexpr int columns = 45;
  constexpr int pitch = 50;
  const auto a = random_values<int>(rows * columns, -1000, 1000, 1);
  const auto b = random_values<int>(rows * columns, -1000, 1000, 2);
  const auto wanted = tabulate<int>(rows * pitch, [&](int i) {
    const int row = i / pitch;
    const int column = i % pitch;
    return column < columns ? a[row * columns + column] + b[column * rows + row] : poison<int>();
  });
  for (const Dim3 block : {Dim3(10, 10), Dim3(32, 4), Dim3(8, 8), Dim3(3, 23)}) {
    INFO("block ", block.x, ",", block.y);
    const auto sum = rig.output<int>(wanted.size());
    rig.launch(rig.kernel("indexing.cu", "add_transposed"),
               {{blocks_for(columns, block.x), blocks_for(rows, block.y)}, block}, rig.upload(a),
               rig.upload(b), sum, rows, columns, pitch);
    rig.expect(sum, wanted);
  }
}

DEVICE_TEST("a stencil reaches its neighbours in three dimensions") {
  const Dim3 size(13, 7, 5);
  const auto field = random_values<int>(size.volume(), -1000, 1000);
  const auto at = [&](unsigned x, unsigned y, unsigned z) {
    return x < size.x && y < size.y && z < size.z ? field[x + size.x * (y + size.y * z)] : 0;
  };
  std::vector<int> wanted;
  for_each_index(size, [&](Dim3 p) {
    wanted.push_back(at(p.x, p.y, p.z) - at(p.x - 1, p.y, p.z) + 2 * at(p.x, p.y + 1, p.z) -
                     3 * at(p.x, p.y, p.z - 1));
  });
  for (const Dim3 block : {Dim3(4, 4, 4), Dim3(5, 3, 2)}) {
    const Dim3 grid(blocks_for(size.x, block.x), blocks_for(size.y, block.y),
                    blocks_for(size.z, block.z));
    const auto result = rig.output<int>(wanted.size());
    rig.launch(rig.kernel("indexing.cu", "differences_3d"), {grid, block}, rig.upload(field),
               result, size.x, size.y, size.z);
    rig.expect(result, wanted);
  }
}

DEVICE_TEST("a grid-stride loop covers fewer or more elements than there are threads") {
  for (const std::size_t count : {std::size_t{0}, std::size_t{5}, sized(100'003, 1'003)}) {
    INFO("count ", count);
    const auto values = random_values<short>(count, -30'000, 30'000);
    const auto reversed = rig.output<short>(count);
    rig.launch(rig.kernel("indexing.cu", "reverse_strided"), {.grid = 3, .block = 96},
               rig.upload(values), reversed, count);
    rig.expect(reversed, {values.rbegin(), values.rend()});
  }
}

DEVICE_TEST("an index wraps around in the middle of a warp") {
  constexpr int count = 128;
  constexpr std::int64_t near_the_top = 0xFFFF'FFFF - 20;
  constexpr int below_zero = -45;
  const auto table = random_values<int>(256, 0, 1'000'000);
  const auto wanted = tabulate<int>(6 * count, [&](int at) {
    const int i = at % count;
    const std::int64_t past = (near_the_top + i) % (std::int64_t{1} << 32);
    const int rows[] = {table[(i + 211) % 256],
                        table[(i + 101 + 128) % 256],
                        past < 256 ? table[past] : -1,
                        table[100 + below_zero + i],
                        table[past % 200],
                        (i + count - 13) % count};
    return rows[at / count];
  });
  const auto rows = rig.output<int>(wanted.size());
  rig.launch(rig.kernel("indexing.cu", "wrapping_indices"), {.grid = 2, .block = 64},
             rig.upload(table), rows, near_the_top, below_zero);
  rig.expect(rows, wanted);
}

DEVICE_TEST("a loop whose condition looks a run ahead covers the whole runs, and no more") {
  const auto values = random_values<int>(100, -999, 999);
  int sum = 0;
  for (int i = 0; i < 96; ++i) sum += std::abs(values[i]);
  const auto total = rig.output<int>(2);
  rig.launch(rig.kernel("indexing.cu", "sum_whole_runs"), {.grid = 1, .block = 1},
             rig.upload(values), values.size(), total);
  rig.expect(total, {sum, 96});
}

}  // namespace
}  // namespace crosswarp::conformance
