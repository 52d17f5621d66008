// Picks a device's row from a tuning table whose rows can stand in for each other.
//
// A row has `device`, its class, and `name()`, by which the tuner stores it. It may have
// `suits(device)` for what it needs beyond its class. The first row that suits is the default.
#pragma once

#include <crosswarp/matrix.hpp>

#include <algorithm>
#include <bit>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "kernels/bundled.hpp"
#include "kernels/device_class.hpp"
#include "kernels/tunable.hpp"

namespace crosswarp::kernels {

template <typename Row>
bool suits(const Row& row, const Device& device, DeviceClass device_class) {
  if constexpr (requires { row.suits(device); }) {
    if (!row.suits(device)) return false;
  }
  return row.device == device_class;
}

/// The stored winner of `problem`, or else the default. A device that no row of its class suits
/// gets the first of the class that suits any.
template <typename Table>
const auto& row_for(const Device& device, std::string_view problem, const Table& table) {
  const DeviceClass own = class_of(device);
  const auto* const tuned = tuned_row(device, problem, table, [&](const auto& row) {
    return suits(row, device, own) ? row.name() : std::string();
  });
  if (tuned != nullptr && !only_bundled()) return *tuned;
  const auto first_of = [&](DeviceClass wanted) {
    return std::ranges::find_if(table, [&](const auto& row) { return suits(row, device, wanted); });
  };
  const auto found = first_of(own);
  return found != table.end() ? *found : *first_of(DeviceClass::scalar_cpu);
}

/// The rows that are the default on some device, which are those that a bundle holds. `needs` tells
/// how much a row asks of a device in `suits`.
template <typename Table, typename Row = typename Table::value_type>
std::vector<Row> default_rows(const Table& table,
                              std::size_t (*needs)(const typename Table::value_type&) = nullptr) {
  std::vector<Row> rows;
  for (const Row& row : table) {
    const auto comes_first = [&](const Row& earlier) {
      return earlier.device == row.device && (needs == nullptr || needs(earlier) <= needs(row));
    };
    if (std::ranges::none_of(rows, comes_first)) rows.push_back(row);
  }
  return rows;
}

/// The rows that suit the device, for the tuner. `make_trial` gives a Trial whose `run` takes the
/// index of a row in the table.
template <typename Table>
Tunable tunable_rows(const Device& device, std::string_view problem, const Table& table,
                     Trial (*make_trial)(const Queue&)) {
  Tunable tunable{std::string(problem), {}, {}};
  std::vector<std::size_t> indices;
  for (std::size_t index = 0; index < table.size(); ++index) {
    if (!suits(table[index], device, class_of(device))) continue;
    tunable.candidates.push_back(table[index].name());
    indices.push_back(index);
  }
  tunable.make_trial = [indices, make_trial](const Queue& queue) {
    Trial trial = make_trial(queue);
    trial.run = [indices, run = trial.run](std::size_t candidate) { run(indices[candidate]); };
    return trial;
  };
  return tunable;
}

/// How many elements a trial streams: more than a cache holds, and yet quick.
inline std::size_t trial_length(const Device& device) {
  const std::size_t wanted = std::size_t{1} << (device.info().kind == DeviceKind::gpu ? 26 : 23);
  return std::min(wanted, device.limits().max_allocation_bytes / 32);
}

/// So many random floats, as a matrix that is about square.
inline Matrix<float> trial_matrix(const Queue& queue) {
  const std::size_t length = trial_length(queue.device());
  const std::size_t columns = std::size_t{1} << std::bit_width(length) / 2;
  return {random_elements(queue, Scalar::f32, length, 1).as<float>(), length / columns, columns};
}

}  // namespace crosswarp::kernels
