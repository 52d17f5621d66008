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
std::vector<Measurement> measure_gemm(const Queue& queue, std::size_t size) {
  const GemmWorkload<T> work(queue, size);
  const double bytes = 3.0 * sizeof(T) * size * size;
  std::vector<Measurement> results{{work.measure(Provider::shared), work.operations(), bytes}};
  if (const std::string library = vendor_blas_name(queue.device()); !library.empty()) {
    results.push_back({work.measure(Provider::vendor), work.operations(), bytes, library});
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

template <typename T>
GemmWorkload<T>::GemmWorkload(const Queue& queue, std::size_t side)
    : queue_(queue),
      side_(side),
      a_(square_buffer<T>(queue, side)),
      b_(square_buffer<T>(queue, side)),
      c_(square_buffer<T>(queue, side)),
      host_a_(random_values<T>(a_.size(), -1, 1)),
      host_b_(random_values<T>(b_.size(), -1, 2)) {
  queue.write(a_, host_a_);
  queue.write(b_, host_b_);
}

template <typename T>
Milliseconds GemmWorkload<T>::measure(Provider provider) const {
  const double time = median_milliseconds(queue_, c_, [&] {
    gemm(queue_, Matrix(a_, side_, side_), Matrix(b_, side_, side_), Matrix(c_, side_, side_),
         {.provider = provider});
  });
  return is_right(queue_.download(c_)) ? Milliseconds(time) : std::nullopt;
}

// Sampled elements show the precision. C x = A (B x), for an x of random signs, then covers every
// element for the cost of three matrix-vector products.
template <typename T>
bool GemmWorkload<T>::is_right(const std::vector<T>& c) const {
  if (c.empty()) return true;
  // Some 20 standard deviations of a running sum's rounding, and a tenth of TF32's usual error.
  const Exact tolerance = Exact{std::numeric_limits<T>::epsilon()} * (side_ + 4);
  Random random(3);
  for (int sample = 0; sample < 256; ++sample) {
    const std::size_t i = random.bits() % side_;
    const std::size_t j = random.bits() % side_;
    Exact sum = 0;
    for (std::size_t k = 0; k < side_; ++k) {
      sum += Exact{host_a_[i * side_ + k]} * host_b_[k * side_ + j];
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

std::span<const Operation> gemm_operations() {
  static constexpr Operation operations[] = {
      {"gemm", "f32", measure_gemm<float>, Rate::operations, true, 4096, 2048, 512, true},
      {"gemm", "f64", measure_gemm<double>, Rate::operations, true, 4096, 2048, 512, true},
  };
  return operations;
}

}  // namespace crosswarp::cli
