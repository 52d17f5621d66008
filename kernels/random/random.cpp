// The random fills: checks, and the parameters of each distribution.
#include <crosswarp/random.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "core/library_support.hpp"
#include "kernels/bundled.hpp"
#include "kernels/device_class.hpp"
#include "kernels/expression/formula.hpp"
#include "kernels/launching.hpp"
#include "kernels/operands.hpp"

namespace crosswarp::kernels {
namespace {

std::size_t draw_threads(DeviceClass device) { return device == DeviceClass::gpu ? 256 : 32; }
std::size_t draw_rounds(std::size_t threads) { return threads == 256 ? 4 : 64; }

std::string element_arguments(Scalar type, std::string_view distribution, std::size_t threads) {
  return fmt::format("{}, {}, {}, {}", spelled_type(type), distribution, threads,
                     draw_rounds(threads));
}

std::string row_arguments(Scalar type, std::size_t threads, std::size_t lanes) {
  return fmt::format("{}, {}, {}, {}", spelled_type(type), type == Scalar::f64 ? "double" : "float",
                     threads, lanes);
}

std::vector<std::string_view> distributions_of(Scalar type) {
  switch (type) {
    case Scalar::f64: return {"UniformReal<double>", "Gaussian<double>"};
    case Scalar::f32:
    case Scalar::f16:
    case Scalar::bf16: return {"UniformReal<float>", "Gaussian<float>"};
    case Scalar::i32:
    case Scalar::u32: return {"UniformInteger", "Bits<unsigned>"};
    case Scalar::i64:
    case Scalar::u64: return {"UniformInteger", "Bits<Count>"};
    default: return {"UniformInteger"};
  }
}

/// One call's checks and its launch.
class RandomFill {
 public:
  RandomFill(std::string_view operation, const Queue& queue, const detail::AnyExpression& to,
             Seed seed)
      : checks(operation, queue.device()),
        type(core::root_of(to).type),
        count(element_count(core::root_of(to))),
        queue_(queue),
        to_(core::root_of(to)),
        seed_(seed),
        threads_(std::min<std::size_t>(draw_threads(class_of(queue.device())),
                                       queue.device().limits().max_threads)) {
    checks.scalar(type);
    checks.buffer("the destination", to_.buffer);
  }

  /// `Parameter` is also as wide as the distribution's draws.
  template <typename Parameter>
  void draw_elements(std::string_view distribution, std::array<Parameter, 3> parameters) const {
    if (count == 0) return;
    constexpr std::size_t per_block = 16 / sizeof(Parameter);
    const std::size_t rounds = draw_rounds(threads_);
    const Kernel& kernel =
        prepared("draw_elements", element_arguments(type, distribution, threads_));
    const Buffer<std::byte> out = acquire();
    const std::size_t skipped = seed_.offset % per_block;
    const std::size_t pack = per_block * size_of(type);
    const std::size_t lead = (per_block - skipped) % per_block * size_of(type);
    const bool packed = lead < out.size() && core::alignment_of(out.slice(lead, 0)) >= pack;
    Argument arguments[] = {0,     count,         int{packed},   pointer_to(out),
                            seed_, parameters[0], parameters[1], parameters[2]};
    launch_tiles(queue_, kernel, divide_up(count + skipped, threads_ * rounds * per_block),
                 threads_, arguments);
  }

  void draw_rows(std::size_t length) const {
    if (count == 0) return;
    const bool has_warps = class_of(queue_.device()) != DeviceClass::scalar_cpu;
    const std::size_t lanes = has_warps && length >= 32 ? 32 : 1;
    const Kernel& kernel = prepared("draw_rows", row_arguments(type, threads_, lanes));
    const Buffer<std::byte> out = acquire();
    Argument arguments[] = {0, count / length, length, pointer_to(out), seed_};
    launch_tiles(queue_, kernel, divide_up(count / length, threads_ / lanes), threads_, arguments);
  }

  const OperandChecks checks;
  const Scalar type;
  const std::size_t count;

 private:
  const Kernel& prepared(std::string_view name, std::string_view arguments) const {
    return prepared_kernel(queue_.device(), "random", name, fmt::format("{}<{}>", name, arguments),
                           ScalarSet(type), "", threads_);
  }

  Buffer<std::byte> acquire() const {
    return to_.array ? to_.array->acquire(queue_, core::Intent::overwrite) : to_.buffer;
  }

  const Queue& queue_;
  const core::ExpressionNode& to_;
  Seed seed_;
  std::size_t threads_;
};

/// The greatest 16-bit float below `high`.
template <typename Narrow>
float narrow_below(float high) {
  Narrow value(high);
  if (float(value) < high) return value;
  if (float(value) == 0) value.bits = 0x8000;
  value.bits += float(value) > 0 ? -1 : 1;
  return value;
}

template <typename Real>
void draw_uniform(const RandomFill& fill, double wanted_low, double wanted_high) {
  const auto low = static_cast<Real>(wanted_low);
  const auto high = static_cast<Real>(wanted_high);
  if (!(wanted_low <= wanted_high) || !std::isfinite(high - low)) {
    fill.checks.fail(
        fmt::format("the bounds must be in order and a finite distance apart, but are "
                    "{} and {}",
                    wanted_low, wanted_high));
  }
  Real last = std::nextafter(high, low);
  if (fill.type == Scalar::f16) last = narrow_below<Half>(float(high));
  if (fill.type == Scalar::bf16) last = narrow_below<BFloat16>(float(high));
  fill.draw_elements<Real>(sizeof(Real) == 4 ? "UniformReal<float>" : "UniformReal<double>",
                           {low, high - low, std::max(low, last)});
}

void draw_any_uniform(const RandomFill& fill, double low, double high) {
  (fill.type == Scalar::f64 ? draw_uniform<double> : draw_uniform<float>)(fill, low, high);
}

template <typename Real>
void draw_gaussian(const RandomFill& fill, double mean, double deviation) {
  if (!std::isfinite(Real(mean)) || !std::isfinite(Real(deviation)) || deviation < 0) {
    fill.checks.fail(
        fmt::format("the mean must be finite, and the deviation finite and not "
                    "negative, but they are {} and {}",
                    mean, deviation));
  }
  fill.draw_elements<Real>(sizeof(Real) == 4 ? "Gaussian<float>" : "Gaussian<double>",
                           {Real(mean), Real(deviation)});
}

}  // namespace

void add_random_instances(Instances& all, Scalar scalar) {
  const std::vector<std::string_view> distributions = distributions_of(scalar);
  for (const auto device : {DeviceClass::gpu, DeviceClass::vector_cpu, DeviceClass::scalar_cpu}) {
    const std::size_t threads = draw_threads(device);
    const auto add = [&](std::string_view name, const std::string& arguments) {
      all.push_back({device, "random", name, arguments, threads});
      all.back().headers = headers_for(ScalarSet(scalar), "");
    };
    for (const std::string_view distribution : distributions) {
      add("draw_elements", element_arguments(scalar, distribution, threads));
    }
    if (distributions.front() == "UniformInteger") continue;
    add("draw_rows", row_arguments(scalar, threads, 1));
    if (device != DeviceClass::scalar_cpu) add("draw_rows", row_arguments(scalar, threads, 32));
  }
}

}  // namespace crosswarp::kernels

namespace crosswarp::inline v0 {

void detail::fill_bits(const Queue& queue, const AnyExpression& to, Seed seed) {
  const kernels::RandomFill fill("fill_bits", queue, to, seed);
  if (size_of(fill.type) == 4) return fill.draw_elements<std::uint32_t>("Bits<unsigned>", {});
  fill.draw_elements<std::uint64_t>("Bits<Count>", {});
}

void detail::fill_integers(const Queue& queue, const AnyExpression& to, std::uint64_t low,
                           std::uint64_t high, Seed seed) {
  const kernels::RandomFill fill("fill_uniform", queue, to, seed);
  const auto check_order = [&](auto first, auto last) {
    if (first <= last) return;
    fill.checks.fail(fmt::format("the bounds must be in order, but are {} and {}", first, last));
  };
  if (fill.type == Scalar::u64) {
    check_order(low, high);
  } else {
    check_order(static_cast<std::int64_t>(low), static_cast<std::int64_t>(high));
  }
  fill.draw_elements<std::uint64_t>("UniformInteger", {low, high - low + 1});
}

void detail::fill_uniform(const Queue& queue, const AnyExpression& to, double low, double high,
                          Seed seed) {
  kernels::draw_any_uniform({"fill_uniform", queue, to, seed}, low, high);
}

void detail::fill_gaussian(const Queue& queue, const AnyExpression& to, double mean,
                           double deviation, Seed seed) {
  const kernels::RandomFill fill("fill_gaussian", queue, to, seed);
  if (fill.type == Scalar::f64) return kernels::draw_gaussian<double>(fill, mean, deviation);
  kernels::draw_gaussian<float>(fill, mean, deviation);
}

void detail::fill_xavier(const Queue& queue, const AnyExpression& to, std::size_t fan_in,
                         Seed seed) {
  const kernels::RandomFill fill("fill_xavier", queue, to, seed);
  if (fan_in == 0) fill.checks.fail("the fan-in must be at least 1, but is 0");
  const double bound = std::sqrt(3 / static_cast<double>(fan_in));
  kernels::draw_any_uniform(fill, -bound, bound);
}

void detail::fill_positive_unit_ball(const Queue& queue, const AnyExpression& to,
                                     std::size_t row_length, Seed seed) {
  const kernels::RandomFill fill("fill_positive_unit_ball", queue, to, seed);
  if (fill.count != 0 && (row_length == 0 || fill.count % row_length != 0)) {
    fill.checks.fail(
        fmt::format("{} elements are no whole number of rows of {}", fill.count, row_length));
  }
  fill.draw_rows(row_length);
}

std::size_t detail::row_length(const AnyArray& array) {
  const std::vector<std::size_t> shape = array.shape();
  return shape.empty() || array.empty() ? 1 : array.size() / shape.front();
}

}  // namespace crosswarp::inline v0
