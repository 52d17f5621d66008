// The shared GEMM beside each device's BLAS, and Provider::vendor beside cuBLAS called directly.
#include <dlfcn.h>
#include <fmt/core.h>

#include <memory>
#include <stdexcept>

#include "bench/suite.hpp"
#include "cli/workloads/gemm.hpp"

namespace crosswarp::bench {
namespace {

using cli::GemmWorkload;

/// A function of a library that Crosswarp has loaded, or null.
void* symbol_of(std::initializer_list<const char*> libraries, const char* name) {
  for (const char* library : libraries) {
    if (void* const loaded = dlopen(library, RTLD_NOW | RTLD_NOLOAD)) return dlsym(loaded, name);
  }
  return nullptr;
}

/// Calls such a function, and throws unless it gives zero.
template <typename... Arguments>
auto function_of(std::initializer_list<const char*> libraries, const char* name) {
  void* const symbol = symbol_of(libraries, name);
  if (symbol == nullptr) throw std::runtime_error(fmt::format("{} is not installed", name));
  return [=](Arguments... arguments) {
    if (const int status = reinterpret_cast<int (*)(Arguments...)>(symbol)(arguments...)) {
      throw std::runtime_error(fmt::format("{} failed with status {}", name, status));
    }
  };
}

/// cublasSgemm on the queue's stream, with nothing of Crosswarp's in between.
Milliseconds measure_sgemm(const Queue& queue, const GemmWorkload<float>& work, int side) {
  using Address = std::uint64_t;
  const auto cublas = {"libcublas.so.12", "libcublas.so.13"};
  const auto sgemm =
      function_of<void*, int, int, int, int, int, const float*, Address, int, Address, int,
                  const float*, Address, int>(cublas, "cublasSgemm_v2");
  function_of<void*>({"libcuda.so.1"}, "cuCtxSetCurrent")(queue.device().native().context);
  void* handle = nullptr;
  function_of<void**>(cublas, "cublasCreate_v2")(&handle);
  function_of<void*, void*>(cublas, "cublasSetStream_v2")(handle, queue.native());
  const float one = 1;
  const float zero = 0;
  const Milliseconds time = work.measure([&](const auto& a, const auto& b, const auto& c) {
    sgemm(handle, 0, 0, side, side, side, &one, b.address(), side, a.address(), side, &zero,
          c.address(), side);
  });
  function_of<void*>(cublas, "cublasDestroy_v2")(handle);
  return time;
}

template <typename In, typename Out = In>
void compare(const Device& device, Table& table, std::string_view types, std::size_t side,
             std::optional<double> target = {}) {
  const std::string name = fmt::format("{} GEMM, {}", types, side);
  table.attempt(name, [&] {
    const GemmWorkload<In, Out> work(Queue(device), side, types == "tf32");
    table.add({name, work.measure(Provider::shared), vendor_blas_name(device),
               work.measure(Provider::vendor), target, work.operations(), "GFLOP/s"});
  });
}

void compare_vendor_path(const Device& device, Table& table, int side) {
  const std::string name = fmt::format("f32 GEMM, {}, vendor", side);
  table.attempt(name, [&] {
    const Queue queue(device);
    const GemmWorkload<float> work(queue, side);
    table.add({name, work.measure(Provider::vendor), "cublasSgemm",
               measure_sgemm(queue, work, side), 0.98, work.operations(), "GFLOP/s"});
  });
}

/// CLBlast has no use for tensor cores, so its best is its product of floats.
void compare_half_with_float(const Device& device, Table& table, std::size_t side,
                             std::optional<double> target) {
  const std::string name = fmt::format("f16 GEMM, {}", side);
  table.attempt(name, [&] {
    const Queue queue(device);
    const GemmWorkload<Half> work(queue, side);
    table.add({name, work.measure(Provider::shared), vendor_blas_name(device) + " f32",
               GemmWorkload<float>(queue, side).measure(Provider::vendor), target,
               work.operations(), "GFLOP/s"});
  });
}

/// OpenBLAS picks its kernels once, as it loads, and takes old ones for a processor that it does
/// not know. A ratio means something only against those for the device's own width of vector.
void check_openblas_kernels(const Device& device, Table& table) {
  if (vendor_blas_name(device).empty()) return;
  void* const symbol = symbol_of({"libopenblas.so.0", "libopenblas.so"}, "openblas_get_corename");
  if (symbol == nullptr) return;
  const std::string_view core = reinterpret_cast<const char* (*)()>(symbol)();
  table.note(fmt::format("OpenBLAS runs its {} kernels", core));
  const unsigned theirs = core == "SkylakeX" || core == "Cooperlake" || core == "SapphireRapids"
                              ? 64
                          : core == "Haswell" || core == "Zen" ? 32
                                                               : 16;
  const unsigned ours = device.info().vector_bytes;
  if (ours >= 32 && ours != theirs) {
    table.note(fmt::format("for a fair comparison with this device, set OPENBLAS_CORETYPE={}",
                           ours == 64 ? "SkylakeX" : "Haswell"));
  }
}

}  // namespace

void gemm_suite(const Device& device, Table& table) {
  const DeviceInfo& info = device.info();
  if (info.backend == "cuda") {
    compare<float>(device, table, "f32", 4096, 0.9);
    compare<float>(device, table, "f32", 4097, 0.9);
    compare_vendor_path(device, table, 4096);
    compare<Half>(device, table, "f16", 4096, 0.55);
    compare<Half, float>(device, table, "f16 to f32", 4096, 0.55);
    compare<Half>(device, table, "f16", 4097);
    compare<BFloat16, float>(device, table, "bf16 to f32", 4096);
    compare<float>(device, table, "tf32", 4096);
    compare<std::int8_t, std::int32_t>(device, table, "i8", 4096);
    compare<double>(device, table, "f64", 4096);
  } else if (info.backend == "cpu") {
    check_openblas_kernels(device, table);
    compare<float>(device, table, "f32", 2048, 0.8);
    compare<double>(device, table, "f64", 2048);
  } else if (info.kind == DeviceKind::gpu) {
    const auto target = [&](double ratio) {
      return info.vendor == Vendor::nvidia ? std::optional(ratio) : std::nullopt;
    };
    compare<float>(device, table, "f32", 4096, target(1.4));
    compare_half_with_float(device, table, 4096, target(8));
  } else {
    compare<float>(device, table, "f32", 1024);
  }
}

}  // namespace crosswarp::bench
