// A .npy file is refused by name, or gives an array that is written and read back unchanged.
//
// A sealed input is the header's text alone.
#include "core/data/npy.hpp"

#include <fmt/core.h>

#include <array>
#include <optional>

#include "tests/fuzz/target.hpp"

namespace crosswarp::fuzz {
namespace {

std::string npy_file(int version, std::string_view text) {
  std::string file = "\x93NUMPY";
  file += {static_cast<char>(version), '\0'};
  for (int byte = 0; byte < (version == 1 ? 2 : 4); ++byte) {
    file += static_cast<char>(text.size() >> 8 * byte);
  }
  return file.append(text);
}

std::array<std::size_t, 256> count_bytes(std::string_view bytes) {
  std::array<std::size_t, 256> counts{};
  for (const unsigned char byte : bytes) ++counts[byte];
  return counts;
}

/// Gives the complaint, if the file is refused.
std::optional<std::string> read_npy(const std::string& file) {
  data::HostArray array;
  try {
    array = data::decode_npy(file, "input.npy");
  } catch (const std::runtime_error& error) {
    require(std::string_view(error.what()).starts_with("input.npy "), "a refusal names the file");
    return error.what();
  }
  std::uint64_t size = array.dtype.size;
  for (const std::uint64_t extent : array.shape) size *= extent;
  require(array.bytes.size() == size && size < file.size(), "the bytes fit the type and the shape");
  require(count_bytes(array.bytes) == count_bytes(file.substr(file.size() - size)),
          "the file's bytes are only reordered");
  require(!array.dtype.name().empty(), "the type has a name");

  const std::string header = data::npy_header(array);
  require(header.size() % 64 == 0, "the data are written aligned");
  const data::HostArray again = data::decode_npy(header + array.bytes, "output.npy");
  require(again.dtype == array.dtype && again.shape == array.shape && again.bytes == array.bytes,
          "an array is read as it was written");
  return std::nullopt;
}

void feed_npy(std::string_view bytes) {
  const Input input(bytes);
  std::string file = input.is_sealed ? npy_file(3, input.bytes) : std::string(input.bytes);
  const std::optional<std::string> complaint = read_npy(file);
  if (!input.is_sealed || !complaint) return;

  // The complaint ends with the number of missing bytes. Before that it may quote the input.
  constexpr std::string_view ending = " bytes, but it has 0";
  if (!complaint->starts_with("input.npy is cut short: ") || !complaint->ends_with(ending)) return;
  const std::size_t end = complaint->size() - ending.size();
  const std::size_t missing = std::stoull(complaint->substr(complaint->rfind(' ', end - 1)));
  if (missing > 1 << 12) return;
  for (std::size_t i = 0; i < missing; ++i) file += static_cast<char>(i % 251);
  require(!read_npy(file), "a file is read once it has the bytes that were missed");
}

std::vector<std::string> npy_seeds() {
  const auto text = [](std::string_view type, std::string_view order, std::string_view shape) {
    return fmt::format("{{'descr': {}, 'fortran_order': {}, 'shape': {}, }}\n", type, order, shape);
  };
  std::vector<std::string> seeds{Input::raw("PK\3\4")};
  for (const int version : {1, 2, 3}) {
    seeds.push_back(Input::raw(npy_file(version, text("'<i2'", "False", "(3,)")) + "abcdef"));
  }
  for (const char* type : {"'|b1'", "'>f8'", "'>c8'", "'<U3'", "'<M8[ns]'", "'|O'",
                           "[('x', '<f4', (2, 2)), (\"é\\\"\", [('y', '|u1')])]"}) {
    seeds.push_back(Input::sealed(text(type, "True", "(2, 3L, 4)")));
  }
  for (const char* shape : {"()", "(0, 18446744073709551615)"}) {
    seeds.push_back(Input::sealed(text("'=u4'", "False", shape)));
  }
  seeds.push_back(Input::sealed(text("[('x bytes, but it has 0', '<f4')]", "False", "(2,)")));
  return seeds;
}

}  // namespace

const Target npy_target{"npy", npy_seeds, feed_npy};

}  // namespace crosswarp::fuzz
