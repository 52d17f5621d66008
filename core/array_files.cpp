// cw::load_npy and cw::save_npy, over the reader and the writer that the command uses.
#include <crosswarp/npy.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "core/arguments.hpp"
#include "core/array_state.hpp"
#include "core/data/files.hpp"
#include "core/data/npy.hpp"

namespace crosswarp::inline v0 {
namespace {

data::Dtype dtype_of_element(Scalar scalar, std::size_t size) {
  if (scalar != Scalar::none || size == 1) return data::dtype_of(scalar);
  return {'V', size, fmt::format("'|V{}'", size)};
}

bool dtype_serves(const data::Dtype& stored, const data::Dtype& wanted) {
  const bool is_real = stored.spelling.empty() && stored.kind != 'c';
  return wanted.kind == 'V' ? !is_real && stored.size == wanted.size : stored == wanted;
}

template <typename Call>
auto reporting_file_errors(const Call& call) {
  try {
    return call();
  } catch (const std::runtime_error& error) {
    throw Error(ErrorCode::file_error, error.what());
  }
}

}  // namespace

void detail::load_npy(const std::string& path, const AnyArray& array, Scalar scalar) {
  core::ArrayState& state = core::state_of_array(array);
  data::HostArray stored =
      reporting_file_errors([&] { return data::decode_npy(data::read_file(path), path); });
  const data::Dtype wanted = dtype_of_element(scalar, state.element_size());
  if (!dtype_serves(stored.dtype, wanted)) {
    throw Error(
        ErrorCode::invalid_argument,
        fmt::format("{} holds {}, but {} was asked for", path, stored.dtype.name(),
                    wanted.kind == 'V' ? core::spell_element(scalar, wanted.size) : wanted.name()));
  }
  // NumPy takes any other byte for true, where C++ allows only 1.
  if (scalar == Scalar::boolean) {
    for (char& byte : stored.bytes) byte = byte != 0;
  }
  state.reshape(std::vector<std::size_t>(stored.shape.begin(), stored.shape.end()));
  std::ranges::copy(std::as_bytes(std::span(stored.bytes)),
                    state.acquire_host(core::Intent::overwrite).begin());
}

void detail::save_npy(const std::string& path, const AnyArray& array, Scalar scalar) {
  core::ArrayState& state = core::state_of_array(array);
  const std::vector<std::size_t> shape = state.shape();
  const std::string header = data::npy_header(
      {dtype_of_element(scalar, state.element_size()), {shape.begin(), shape.end()}});
  const std::span<const std::byte> bytes = state.acquire_host(core::Intent::read);
  reporting_file_errors([&] {
    data::replace_file(path, {header, {reinterpret_cast<const char*>(bytes.data()), bytes.size()}});
  });
}

}  // namespace crosswarp::inline v0
