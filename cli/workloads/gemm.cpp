// The matrix products that `crosswarp bench` and the comparisons time, with their check.
#include "cli/workloads/gemm.hpp"

#include <algorithm>
#include <cstdlib>

#include "cli/workloads/operation.hpp"

namespace crosswarp::cli {
namespace {

template <typename T>
std::vector<Exact> times_vector(const std::vector<T>& matrix, const std::vector<Exact>& vector) {
  const std::size_t side = vector.size();
  std::vector<Exact> product(side);
  for (std::size_t i = 0; i < side; ++i) {
    Exact sum = 0;
    for (std::size_t j = 0; j < side; ++j) sum += matrix[i * side + j] * vector[j];
    product[i] = sum;
  }
  return product;
}

template <typename T>
std::vector<T> random_matrix(std::size_t count, std::uint64_t seed) {
  if constexpr (std::is_arithmetic_v<T>) {
    return random_values<T>(count, -1, seed);
  } else {
    const std::vector<float> wide = random_values<float>(count, -1, seed);
    return std::vector<T>(wide.begin(), wide.end());
  }
}

template <typename In, typename Out = In, bool AllowTf32 = false>
std::vector<Measurement> measure_gemm(const Queue& queue, std::size_t size) {
  const GemmWorkload<In, Out> work(queue, size, AllowTf32);
  const double bytes = (2.0 * sizeof(In) + sizeof(Out)) * size * size;
  std::vector<Measurement> results{{work.measure(Provider::shared), work.operations(), bytes}};
  if (const std::string library = vendor_blas_name(queue.device()); !library.empty()) {
    try {
      results.push_back({work.measure(Provider::vendor), work.operations(), bytes, library});
    } catch (const Error& error) {
      if (error.code() != ErrorCode::unsupported) throw;
    }
  }
  return results;
}

}  // namespace

std::optional<std::string> openblas_notice() {
  const char* const core = std::getenv("OPENBLAS_CORETYPE");
  if (core == nullptr) return std::nullopt;
  return "OPENBLAS_CORETYPE is set to '" + std::string(core) +
         "', which can slow OpenBLAS down; unset it for a fair comparison";
}

template <typename In, typename Out>
GemmWorkload<In, Out>::GemmWorkload(const Queue& queue, std::size_t side, bool allow_tf32)
    : queue_(queue),
      side_(side),
      allow_tf32_(allow_tf32),
      a_(square_buffer<In>(queue, side)),
      b_(square_buffer<In>(queue, side)),
      c_(square_buffer<Out>(queue, side)),
      host_a_(random_matrix<In>(a_.size(), 1)),
      host_b_(random_matrix<In>(b_.size(), 2)) {
  queue.write(a_, host_a_);
  queue.write(b_, host_b_);
}

template <typename In, typename Out>
Milliseconds GemmWorkload<In, Out>::measure(Provider provider) const {
  return measure([&](const Buffer<In>& a, const Buffer<In>& b, const Buffer<Out>& c) {
    gemm(queue_, Matrix(a, side_, side_), Matrix(b, side_, side_), Matrix(c, side_, side_),
         {.provider = provider, .allow_tf32 = allow_tf32_});
  });
}

template <typename In, typename Out>
Milliseconds GemmWorkload<In, Out>::measure(const Gemm& gemm) const {
  const double time = median_milliseconds(queue_, c_, [&] { gemm(a_, b_, c_); });
  return is_right(queue_.download(c_)) ? Milliseconds(time) : std::nullopt;
}

/// How far an element may be off. Its standard deviation is a third of the root of the side.
template <typename In, typename Out>
double GemmWorkload<In, Out>::tolerance() const {
  if constexpr (std::is_integral_v<In>) return 0;
  const double root = std::sqrt(side_);
  // Some 20 standard deviations of a running sum's rounding, and a tenth of TF32's usual error.
  double tolerance = (sizeof(In) == 8 ? 0x1p-52 : 0x1p-23) * static_cast<double>(side_ + 4);
  // Tensor cores cut their sums off, so those errors all have one sign, and grow with the sum.
  if (sizeof(In) == 2 || allow_tf32_) tolerance *= std::max(1.0, root / 8);
  if (allow_tf32_) tolerance += 0x1p-9 * root;
  // Half a unit in the last place, at six standard deviations.
  if (std::is_same_v<Out, Half>) tolerance += 0x1p-10 * root;
  return tolerance;
}

// Sampled elements show the precision. C x = A (B x), for an x of random signs, then covers every
// element for the cost of three matrix-vector products.
template <typename In, typename Out>
bool GemmWorkload<In, Out>::is_right(const std::vector<Out>& c) const {
  if (c.empty()) return true;
  const Exact tolerance = this->tolerance();
  Random random(3);
  for (int sample = 0; sample < 256; ++sample) {
    const std::size_t i = random.bits() % side_;
    const std::size_t j = random.bits() % side_;
    Exact sum = 0;
    for (std::size_t k = 0; k < side_; ++k) {
      sum += static_cast<Exact>(host_a_[i * side_ + k]) * host_b_[k * side_ + j];
    }
    if (!is_near(c[i * side_ + j], sum, tolerance)) return false;
  }

  std::vector<Exact> signs(side_);
  for (Exact& sign : signs) sign = random.bits() % 2 == 0 ? 1 : -1;
  return std::ranges::equal(
      times_vector(c, signs), times_vector(host_a_, times_vector(host_b_, signs)),
      [&](Exact got, Exact wanted) { return is_near(got, wanted, tolerance * std::sqrt(side_)); });
}

template class GemmWorkload<float>;
template class GemmWorkload<double>;
template class GemmWorkload<Half>;
template class GemmWorkload<Half, float>;
template class GemmWorkload<BFloat16, float>;
template class GemmWorkload<std::int8_t, std::int32_t>;

std::span<const Operation> gemm_operations() {
  static constexpr Operation operations[] = {
      {"gemm", "f32", measure_gemm<float>, Rate::operations, true, 4096, 2048, 512, true},
      {"gemm", "f64", measure_gemm<double>, Rate::operations, true, 4096, 2048, 512, true},
      {"gemm", "f16", measure_gemm<Half, float>, Rate::operations, true, 4096, 1024, 256, true},
      {"gemm", "bf16", measure_gemm<BFloat16, float>, Rate::operations, true, 4096, 1024, 256,
       true},
      {"gemm", "tf32", measure_gemm<float, float, true>, Rate::operations, true, 4096, 2048, 512,
       true},
      {"gemm", "i8", measure_gemm<std::int8_t, std::int32_t>, Rate::operations, true, 4096, 1024,
       256, true},
  };
  return operations;
}

}  // namespace crosswarp::cli
