// Reading and writing .npy files.

#include <stdexcept>

#include "tests/cli/workspace.hpp"

namespace crosswarp::cli {
namespace {

using namespace std::string_literals;
using Shape = std::vector<std::uint64_t>;

std::string file_with(const std::string& header, const std::string& data, char version = 1) {
  std::string length = {char(header.size()), char(header.size() >> 8)};
  if (version > 1) length.append(2, '\0');
  return "\x93NUMPY"s + version + '\0' + length + header + data;
}

std::string header(const std::string& type, const std::string& shape, const char* order = "False") {
  return "{'descr': " + type + ", 'fortran_order': " + order + ", 'shape': " + shape + ", }  \n";
}

std::string fault_of(const std::string& contents) {
  try {
    decode_npy(contents, "x.npy");
  } catch (const std::runtime_error& error) {
    return error.what();
  }
  return "it was read";
}

TEST_CASE("all three versions are read, however the header is spaced and ordered") {
  for (const char version : {1, 2, 3}) {
    for (const std::string& text :
         {header("'<u2'", "(1, 2)"), R"({"shape":(1L,2L),"descr":"=u2","fortran_order":False})"s}) {
      const HostArray array = decode_npy(file_with(text, "abcd", version), "x.npy");
      CHECK(array.dtype.name() == "uint16");
      CHECK(array.shape == Shape{1, 2});
      CHECK(array.bytes == "abcd");
    }
  }
  CHECK(decode_npy(file_with(header("'<f4'", "()"), "abcd"), "x.npy").shape.empty());
  CHECK(decode_npy(file_with(header("'>f4'", "(3, 0)", "True"), ""), "x.npy").bytes.empty());
}

TEST_CASE("Fortran order becomes C order, and big-endian little-endian") {
  const auto bytes = [](const std::string& text, const std::string& data) {
    return decode_npy(file_with(text, data), "x.npy").bytes;
  };
  CHECK(bytes(header("'|u1'", "(2, 3)", "True"), "adbecf") == "abcdef");
  CHECK(bytes(header("'|u1'", "(2, 3, 2)", "True"), "agciekbhdjfl") == "abcdefghijkl");
  CHECK(bytes(header("'>i2'", "(2, 2)", "True"), "AaCcBbDd") == "aAbBcCdD");
  CHECK(bytes(header("'>c8'", "(1,)"), "abcdefgh") == "dcbahgfe");
}

TEST_CASE("records keep their description, and their size counts padding and arrays") {
  const std::string fields = "[('tag', '|i1'), ('', '|V3'), ('at', [('xy', '<f4', (2,))])]";
  const HostArray array =
      decode_npy(file_with(header(fields, "(2,)"), std::string(24, 'x')), "x.npy");
  CHECK(array.dtype.size == 12);
  CHECK(decode_npy(npy_header(array) + array.bytes, "x.npy").dtype.spelling == fields);
}

TEST_CASE("a header is written as NumPy writes it") {
  const std::string text = "{'descr': '<f4', 'fortran_order': False, 'shape': (3,), }";
  CHECK(npy_header({{'f', 4}, {3}}) ==
        file_with(text + std::string(117 - text.size(), ' ') + "\n", ""));
}

TEST_CASE("a file that cannot be read rightly is refused, with the reason") {
  const std::string floats = header("'<f4'", "(2,)");
  const std::pair<std::string, std::string> faults[] = {
      {"", "x.npy is empty"},
      {"1,2,3\n", "is not a .npy file"},
      {"PK\3\4....", ".npz archive"},
      {file_with(floats, "abcdefgh", 4), "version 4"},
      {file_with(floats, "abcdefg"), "cut short: float32 of shape (2) is 8 bytes, but it has 7"},
      {file_with(floats, "abcdefghi"), "too long"},
      {file_with("{'descr': '<f4', 'shape': (2,)}", ""), "no 'fortran_order'"},
      {file_with(header("'<f4'", "(-2,)"), ""), "damaged header, at (-2,)"},
      {file_with(header("'<f0'", "(2,)"), ""), "damaged header, at '<f0'"},
      {file_with(std::string(5000, '['), ""), "damaged header"},
      {file_with(header(std::string("[('a") + '\0' + "b', '<f4')]", "(1,)"), ""), "damaged header"},
      {file_with(header("[('a\x1b[2J', '<f4')]", "(1,)"), "abcd"), "damaged header"},
      {file_with(header("'<f4'", "(4294967296, 4294967296)"), ""), "impossible shape"},
      {file_with(header("'|O'", "(2,)"), ""), "Python objects"},
      {file_with(header("[('mass', '>f4')]", "(1,)"), "abcd"), "big-endian field 'mass'"}};
  for (const auto& [contents, reason] : faults) check_mentions(fault_of(contents), reason);

  const std::string whole = file_with(floats, "abcdefgh");
  for (std::size_t size = 6; size < whole.size(); ++size) {
    check_mentions(fault_of(whole.substr(0, size)), "cut short");
  }
}

}  // namespace
}  // namespace crosswarp::cli
