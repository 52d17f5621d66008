// Running self_test.cu on a device.
#include "backends/opencl/self_test.hpp"

#include <array>

#include "core/bundle/registry.hpp"
#include "core/bundle/writer.hpp"
#include "core/cache.hpp"
#include "core/compiler_client.hpp"
#include "embedded/opencl_sources.hpp"

namespace crosswarp::backend::opencl {
namespace {

constexpr std::string_view cache_kind = "selftest";

/// Rows shorter than a warp, and both halves of a 64-lane wave with half a warp left over.
/// Bundles hold the test compiled, so this and its two parameters are part of their ABI.
constexpr Dim3 block{16, 5};

protocol::KernelCode compile(const protocol::Target& target) {
  const std::string name = "self_test.cu";
  protocol::ParsedProgram program = core::parse(
      {.source = std::string(embedded::opencl_sources().at(name)), .name = name, .target = target});
  return core::build({.ir = std::move(program.ir),
                      .symbol = program.kernels.at(0).symbol,
                      .block = {{block.x, block.y, block.z}},
                      .target = target});
}

bool run(Device& device, const protocol::KernelCode& code) {
  std::unique_ptr<Kernel> kernel;
  try {
    kernel = device.load({.compiled = code, .block = block});
  } catch (const CompileError&) {
    return false;
  }

  std::uint32_t right = 0;
  const std::uint32_t seed = 2654435761;
  const auto counter = device.allocate(sizeof right);
  const Place place{counter.get()};
  const std::array<Argument, 2> arguments{
      {{Argument::Kind::pointer, &counter->address, sizeof counter->address, place},
       {Argument::Kind::value, &seed, sizeof seed}}};

  const auto queue = device.create_queue();
  queue->write(place, &right, sizeof right, Transfer::blocking);
  queue->launch({.kernel = *kernel, .grid = 1, .block = block, .arguments = arguments});
  queue->read(place, &right, sizeof right, Transfer::blocking);
  return right == block.volume();
}

}  // namespace

bool passes_self_test(Device& device, const protocol::Target& target, const std::string& identity) {
  std::optional<protocol::KernelCode> code = core::bundle::bundled_self_test(target);
  // A bundle that has no test of a flavour has no code of it either.
  if (!code && core::bundle::relies_on_bundles()) return false;
  if (!code) code = compile(target);
  const std::string key = identity + code->code;
  if (const auto verdict = core::cache_load(cache_kind, key)) return *verdict == "passed";
  const bool passed = run(device, *code);
  core::cache_store(cache_kind, key, passed ? "passed" : "failed");
  return passed;
}

}  // namespace crosswarp::backend::opencl

crosswarp::protocol::KernelCode crosswarp::core::bundle::compile_self_test(
    const protocol::Target& target) {
  return backend::opencl::compile(target);
}
