// The AMD flavour's lane arithmetic, run on the CPU over a model of waves of 64 and of 32 lanes.
#include <doctest/doctest.h>

#include <crosswarp/compile.hpp>
#include <crosswarp/half.hpp>
#include <crosswarp/queue.hpp>

#include <algorithm>

#include "embedded/amd_model.hpp"

namespace crosswarp::tests {
namespace {

struct Gpu {
  const char* macro;
  unsigned wave;
};
constexpr Gpu gfx90a{"__gfx90a__", 64};
constexpr Gpu gfx1100{"__GFX11__", 32};

/// One kernel of amd_model.cu in the AMD flavour, on a model of one GPU.
struct Model {
  Model(const Gpu& gpu, const std::string& name, Dim3 block) : threads(block.volume()) {
    const CompiledKernel compiled =
        compile_source(embedded::amd_model().at("amd_model.cu"), {"opencl-amd", name, block})
            .kernels.at(0);
    const CompileOptions options{.defines = {{gpu.macro, "1"},
                                             {"WAVE", std::to_string(gpu.wave)},
                                             {"SLOTS", std::to_string(slots.address()) + "ul"}},
                                 .name = "amd_model.cl"};
    const std::string source = std::string(embedded::amd_model().at(options.name)) + compiled.code;
    kernel = Program::from_source(device, source, options).kernel(compiled.entry);
  }

  template <typename... Arguments>
  void run(const Arguments&... arguments) const {
    queue.launch(kernel, {.grid = 1, .block = threads, .uses = {slots}}, arguments...);
  }

  unsigned matrix_instructions() const { return queue.download(slots).back(); }

  std::uint64_t threads;
  Device device = Device::select("cpu/executor=thread");
  Queue queue{device};
  Buffer<unsigned> slots = queue.upload(std::vector<unsigned>(1024 * 16 + 1));
  Kernel kernel;
};

/// Emitted code takes each pointer as bytes, followed by an offset.
template <typename T>
Buffer<std::byte> bytes(const Buffer<T>& buffer) {
  return buffer.template as<std::byte>();
}

unsigned scrambled(unsigned index) { return (index + 1) * 2654435761U >> 7; }

void check_exchanges(const Gpu& gpu) {
  const Model model(gpu, "exchange", {16, 10});
  std::vector<unsigned> values(model.threads);
  for (unsigned thread = 0; thread < values.size(); ++thread) values[thread] = scrambled(thread);

  // The live threads end in the upper half of a wave, in the lower half, and with the block.
  for (const unsigned live : {40U, 88U, 160U}) {
    std::vector<unsigned> wanted;
    for (unsigned thread = 0; thread < live; ++thread) {
      const unsigned first = thread / 32 * 32, lanes = std::min(live - first, 32U);
      unsigned votes = 0;
      for (unsigned lane = 0; lane < lanes; ++lane)
        votes |= (values[first + lane] >> 6 & 1) << lane;
      wanted.insert(wanted.end(), {~0U >> (32 - lanes), values[first + values[thread] % lanes],
                                   values[thread ^ 5], votes});
    }
    const Buffer<unsigned> out(model.device, wanted.size());
    model.run(bytes(model.queue.upload(values)), 0, bytes(out), 0, live);
    CHECK_MESSAGE(model.queue.download(out) == wanted, live);
  }
}

/// Three warps, so that a GPU with waves of 64 has one whole wave and half of another.
void check_products(const Gpu& gpu, const std::string& types, unsigned instructions) {
  INFO(types);
  constexpr unsigned size = 3 * 256;
  std::vector<float> a(size), b(size), c(size);
  for (unsigned i = 0; i < size; ++i) {
    a[i] = static_cast<float>(scrambled(i) % 17) - 8;
    b[i] = static_cast<float>(scrambled(i + size) % 13) - 6;
    c[i] = static_cast<float>(i);
  }
  const Model model(gpu, "multiply<" + types + ">", 96);
  const Buffer<float> sums = model.queue.upload(c);
  model.run(bytes(model.queue.upload(a)), 0, bytes(model.queue.upload(b)), 0, bytes(sums), 0);

  for (unsigned i = 0; i < size; ++i) {
    for (unsigned k = 0; k < 16; ++k)
      c[i] += a[i / 16 * 16 + k] * b[i / 256 * 256 + k * 16 + i % 16];
  }
  CHECK(model.queue.download(sums) == c);
  CHECK(model.matrix_instructions() == instructions);
}

template <typename Element>
void check_tiles(const Gpu& gpu, const std::string& type) {
  INFO(gpu.macro, " ", type);
  constexpr std::size_t side = 64, depth = 32;
  std::vector<Element> a, b;
  for (unsigned i = 0; i < side * depth; ++i) {
    a.emplace_back(static_cast<float>(scrambled(i) % 17) - 8);
    b.emplace_back(static_cast<float>(scrambled(i + side * depth) % 13) - 6);
  }
  std::vector<float> wanted(side * side);
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    for (std::size_t k = 0; k < depth; ++k)
      wanted[i] += a[i / side * depth + k] * b[k * side + i % side];
  }
  const Model model(gpu, "multiply_tiles<" + type + ">", 256);
  const Buffer<float> c = model.queue.upload(std::vector<float>(wanted.size(), 0.5));
  model.run(bytes(model.queue.upload(a)), 0, bytes(model.queue.upload(b)), 0, bytes(c), 0);
  CHECK(model.queue.download(c) == wanted);
  // One instruction for each cube of 16, and none wasted.
  CHECK(model.matrix_instructions() == side * side * depth / 4096 * gpu.wave);
}

constexpr const char* matrix_types[] = {"half, float", "nv_bfloat16, float", "signed char, int"};

TEST_SUITE_BEGIN("amd_model");

TEST_CASE("the two warps of a 64-lane wave shuffle and vote apart") { check_exchanges(gfx90a); }

TEST_CASE("a 32-lane wave shuffles and votes as a warp") { check_exchanges(gfx1100); }

TEST_CASE("a whole wave multiplies its two warps' tiles by MFMA, and half a wave by shuffles") {
  for (const char* types : matrix_types) check_products(gfx90a, types, 2 * 64);
}

TEST_CASE("each 32-lane wave multiplies its tiles by WMMA") {
  for (const char* types : matrix_types) check_products(gfx1100, types, 96);
}

TEST_CASE("a TileProduct is right in the layouts of MFMA and of WMMA") {
  for (const Gpu& gpu : {gfx90a, gfx1100}) {
    check_tiles<Half>(gpu, "half");
    check_tiles<std::int8_t>(gpu, "signed char");
  }
}

TEST_SUITE_END();

}  // namespace
}  // namespace crosswarp::tests
